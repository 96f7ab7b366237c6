"""Reads a few named columns, such as a query log's or the clicks', from files of any corpus format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from nearword.corpus.reading.archives import CorpusFile, Unpacker
from nearword.corpus.reading.contents import RECORD_FORMATS, Content, is_unicode
from nearword.corpus.reading.options import ReadOptions
from nearword.corpus.reading.records import OWN, Batch, Unreadable, as_ids, listed, squeezed, texts_of
from nearword.corpus.reading.sheet_records import sheet_batches
from nearword.corpus.reading.table_layout import ONE_COLUMN, Layout, find_layout
from nearword.corpus.reading.table_records import table_batches
from nearword.errors import InvalidInput
from nearword.limits import Limits
from nearword.progress import Progress, no_progress

# The usual names of a search's columns, the surest first.
QUERY = ("query", "q", "search term", "search query", "search", "keyword", "keywords", "term", "top queries")
QUERY_ID = ("query id", "qid", "topic")
DOCUMENT_ID = (
    "doc id",
    "document id",
    "corpus id",
    "docno",
    "product id",
    "product uid",
    "item id",
    "sku",
    "id",
)
GRADE = (
    "grade",
    "relevance",
    "rel",
    "rating",
    "relevant",
    "is relevant",
    "score",
    "label",
    "judgment",
    "judgement",
)
COUNT = ("count", "frequency", "freq", "searches", "total searches", "clicks", "n")
CLICK_COUNT = ("clicks", "click count", "total clicks", *(name for name in COUNT if name != "clicks"))
YES_OR_NO = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}

Columns = dict[str, list[str]]


def read_columns(
    files: Sequence[CorpusFile],
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
    limits: Limits,
    *,
    headerless: Sequence[Sequence[str]] = (),
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Iterator[Columns]:
    """Streams batches that have every one of `columns`: each cell as text, or "" if it is absent.

    Args:
        columns: For each column, the names that it may have. The first that a file has is taken, whatever
            its letter case and punctuation. In the one called `id`, 101.0 is 101.
        required: Columns that every file must have. `"id|text"` asks for either. If one column is all that
            is required, plain lines and lone JSON strings are its cells.
        headerless: The columns of a table that has no header, for each width that it may have; "" passes
            one over. By default they are the first of `columns`.
        encoding: For the files that are not UTF-8. A log seldom comes from the same program as its corpus.
    """
    order = list(columns)
    orders = headerless or [order[:width] for width in range(1, len(order) + 1)]
    reader = _ColumnReader(columns, required, {len(each): each for each in orders})
    unpacker = Unpacker(limits, lambda done: progress("reading", done), Counter(), "bad_corpus")
    encodings: Iterator[str | None] = repeat(None)
    if encoding:
        sources = Unpacker(limits, lambda _: progress("reading", 0), Counter(), "bad_corpus").sources(files)
        encodings = iter([None if is_unicode(source) else encoding for source in sources])
    for source in unpacker.sources(files):
        content = Content(source, ReadOptions(encoding=next(encodings)), limits, Counter())
        with content.explained():
            yield from reader.read(content)


@dataclass
class _ColumnReader:
    columns: Mapping[str, Sequence[str]]
    required: Sequence[str]
    orders: Mapping[int, Sequence[str]]

    def __post_init__(self) -> None:
        self._names = list(chain(*self.columns.values(), self.columns))

    def read(self, content: Content) -> Iterator[Columns]:
        checked = False
        for batch in self._batches(content):
            found = self._found(batch)
            missing = [need for need in self.required if not any(map(found.get, need.split("|")))]
            if missing and not checked:
                raise self._missing(content.source.name, missing[0], batch)
            checked = True
            if not (missing and content.format == "xlsx"):  # another sheet may hold notes
                cells = {name: _cells(batch, found[name]) for name in self.columns}
                yield cells | {"id": as_ids(cells["id"])} if "id" in cells else cells

    def _batches(self, content: Content) -> Iterator[Batch]:
        if content.format in RECORD_FORMATS:
            # What wraps the records may have a `count` or an `id` of its own.
            needed = self.required[0].split("|")
            yield from content.records([name for each in needed for name in (*self.columns[each], each)])
        elif content.format == "xlsx":
            for layout, rows in content.sheets(self._names):
                yield from sheet_batches(self._named(layout), rows, Counter())
        elif content.format == "html":
            raise Unreadable("is a page, and not a table or records")
        else:
            layout = find_layout(content.head, self._names, several_columns=len(self.required) > 1)
            if len(self.required) == 1 and self._is_lines(layout, content.format):
                has_header = layout.data_from == 1 and self._has_known_name(layout) and len(layout.names) == 1
                layout = layout._replace(delimiter=ONE_COLUMN, names=[OWN], data_from=int(has_header))
            yield from table_batches(
                content.text(), self._named(layout), content.limits.record_bytes, Counter()
            )

    def _has_known_name(self, layout: Layout) -> bool:
        return bool(set(map(squeezed, self._names)) & set(map(squeezed, layout.header or [])))

    def _is_lines(self, layout: Layout, format: str | None) -> bool:
        """Queries hold commas, so lines are a table only if something else says so."""
        if len(layout.names) == 1:
            return True
        has_numbers = all(re.fullmatch(r"[\d\s]+", row[-1]) for row in layout.sample[1:] or layout.sample)
        return not (format or layout.delimiter == "\t" or has_numbers or self._has_known_name(layout))

    def _named(self, layout: Layout) -> Layout:
        """A table without a header gets the names that its width stands for."""
        if layout.header or not (order := self.orders.get(len(layout.names))):
            return layout
        return layout._replace(
            names=[name or number for name, number in zip(order, layout.names, strict=True)]
        )

    def _found(self, batch: Batch) -> dict[str, list[str]]:
        """For each column, the batch's spellings of the first of its names that it has."""
        spellings: dict[str, list[str]] = {}
        for name in batch.names:
            spellings.setdefault(squeezed(name), []).append(name)
        found = {
            column: next(filter(None, map(spellings.get, map(squeezed, [*names, column]))), [])
            for column, names in self.columns.items()
        }
        if OWN in batch.names and len(self.required) == 1:
            found[self.required[0].partition("|")[0]].append(OWN)
        return found

    def _missing(self, file: str, need: str, batch: Batch) -> InvalidInput:
        names = [name for column in need.split("|") for name in self.columns[column]]
        seen = (
            f"Its columns are {seen}."
            if (seen := listed(filter(None, batch.names)))
            else "It has no columns."
        )
        return InvalidInput(
            "unknown_field",
            f"{file} has no column for the {need.replace('|', ' or the ')}. {seen} "
            f"Name one {listed(names)} in a header.",
        )


def _cells(batch: Batch, spellings: list[str]) -> list[str]:
    columns = [_texts(batch.column(name)) for name in spellings] or [[""] * batch.size]
    return (
        columns[0]
        if len(columns) == 1
        else [next(filter(None, row), "") for row in zip(*columns, strict=True)]
    )


def _texts(values: list[Any]) -> list[str]:
    """True and false are no text in a corpus, but here they are answers."""
    if bool in set(map(type, values)):
        values = [str(value) if type(value) is bool else value for value in values]
    return texts_of(values)


def read_count(cell: str) -> int | None:
    """1 for an empty cell, and None for one that holds no whole number."""
    if cell.isdecimal() and len(cell) < 16:
        return int(cell)
    # A spreadsheet may group thousands, add a fraction of zero, or write an exponent.
    grouped = r"[1-9]\d{0,2}(?:[,. \xa0\u202f']\d{3}){1,4}"
    if whole := re.fullmatch(rf"\s*({grouped}|\d{{0,15}})(?:[.,]0{{1,2}})?\s*", cell):
        return int(re.sub(r"\D", "", whole[1]) or 1)
    if re.fullmatch(r"\d([.,]\d{1,15})?[eE]\+?(0?\d|1[0-4])", cell):
        return round(float(cell.replace(",", ".")))
    return YES_OR_NO.get(cell.strip().lower())
