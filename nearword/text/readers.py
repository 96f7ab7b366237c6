"""Corpus files to blocks of UTF-8 text in which a line end closes a document."""

import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import IO

import orjson

from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.progress import Progress, no_progress
from nearword.text.unpacking import CorpusFile

__all__ = ["CorpusFile", "ReadOptions", "Reader"]

_BLOCK = 1 << 20


@dataclass(frozen=True)
class ReadOptions:
    """How to find the text in a corpus's files."""

    field: tuple[str, ...] = ()
    encoding: str | None = None
    format: str | None = None


@dataclass
class Reader:
    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    progress: Progress = no_progress
    skipped: Counter[str] = field(default_factory=Counter)

    def files(self, files: Sequence[CorpusFile]) -> Iterator[bytes]:
        """Blocks may end anywhere, also inside a word."""
        total, done, expanded = sum(file.path.stat().st_size for file in files), 0, 0
        for file in files:
            with file.path.open("rb") as raw:
                stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
                text = io.TextIOWrapper(stream, self.options.encoding or "utf-8-sig")
                try:
                    is_json = stream.peek(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"')
                    for block in self.texts(self._records(text)) if is_json else _plain(text):
                        expanded += len(block)
                        if expanded > self.limits.expanded_bytes:
                            raise TooLarge("corpus_too_large", "The corpus expands past the limit.")
                        self.progress("reading", (done + raw.tell()) / total)
                        yield block
                except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
                    name = file.name or "The corpus"
                    raise InvalidInput("bad_corpus", f"{name} cannot be read: {error}") from error
            done += file.path.stat().st_size
            yield b"\n"

    def texts(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Each text is one document."""
        for text in texts:
            yield text.encode().replace(b"\n", b" ") + b"\n"

    def _records(self, text: IO[str]) -> Iterator[str]:
        names = self.options.field or ("text",)
        for number in count(1):
            line = text.readline(self.limits.record_bytes + 1)
            if not line:
                return
            if len(line) > self.limits.record_bytes:
                raise TooLarge("record_too_large", f"Line {number} is longer than the limit.")
            if line.isspace():
                continue
            try:
                record = orjson.loads(line)
                yield " ".join(record[name] for name in names)
            except (orjson.JSONDecodeError, KeyError, TypeError) as error:
                raise ValueError(f"line {number} is no JSON object with text in {names}") from error


def _plain(text: IO[str]) -> Iterator[bytes]:
    while block := text.read(_BLOCK):
        yield block.encode()
