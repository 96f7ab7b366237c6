"""Streams the rows of CSV, TSV and Parquet files as records."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from statistics import mode
from typing import IO, Any, NamedTuple

from nearword.corpus.reading.archives import HEAD_BYTES
from nearword.corpus.reading.fields import RecordTooLarge, Unreadable, folded

_SAMPLE_ROWS, _HEADER_WITHIN = 200, 20
_MAY_BE_CUT = HEAD_BYTES // 8  # characters; the last row of a head this long may not be whole
_TEXT_COLUMNS = {"text", "content", "body"}
_COLUMN_NAME = re.compile(r"\s*([^\W\d]|[#@])[\w.:#/()%-]{0,40}( [\w#/()%&-]{1,20}){0,2}\s*|\s*")
_WELL_QUOTED_TSV = re.compile(r'(?:(?:(?:"[^"]*+")++|[^"\t\n]*+)(?:[\t\n]|\Z))*+')
_ONE_COLUMN = "\x1f"  # a delimiter that text does not hold


class Layout(NamedTuple):
    delimiter: str
    quoted: bool
    names: list[str]  # 1, 2 and so on if there is no header
    data_from: int  # rows that are not blank, up to the header and with it
    evident: bool  # that this is a table, and not prose with commas


class _Fit(NamedTuple):
    """How well a way of splitting suits the first lines, the weightiest sign first."""

    names_the_text: bool
    gives_columns: bool
    has_header: bool
    even_rows: float
    is_one_column: bool


def find_layout(head: str, fields: tuple[str, ...]) -> Layout:
    csv.field_size_limit(2**31 - 1)  # table_records bounds a row
    # Much TSV is written without quoting, and there a cell may begin with half a quotation.
    quoted = bool(_WELL_QUOTED_TSV.fullmatch(head + '"' * (len(head) > _MAY_BE_CUT and head.count('"') % 2)))
    ways = [("\t", quoted), *((delimiter, True) for delimiter in (",", ";", "|", _ONE_COLUMN))]
    names = {folded(field) for field in fields if not field.isdigit()}
    guesses = (_guess(head, *way, names) for way in ways)
    return max(guesses, key=lambda guess: guess[0])[1]


def table_records(text: IO[str], layout: Layout, longest: int, skipped: Counter[str]) -> Iterator[Any]:
    names, width, row_size, line = layout.names, len(layout.names), 0, 1

    def lines() -> Iterator[str]:
        nonlocal row_size
        for read in iter(partial(text.readline, longest + 1), ""):
            if (row_size := row_size + len(read)) > longest:
                raise RecordTooLarge(line)
            yield read

    reader = _reader(lines(), layout.delimiter, layout.quoted, strict=layout.delimiter in ",;|")
    above = layout.data_from
    if above > 1:
        skipped["above_header"] += above - 1
    try:
        for row in reader:
            if not _is_blank(row):
                if above:
                    above -= 1
                elif not _fits(row, width):
                    raise Unreadable(f"has {len(row)} cells on line {line:,}, where its table has {width}")
                else:
                    yield dict(zip(names, row, strict=False))
            row_size, line = 0, reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(f"has broken quotes in the row on line {line:,}: {error}") from error


def parquet_records(file: IO[bytes]) -> Iterator[Any]:
    import pyarrow as pa  # slow to load
    import pyarrow.parquet as pq

    rows = 0
    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        columns = [column.name for column in table.schema_arrow if "string" in str(column.type)]
        for batch in table.iter_batches(256, columns=columns, use_threads=False):
            yield from batch.to_pylist(maps_as_pydicts="lossy")
            rows += len(batch)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise Unreadable(
            f"is a Parquet file that is cut short or damaged after row {rows:,}: {error}"
        ) from error


def _reader(lines: Iterator[str], delimiter: str, quoted: bool, strict: bool = False) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict)


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip() or cells == ["```"]


def _guess(head: str, delimiter: str, quoted: bool, fields: set[str]) -> tuple[_Fit, Layout]:
    filled = (row for row in _reader(io.StringIO(head), delimiter, quoted) if not _is_blank(row))
    rows = list(islice(filled, _SAMPLE_ROWS)) or [[""]]
    if len(head) > _MAY_BE_CUT:
        del rows[max(1, len(rows) - 1) :]
    width = mode(map(len, rows))
    header, named = _header(rows[:_HEADER_WITHIN], width, fields or _TEXT_COLUMNS, delimiter == _ONE_COLUMN)
    if header is None:
        names, data_from, tight = [str(column + 1) for column in range(width)], 0, False
    else:
        names, data_from = _column_names(rows[header]), header + 1
        # In prose a space follows a comma; in a header it seldom does.
        tight = len(names) > 1 and delimiter.join(rows[header]) in head.replace('"', "")
    even = [_fits(row, len(names)) for row in rows[data_from:]]
    share = sum(even) / len(even) if even else 1
    if named:
        evident = bool(fields) or tight or (header == 0 and share >= 0.9)
    else:
        evident = tight and len(even) > 1 and share >= 0.9
    splits = tight or (len(names) > 1 and share >= 0.9)
    fit = _Fit(
        named, splits, splits and header is not None, round(share, 1) * splits, delimiter == _ONE_COLUMN
    )
    return fit, Layout(delimiter, quoted, names, data_from, evident)


def _fits(row: list[str], width: int) -> bool:
    return len(row) == width or (len(row) > width and _is_blank(row[width:]))


def _header(rows: list[list[str]], width: int, wanted: set[str], one_column: bool) -> tuple[int | None, bool]:
    """Which row is the header, and whether it names a wanted column. A title may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    possible = [at for at, count in enumerate(filled) if count >= 2]
    if not possible and (one_column or width > 1):
        possible = list(range(len(rows)))
    for at in possible:
        if wanted & set(map(folded, rows[at])) and (len(rows[at]) == width or at == possible[0]):
            return at, True
    wide = [at for at in possible if 2 * filled[at] > width and len(rows[at]) >= width - 1]
    for at in wide[:1] + possible[:1]:
        if all(map(_COLUMN_NAME.fullmatch, rows[at])) and not (one_column and " " in rows[at][0].strip()):
            return at, False
    return None, False


def _column_names(header: list[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, goes by its number."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, header), 1):
        names[name if name and name not in names else str(number)] = None
    return list(names)[: len(header) - (not header[-1].strip())]
