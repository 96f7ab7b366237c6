"""Gives a stream of text in blocks of even size that end between lines, or else between tokens."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import regex
from numpy.typing import NDArray

from nearword.jit import compiled
from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer

_BLOCK_BYTES = 1 << 19
_UNSURE_EDGE = 8  # characters at a window's ends, where a token may only seem to end
# Not inside or just before a number with spaces in it, which may be a secret.
_TO_LAST_GAP = re.compile(rb".*[ \t](?=[^ \t\d(+\xef])", re.DOTALL).match
_TO_LAST_SPACE = re.compile(rb".*[ \t]", re.DOTALL).match
# What normalising leaves of these is marks, or nothing.
_MANY_MARKS = regex.compile(r"[\p{M}\p{Cf}\uff9e\uff9f]{32,}")


class BlockSplitter:
    def __init__(self, tokenizer: Tokenizer, limits: Limits) -> None:
        self._tokenizer, self._window = tokenizer, 8 * limits.token_bytes
        self._token_bytes, self.long_tokens_cut = limits.token_bytes, 0

    def blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        pending = bytearray()
        for block in blocks:
            pending += block
            while len(pending) > _BLOCK_BYTES:
                end = pending.rfind(b"\n", 0, _BLOCK_BYTES) + 1 or self._end_within_line(pending)
                yield self._with_fewer_marks(bytes(pending[:end]))
                del pending[:end]
        yield self._with_fewer_marks(bytes(pending) + b"\n")

    def _with_fewer_marks(self, block: bytes) -> bytes:
        """Normalising a run of marks takes quadratic time. Shortened, its token is still too long."""
        if not _has_long_run(np.frombuffer(block, np.uint8), self._token_bytes):
            return block
        return _MANY_MARKS.sub(lambda marks: marks[0][: self._token_bytes], block.decode()).encode()

    def _end_within_line(self, text: bytearray) -> int:
        words = _TO_LAST_GAP(text, 0, _BLOCK_BYTES) or _TO_LAST_SPACE(text, 0, _BLOCK_BYTES)
        return words.end() if words else self._end_without_space(text)

    def _end_without_space(self, text: bytearray) -> int:
        """A token's edge, or a place so deep inside one that both halves are too long to count."""
        start = max(0, _BLOCK_BYTES - self._window)
        while text[start] & 0xC0 == 0x80:
            start -= 1
        window = text[start:_BLOCK_BYTES].decode(errors="ignore")
        end = len(window) // 2
        for span in self._tokenizer.spans(window):
            if span.start < end < span.end:
                if span.start > _UNSURE_EDGE:
                    end = span.start
                elif span.end < len(window) - _UNSURE_EDGE:
                    end = span.end
                else:
                    self.long_tokens_cut += 1
        return start + len(window[:end].encode())


@compiled()
def _has_long_run(text: NDArray[np.uint8], most: int) -> bool:
    """Of more than so many bytes that are not ASCII. Looking from a run's far end skips most of the text."""
    start = 0
    while start + most < len(text):
        at = start + most
        while at >= start and text[at] >= 128:
            at -= 1
        if at < start:
            return True
        start = at + 1
    return False
