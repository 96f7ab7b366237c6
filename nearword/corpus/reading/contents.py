"""Tells a file's format, and opens it as text or as batches of records."""

import codecs
import io
import json
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

from nearword.corpus.reading import xml_records
from nearword.corpus.reading.archives import Source
from nearword.corpus.reading.json_records import json_batches, looks_like_json
from nearword.corpus.reading.options import FORMATS, ReadOptions
from nearword.corpus.reading.parquet_records import parquet_batches
from nearword.corpus.reading.records import Batch, RecordTooLarge, Unreadable, batch_of
from nearword.corpus.reading.sheet_records import Rows, sheets
from nearword.corpus.reading.table_layout import Layout
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits

RECORD_FORMATS = ("json", "jsonl", "parquet", "xml")
_SUFFIXES = {name: name for name in FORMATS[1:]} | {"ndjson": "jsonl", "htm": "html", "rss": "xml"}
_HTML = re.compile(r"\s*<(!doctype\s+html|html)", re.IGNORECASE)
_DECLARATION = re.compile(r"\s*<(!doctype|\?xml)", re.IGNORECASE)
_BLOCK = 1 << 18


def encoding_of(data: bytes) -> str:
    """UTF-8, unless a byte-order mark says UTF-16. From more bytes than these, the call would guess."""
    return json.detect_encoding(data[:3])


def is_unicode(source: Source) -> bool:
    """Whether it needs no `encoding`. This uses the source up, since only its last line may tell."""
    if encoding_of(source.head) != "utf-8":
        return True
    try:
        deque(codecs.iterdecode(iter(partial(source.stream.read, _BLOCK), b""), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return False
    return b"\0" not in source.head  # as UTF-16 has


@dataclass
class Content:
    """Of one file. Read it inside `explained`."""

    source: Source
    options: ReadOptions
    limits: Limits
    skipped: Counter[str]

    @cached_property
    def format(self) -> str | None:
        """None if it is plain text or a table; its layout then decides."""
        if self.source.is_workbook:
            return "xlsx"
        if self.source.head.startswith((b"PAR1\x15", b"PARE")):
            return "parquet"
        format = self.options.format or _SUFFIXES.get(self.source.suffix)
        if format == "xlsx":
            raise Unreadable("is no .xlsx workbook, or is locked with a password. Save it as CSV")
        if self.options.format or format == "parquet":
            return format
        if looks_like_json(self.head):
            return "json"
        if format not in (None, "xml"):
            return format
        if not self.head.strip():
            return None
        if _HTML.match(self.head) or xml_records.first_tag(self.head) == "html":
            return "html"
        if format or _DECLARATION.match(self.head) or xml_records.looks_like_records(self.head):
            return "html" if not self.options.field and xml_records.is_a_page(self.head) else "xml"
        return None

    @cached_property
    def head(self) -> str:
        """The first part of the text, with plain line ends and no byte-order mark."""
        return self._marked_head.removeprefix("\ufeff")

    def text(self) -> IO[str]:
        # Kept, since it closes the stream when it is collected.
        self._text = text = io.TextIOWrapper(self.source.stream, self._encoding)
        if self._marked_head.startswith("\ufeff"):
            text.read(1)
        if self.head.count("\0") > 1 + len(self.head) // 10:  # as UTF-16 is, when read as UTF-8
            text.read(len(self.head))
            raise self._not_text(self.source.head.index(0))
        return text

    def records(self, fields: Collection[str]) -> Iterator[Batch]:
        """For `RECORD_FORMATS`. `fields` are the paths that will be asked for, if they are known."""
        if self.format == "parquet":
            with self.source.seekable() as file:
                yield from parquet_batches(file)
        elif self.format == "xml":
            yield from self._xml()
        else:
            yield from json_batches(self.text(), self.head, fields, self.limits.record_bytes, self.skipped)

    def sheets(self, wanted: Collection[str]) -> Iterator[tuple[Layout, Rows]]:
        with self.source.seekable() as file:
            yield from sheets(file, wanted, self.limits, self.skipped)

    @contextmanager
    def explained(self) -> Iterator[None]:
        name = self.source.name
        try:
            yield
        except UnicodeError as error:
            unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
            raise self._not_text(self.source.stream.tell() - unread) from error
        except Unreadable as error:
            raise InvalidInput("bad_corpus", f"{name} {error}.") from error
        except RecordTooLarge as error:
            raise TooLarge(
                "record_too_large",
                f"The record on line {error} of {name} is longer than the limit of "
                f"{self.limits.record_bytes:,}. Split it into several.",
            ) from error
        except RecursionError as error:
            raise InvalidInput("bad_corpus", f"{name} has a record that is nested too deeply.") from error

    def _xml(self) -> Iterator[Batch]:
        if self.source.head.lstrip().startswith(b"<?xml") and not self.options.encoding:
            read = self.source.stream.read  # the parser follows the encoding that is declared there
        else:
            read = self.text().read  # type: ignore[assignment]
        blocks = iter(lambda: read(_BLOCK) or None, None)
        records = xml_records.xml_records(blocks, self.head, self.limits.record_bytes, self.skipped)
        if xml_records.first_tag(self.head) == "mediawiki":
            from nearword.corpus.reading.wiki_records import articles  # slow to load

            records = map(partial(articles, skipped=self.skipped), records)
        return map(batch_of, filter(None, records))

    @property
    def _encoding(self) -> str:
        return self.options.encoding or encoding_of(self.source.head)

    @cached_property
    def _marked_head(self) -> str:
        return io.TextIOWrapper(io.BytesIO(self.source.head), self._encoding, "ignore").read()

    def _not_text(self, position: int) -> InvalidInput:
        encoding = self.options.encoding or self._encoding.removesuffix("-sig").upper()
        return InvalidInput(
            "bad_encoding",
            f"{self.source.name} is not {encoding} text at byte {position:,}. If it is text, give its "
            "`encoding`, such as utf-16-le, cp1251, cp1252 or cp949.",
        )
