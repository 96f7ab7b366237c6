"""Streams the rows of CSV and TSV files.

Arrow splits the blocks that are regular. Python's `csv` takes the others, since it can name the line of a
fault, and Arrow would pass over some.
"""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

from nearword.corpus.reading.records import Batch, RecordTooLarge, Unreadable, batch_of_rows
from nearword.corpus.reading.table_layout import Layout, fits, is_blank, is_quoted, row_reader

_BLOCK = 1 << 19
_LONGEST_QUOTE = 1 << 21  # characters that are read on in search of a closing quote


@dataclass
class RowReader:
    text: IO[str]
    delimiter: str
    longest: int
    line: int = 1  # on which the next row begins

    def blocks(self) -> Iterator[str]:
        """Whole lines, and nearly always whole rows."""
        while block := self.text.read(_BLOCK):
            lines, size = [block + self._next_line()], 0
            quotes = lines[0].count('"') if '"' in lines[0] else 0
            while quotes % 2 and size < _LONGEST_QUOTE and (line := self._next_line()):
                lines.append(line)
                quotes, size = quotes + line.count('"'), size + len(line)
            yield "".join(lines)

    def rows(self, block: str) -> Iterator[tuple[int, list[str]]]:
        """Each row that begins in the block and is not blank, with its line."""
        lines, first, row_size = io.StringIO(block).readlines(), self.line, 0

        def bounded() -> Iterator[str]:
            nonlocal row_size
            for line in chain(lines, iter(self._next_line, "")):
                if (row_size := row_size + len(line)) > self.longest:
                    raise RecordTooLarge(self.line)
                yield line

        reader = row_reader(bounded(), self.delimiter, is_quoted(block, self.delimiter), strict=True)
        try:
            while reader.line_num < len(lines):
                if not is_blank(row := next(reader)):
                    yield self.line, row
                row_size, self.line = 0, first + reader.line_num
        except csv.Error as error:
            raise Unreadable(f"has broken quotes in the row on line {self.line:,}: {error}") from error

    def _next_line(self) -> str:
        return self.text.readline(self.longest + 1)


def table_batches(
    text: IO[str], layout: Layout, longest: int, skipped: Counter[str], pad: bool = False
) -> Iterator[Batch]:
    """With `pad`, a row may end early."""
    reader, width, above = RowReader(text, layout.delimiter, longest), len(layout.names), layout.data_from
    header = layout.header if width > 1 else None
    if above > 1:
        skipped["above_header"] += above - 1
    for block in reader.blocks():
        if reader.line > 1 and not above and len(block) <= longest and (batch := _regular(block, layout)):
            reader.line += block.count("\n")
            yield batch
            continue
        rows = []
        for line, row in reader.rows(block):
            if pad:
                row += [""] * (width - len(row))
            if above:
                above -= 1
            elif not fits(row, width):
                raise UnevenRow(f"has {len(row)} cells on line {line:,}, where its table has {width}")
            elif row != header:  # files that were joined repeat it
                rows.append(row)
        if rows:
            yield batch_of_rows(rows, layout.names)


class UnevenRow(Unreadable):
    pass


def _regular(block: str, layout: Layout) -> Batch | None:
    """The block's rows, if each is whole, well quoted, not blank and as wide as the table."""
    import pyarrow as pa  # slow to load, so a file of one block does without it
    import pyarrow.compute as pc
    from pyarrow import csv as arrow_csv

    if (delimiter := layout.delimiter) == " ":
        return None
    data, quoted = block.encode(), is_quoted(block, delimiter)
    holds = partial(pc.match_substring_regex, pa.scalar(data, pa.binary()))
    gap = rf"\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{gap}\n][^{gap}\n]*)?)'
    if quoted and '"' in block and not holds(rf"\A(?:{cell}[{gap}\n])*{cell}\z").as_py():
        return None
    if holds(rf'(?m)^[ "\t{gap}]+$').as_py():
        return None
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=layout.names),
            arrow_csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"', newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if layout.header and pc.any(pc.equal(table[0], layout.header[0])).as_py():
        return None
    return Batch(len(table), layout.names, lambda name: table[name].to_pylist())
