"""Corpus files to blocks of UTF-8 text in which a line end closes a document."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from nearword.corpus.reading import markup
from nearword.corpus.reading.archives import CorpusFile, Source, Unpacker
from nearword.corpus.reading.fields import FieldPicker, RecordTooLarge, Unreadable
from nearword.corpus.reading.json_records import json_records, looks_like_json
from nearword.corpus.reading.table_records import find_layout, parquet_records, table_records
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.progress import Progress, no_progress

__all__ = ["FORMATS", "CorpusFile", "ReadOptions", "Reader"]

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "html")
_SUFFIXES = {name: name for name in FORMATS[1:]} | {"ndjson": "jsonl", "htm": "html", "xml": "html"}
_PAGE = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)
_BLOCK = 1 << 18


@dataclass(frozen=True)
class ReadOptions:
    """How to find the text in a corpus's files."""

    field: tuple[str, ...] = ()
    encoding: str | None = None
    format: str | None = None

    def __post_init__(self) -> None:
        # Paths pass through arrays by themselves, so `tags[]` is `tags`.
        paths = [re.sub(r"\[\*?\]", "", path).strip() for path in self.field]
        object.__setattr__(self, "field", tuple(dict.fromkeys(filter(None, paths))))
        if self.format not in (None, *FORMATS):
            raise _refuse(f"`format` is {self.format!r}; choose one of {', '.join(FORMATS)}.")
        if self.field and self.format in ("text", "html"):
            raise _refuse(f"`field` has no effect with format={self.format}; leave it out.")
        try:
            b"\0\0\0\0".decode(self.encoding or "utf-8", "ignore")
        except (LookupError, ValueError) as error:
            raise _refuse(
                f"`encoding` is {self.encoding!r}; name a text encoding, such as utf-16, cp1251 or cp949."
            ) from error


@dataclass
class Reader:
    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    progress: Progress = no_progress
    skipped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._picker = FieldPicker(self.options.field, self.skipped)

    @property
    def fields(self) -> list[str]:
        """The fields that text has been taken from."""
        return [name for name in self._picker.used if name]

    def files(self, files: Sequence[CorpusFile]) -> Iterator[bytes]:
        """Blocks may end anywhere, also inside a word."""
        unpacker = Unpacker(self.limits, partial(self.progress, "reading"), self.skipped, "bad_corpus")
        size, most = 0, self.limits.expanded_bytes
        for source in unpacker.sources(files):
            for block in self._explained(source):
                if (size := size + len(block)) > most:  # Parquet unpacks itself, unseen by the unpacker
                    raise TooLarge(
                        "corpus_too_large", f"The corpus expands past the limit of {most:,} bytes."
                    )
                unpacker.report_position()
                yield block
        self._picker.check_all_used()

    def texts(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Each text is one document."""
        block = bytearray()
        for text in texts:
            block += markup.without_markup(text).encode(errors="replace").replace(b"\n", b" ")
            block += b"\n"
            if len(block) >= _BLOCK:
                yield bytes(block)
                block.clear()
        yield bytes(block)

    def _explained(self, source: Source) -> Iterator[bytes]:
        try:
            yield from self._read(source)
        except UnicodeError as error:
            unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
            raise self._not_text(source, source.stream.tell() - unread) from error
        except Unreadable as error:
            raise InvalidInput("bad_corpus", f"{source.name} {error}.") from error
        except RecordTooLarge as error:
            raise TooLarge(
                "record_too_large",
                f"The record on line {error} of {source.name} is longer than the limit of "
                f"{self.limits.record_bytes:,}. Split it into several.",
            ) from error
        except RecursionError as error:
            raise InvalidInput(
                "bad_corpus", f"{source.name} has a record that is nested too deeply."
            ) from error

    def _read(self, source: Source) -> Iterator[bytes]:
        format = self.options.format or _SUFFIXES.get(source.suffix)
        if format == "parquet" or source.head.startswith((b"PAR1\x15", b"PARE")):
            with source.seekable() as file:
                yield from self.texts(self._picker.texts(parquet_records(file), source.name))
            return
        text, head = self._decoded(source)
        if not self.options.format and looks_like_json(head):
            format = "json"
        elif not format and _PAGE.match(head):
            format = "html"
        if (records := self._records(text, head, format)) is not None:
            yield from self.texts(self._picker.texts(records, source.name))
            return
        tags = markup.IN_PAGE if format == "html" else markup.IN_LINES
        yield from map(str.encode, markup.stream_without_markup(iter(partial(text.read, _BLOCK), ""), tags))
        yield b"\n"

    def _records(self, text: IO[str], head: str, format: str | None) -> Iterator[Any] | None:
        fields, longest = self.options.field, self.limits.record_bytes
        if format in ("json", "jsonl"):
            return json_records(text, head, fields, longest)
        if format in ("csv", "tsv", None):
            layout = find_layout(head, fields)
            if format or layout.evident:
                return table_records(text, layout, longest, self.skipped)
        return None

    def _decoded(self, source: Source) -> tuple[IO[str], str]:
        """The file's text and its first part, with plain line ends and no byte-order mark."""
        encoding = self.options.encoding or "utf-8"
        text = io.TextIOWrapper(source.stream, encoding)
        head = io.TextIOWrapper(io.BytesIO(source.head), encoding, "ignore").read()
        if head.startswith("\ufeff"):
            text.read(1)
        if head.count("\0") > 1 + len(head) // 10:  # as UTF-16 is, when read as UTF-8
            text.read(len(head))
            raise self._not_text(source, source.head.index(0))
        return text, head.removeprefix("\ufeff")

    def _not_text(self, source: Source, position: int) -> InvalidInput:
        return InvalidInput(
            "bad_encoding",
            f"{source.name} is not {self.options.encoding or 'UTF-8'} text at byte {position:,}. If it is "
            "text, give its `encoding`, such as utf-16, cp1251, cp1252 or cp949.",
        )


def _refuse(detail: str) -> InvalidInput:
    return InvalidInput("invalid_option", detail)
