"""Reads the sheets of an Excel workbook as tables."""

import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nearword.corpus.reading.records import Batch, Unreadable, batch_of_rows, strings_in
from nearword.corpus.reading.table_layout import SAMPLE_ROWS, Layout, is_blank, layout_of_rows
from nearword.errors import TooLarge
from nearword.limits import Limits

_BATCH_ROWS = 2048
Rows = Iterator[list[str]]


def sheets(
    file: IO[bytes], wanted: Collection[str], limits: Limits, skipped: Counter[str]
) -> Iterator[tuple[Layout, Rows]]:
    """Each visible sheet and its rows that are not blank. The longest comes first; others may be notes."""
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist() if member.filename.endswith(".xml"))
    if size > limits.expanded_bytes:
        raise TooLarge(
            "corpus_too_large", f"The workbook expands past the limit of {limits.expanded_bytes:,} bytes."
        )
    limits.check_memory(4 * size, "A workbook, which unlike a CSV file is read whole,")
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        tables = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        shown = [
            book.get_sheet_by_name(s.name, load_merged_cells=False)
            for s in tables
            if s.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise Unreadable(f"is a workbook that cannot be read: {error}") from error
    skipped.update(["hidden_sheet"] * (len(tables) - len(shown)))
    has_table = False
    for sheet in sorted((sheet for sheet in shown if sheet.height), key=lambda sheet: -sheet.height):
        rows = (row for cells in sheet.iter_rows() if not is_blank(row := list(map(_text, cells))))
        if sample := list(islice(rows, SAMPLE_ROWS)):
            layout = layout_of_rows(sample, wanted)
            if has_table and not (layout.header and len(layout.names) > 1):
                skipped["sheet_of_notes"] += 1
                continue
            has_table = bool(layout.header) and len(layout.names) > 1
            yield layout, chain(sample, rows)


def sheet_batches(layout: Layout, rows: Rows, skipped: Counter[str]) -> Iterator[Batch]:
    skipped.update(["above_header"] * (layout.data_from - 1))
    rows = islice(rows, layout.data_from, None)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield batch_of_rows(batch, layout.names)


def _text(cell: Any) -> str:
    return "".join(strings_in(cell)) if isinstance(cell, float) else str(cell)
