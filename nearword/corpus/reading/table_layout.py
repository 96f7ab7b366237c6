"""Finds a table's separator and header from its first lines: for corpora, logs and evaluation sets alike."""

import csv
import io
import re
from collections.abc import Collection, Iterable
from itertools import dropwhile, islice
from statistics import mode
from typing import Any, NamedTuple

from nearword.corpus.reading.archives import HEAD_BYTES
from nearword.corpus.reading.records import squeezed

ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
SAMPLE_ROWS = 200
_HEADER_WITHIN = 20
_MAY_BE_CUT = HEAD_BYTES // 8  # characters; the last row of a head this long may not be whole
_FENCES = {"```", "```csv", "```tsv"}  # of a Markdown code block
_TEXT_COLUMNS = {"text", "content", "body"}
_USUAL_COLUMNS = {"id", "sku", "title", "name", "description"}
# A few words, or several such parts, as in `Google Shopping / Age Group` and `Weight value (grams)`.
_COLUMN_NAME = re.compile(r"\s*((?=[^\W\d]|[#@])([\w.#@%&?-]{1,60}+ ?){1,4}+([/():>]++ ?|\s*$)){0,4}+")
_CLOSED_QUOTES = r'(?:(?:(?:"[^"{0}]*+")++|(?!")[^\t\n]*+)(?:[\t\n]|\Z))*+'
_QUOTED_IN_LINES, _QUOTED = (re.compile(_CLOSED_QUOTES.format(ends)) for ends in (r"\n", ""))


class Layout(NamedTuple):
    delimiter: str
    names: list[str]  # 1, 2 and so on if there is no header
    data_from: int  # rows that are not blank, up to the header and with it
    sample: list[list[str]]  # the first rows that are not blank
    evident: bool  # that this is a table, and not prose with commas

    @property
    def header(self) -> list[str] | None:
        return self.sample[self.data_from - 1] if self.data_from else None


class _Fit(NamedTuple):
    """How well a way of splitting suits the first lines, the weightiest sign first."""

    names_a_wanted_column: bool
    gives_columns: bool
    has_header: bool
    even_rows: float
    is_one_column: bool


def find_layout(head: str, wanted: Collection[str], several_columns: bool = False) -> Layout:
    """`wanted` names columns that are looked for. If there must be several, spaces may separate them."""
    if cut := len(head) > _MAY_BE_CUT:
        head = head[: head.rfind("\n") + 1] or head
    fit, layout = max(
        (_guess(head, cut, delimiter, wanted, several_columns) for delimiter in "\t;,|" + ONE_COLUMN),
        key=lambda guess: guess[0],
    )
    if several_columns and not fit.gives_columns:
        spaced_fit, spaced = _guess(head, cut, " ", wanted, several_columns)
        return spaced if spaced_fit.gives_columns else layout
    return layout


def layout_of_rows(rows: list[list[str]], wanted: Collection[str]) -> Layout:
    """For rows that come as cells, as a spreadsheet's do."""
    header, _ = _header(rows, len(rows[0]), wanted, one_column=len(rows[0]) == 1)
    names = _column_names(rows[header] if header is not None else [""] * len(rows[0]))
    return Layout("", names, 0 if header is None else header + 1, rows, True)


def is_quoted(text: str, delimiter: str) -> bool:
    """Much TSV is written without quoting, and there a cell may begin with half a quotation."""
    if delimiter not in ("\t", ONE_COLUMN) or not (text.startswith('"') or '\n"' in text or '\t"' in text):
        return True
    if delimiter == ONE_COLUMN:
        return bool(_QUOTED.fullmatch(text.replace("\t", " ")))
    widths = {line.count("\t") for line in text.split("\n") if line.strip()}
    if len(widths) == 1 and '""' not in text:  # so each line is a row
        return bool(_QUOTED_IN_LINES.fullmatch(text))
    return bool(_QUOTED.fullmatch(text) or _QUOTED.fullmatch(text + '"'))  # it may end inside a cell


def row_reader(lines: Iterable[str], delimiter: str, quoted: bool, strict: bool = False) -> Any:
    csv.field_size_limit(2**31 - 1)  # callers bound a row
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict)


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip() or (len(cells) == 1 and cells[0] in _FENCES)


def fits(row: list[str], width: int) -> bool:
    return len(row) == width or (len(row) > width and is_blank(row[width:]))


def _guess(
    head: str, cut: bool, delimiter: str, wanted: Collection[str], several: bool
) -> tuple[_Fit, Layout]:
    quoted = is_quoted(head + '"' * (cut and delimiter == ONE_COLUMN and head.count('"') % 2), delimiter)
    filled = (row for row in row_reader(io.StringIO(head), delimiter, quoted) if not is_blank(row))
    rows = list(islice(filled, SAMPLE_ROWS)) or [[""]]
    if cut:
        del rows[max(1, len(rows) - 1) :]
    width = mode([len(row) for row in reversed(rows) if len(row) > several] or [1])
    header, named = _header(rows, width, wanted, delimiter == ONE_COLUMN)
    if header is None:
        names, data_from, tight = _column_names([""] * width), 0, False
    else:
        names, data_from = _column_names(rows[header]), header + 1
        del names[len(names) - (not rows[header][-1].strip()) :]
        # In prose a space follows a comma; in a header it seldom does.
        tight = len(names) > 1 and delimiter.join(rows[header]) in head.replace('"', "")
    body = rows[data_from:]
    if several:  # a title
        body = list(dropwhile(lambda row: len(row) == 1, body[:3])) + body[3:]
    share = sum(fits(row, len(names)) for row in body) / len(body) if body else 1
    if named:
        evident = any(not name.isdigit() for name in wanted) or tight or (header == 0 and share >= 0.9)
    else:
        evident = tight and len(body) > 1 and share >= 0.9
    splits = tight or (len(names) > 1 and share >= (0.5 if several else 0.9))
    headed = splits and header is not None and not several
    fit = _Fit(
        named and len(names) > several, splits, headed, round(share, 1) * splits, delimiter == ONE_COLUMN
    )
    return fit, Layout(delimiter, names, data_from, rows, evident)


def _header(
    rows: list[list[str]], width: int, wanted: Collection[str], one_column: bool
) -> tuple[int | None, bool]:
    """Which row is the header, and whether it names a wanted column. A title may stand above it."""
    wanted = {squeezed(name) for name in wanted if not name.isdigit()} or _TEXT_COLUMNS
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:_HEADER_WITHIN]]
    filled[0] += width == 2 and rows[0][0] == ""  # pandas gives its row numbers no name
    possible = [at for at, count in enumerate(filled) if count >= 2]
    if not possible and (one_column or width > 1):
        possible = list(range(len(filled)))
    for at in possible:
        row, is_first = rows[at], at == possible[0]
        names = {squeezed(name) for cell in row for name in (cell, cell.rpartition(":")[2])}
        is_data = any(cell.strip().isdigit() for cell in row) and (len(row) == 2 or not is_first)
        if wanted & names and (is_first or len(row) == width) and not is_data:
            return at, True
    wide = [at for at in possible if 2 * filled[at] > width and len(rows[at]) >= width - 1]
    for at in wide[:1] + possible[:1]:
        row, below = rows[at], rows[at + 1 :]
        named = all(map(_COLUMN_NAME.fullmatch, row)) or _USUAL_COLUMNS & set(map(squeezed, row))
        if named and not (one_column and " " in row[0].strip()) and not _is_like_the_rest(row, below):
            return at, False
    return None, False


def _is_like_the_rest(row: list[str], below: list[list[str]]) -> bool:
    """Whether its cells are data, such as `A7` above `B12`, or words that recur in their columns."""
    below = [other for other in below if other != row]  # files that were joined repeat their header
    columns = [[other[at] for other in below if at < len(other)] for at in range(len(row))]
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell.strip() and column]
    coded = [(_shape(cell), column) for cell, column in pairs if "0" in _shape(cell)]
    is_usual = [shape == mode(map(_shape, column[:20])) for shape, column in coded]
    return 2 * sum(cell in column for cell, column in pairs) >= len(pairs) > 0 or set(is_usual) == {True}


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip()[:100]))


def _column_names(header: list[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, goes by its number."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, header), 1):
        name = name if name and name not in names else str(number)
        names[name if name not in names else f"{name}_{number}"] = None
    return list(names)
