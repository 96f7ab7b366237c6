"""Gives a stream of text in blocks of even size that end between tokens."""

import re
from collections.abc import Iterable, Iterator

from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer

_BLOCK_BYTES = 1 << 19
_UNSURE_EDGE = 8  # characters at a window's ends, where a token may only seem to end
# Not inside or just before a number with spaces in it, which may be a secret.
_TO_LAST_GAP = re.compile(rb".*(?:\n|[ \t](?=[^ \t\d(+\xef]))", re.DOTALL).match
_TO_LAST_SPACE = re.compile(rb".*[ \t]", re.DOTALL).match


class BlockSplitter:
    def __init__(self, tokenizer: Tokenizer, limits: Limits) -> None:
        self._tokenizer, self._window = tokenizer, 8 * limits.token_bytes
        self.long_tokens_cut = 0

    def blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        pending = bytearray()
        for block in blocks:
            pending += block
            while len(pending) > _BLOCK_BYTES:
                words = _TO_LAST_GAP(pending, 0, _BLOCK_BYTES) or _TO_LAST_SPACE(pending, 0, _BLOCK_BYTES)
                end = words.end() if words else self._end_without_space(pending)
                yield bytes(pending[:end])
                del pending[:end]
        yield bytes(pending) + b"\n"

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
