"""Corpus files to blocks of UTF-8 text in which a line end closes a document."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, cast

from nearword.corpus.reading import baskets, markup
from nearword.corpus.reading.archives import CorpusFile, Unpacker
from nearword.corpus.reading.contents import RECORD_FORMATS, Content
from nearword.corpus.reading.fields import Documents, FieldPicker
from nearword.corpus.reading.groups import grouped
from nearword.corpus.reading.options import ReadOptions
from nearword.corpus.reading.records import Batch, Unreadable
from nearword.corpus.reading.sheet_records import sheet_batches
from nearword.corpus.reading.table_layout import SAMPLE_ROWS, Layout, find_layout
from nearword.corpus.reading.table_records import UnevenRow, table_batches
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.progress import Progress, no_progress

__all__ = ["CorpusFile", "ReadOptions", "Reader"]

DocumentIds = list[str | None]
_BLOCK = 1 << 18


@dataclass
class Reader:
    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    progress: Progress = no_progress
    skipped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._picker = FieldPicker(self.options, self.skipped)

    @property
    def fields(self) -> list[str]:
        """The fields that text has been taken from."""
        return [name for name in self._picker.used if name]

    def files(
        self, files: Sequence[CorpusFile], on_ids: Callable[[DocumentIds], object] | None = None
    ) -> Iterator[bytes]:
        """Blocks may end anywhere, also inside a word.

        Before each block, `on_ids` is given an id or None for each line that ends in it, even an empty one.
        """
        parts = self._parts(files, with_ids=on_ids is not None)
        if self.options.group_by:  # under which plain text is refused
            parts = grouped(cast(Iterator[Documents], parts), self.limits.record_bytes)
        for part in parts:
            block = part.encode() if isinstance(part, str) else self._lines(part.texts)
            if on_ids:
                on_ids([None] * part.count("\n") if isinstance(part, str) else [k or None for k in part.keys])
            yield block

    def documents(self, files: Sequence[CorpusFile]) -> Iterator[tuple[str | None, str]]:
        """The id and the text of each line of `files`, but for blank lines that have no id."""
        ids, unended = DocumentIds(), list[str]()
        for block in self.files(files, ids.extend):
            *lines, rest = block.decode().split("\n")
            if lines:
                lines[0], unended = "".join([*unended, lines[0]]), []
            unended.append(rest)
            yield from ((id, line) for id, line in zip(ids, lines, strict=True) if id or line.strip())
            ids.clear()

    def texts(self, texts: Iterable[Any]) -> Iterator[bytes]:
        """Each text is one document. With `items`, it may be a list of them."""
        if self.options.items:
            texts = iter(texts)
            try:
                split = baskets.splitter(sample := list(islice(texts, SAMPLE_ROWS)))
            except Unreadable as error:
                raise InvalidInput("bad_corpus", f"The corpus {error}.") from error
            texts = (baskets.basket_texts([text], split)[0] for text in chain(sample, texts))
        batch, size = [], 0
        for text in texts:
            batch.append(text)
            if (size := size + len(text) + 1) >= _BLOCK:
                yield self._lines(batch)
                batch, size = [], 0
        yield self._lines(batch)

    def _parts(self, files: Sequence[CorpusFile], with_ids: bool) -> Iterator[Documents | str]:
        """The documents of records, and stretches of plain text."""
        unpacker = Unpacker(self.limits, partial(self.progress, "reading"), self.skipped, "bad_corpus")
        size, most = 0, self.limits.expanded_bytes
        for source in unpacker.sources(files):
            content = Content(source, self.options, self.limits, self.skipped)
            with content.explained():
                for part in self._read(content, with_ids):
                    if isinstance(part, Documents):  # Parquet unpacks itself, unseen by the unpacker
                        size += sum(map(len, part.texts))
                    if size > most:
                        cause = f"The corpus expands past the limit of {most:,} bytes."
                        raise TooLarge("corpus_too_large", cause)
                    unpacker.report_position()
                    yield part
        self._picker.check_all_used()

    def _read(self, content: Content, with_ids: bool) -> Iterator[Documents | str]:
        if (batches := self._batches(content)) is not None:
            try:
                yield from self._picker.documents(batches, content.source.name, with_ids)
            except UnevenRow as error:
                if self.options.items or self.options.field:
                    raise
                raise Unreadable(f"{error}. {baskets.ADVICE}") from error
        elif self.options.group_by:
            raise Unreadable(f"is plain text, which has no field {self.options.group_by!r} to group by")
        else:
            tags = markup.IN_PAGE if content.format == "html" else markup.IN_LINES
            yield from markup.stream_without_markup(iter(partial(content.text().read, _BLOCK), ""), tags)
            yield "\n"

    def _batches(self, content: Content) -> Iterator[Batch] | None:
        """None for plain text and pages."""
        options, format, longest = self.options, content.format, self.limits.record_bytes
        named = [*options.field, *filter(None, [options.group_by, options.id_field])]
        if format in RECORD_FORMATS:
            return content.records(options.field)
        if format == "xlsx":
            return chain.from_iterable(
                baskets.basket_rows(rows)
                if self._are_baskets(layout)
                else sheet_batches(layout, rows, self.skipped)
                for layout, rows in content.sheets(named)
            )
        if format == "html":
            return None
        layout = None if format == "text" else find_layout(content.head, named)
        if self._are_baskets(layout):
            return baskets.basket_lines(content.text(), content.head, longest)
        if layout is None:
            return None
        is_table = format or layout.evident or options.group_by or options.items
        if not (named or layout.evident or options.items) and baskets.looks_like_baskets(content.head):
            raise Unreadable(f"seems to hold lists, not text. {baskets.ADVICE}; otherwise say format=text")
        return (
            table_batches(content.text(), layout, longest, self.skipped, options.items) if is_table else None
        )

    def _are_baskets(self, layout: Layout | None) -> bool:
        """Whether each row is one, of any length."""
        options = self.options
        names_fields = options.field or options.group_by or options.id_field
        return options.items and not (names_fields or (layout and baskets.has_item_header(layout)))

    def _lines(self, texts: list[str]) -> bytes:
        if not self.options.items:
            texts = markup.each_without_markup(texts)
        return "\n".join([*(text.replace("\n", " ") for text in texts), ""]).encode(errors="replace")
