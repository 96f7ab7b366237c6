"""Gives a stream of text in blocks of even size that end between tokens."""

from collections.abc import Iterable, Iterator

from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer

_BLOCK_BYTES = 1 << 19
_UNSURE_EDGE = 8  # characters at a window's ends, where a token may only seem to end


class BlockSplitter:
    def __init__(self, tokenizer: Tokenizer, limits: Limits) -> None:
        self._tokenizer, self._window = tokenizer, 8 * limits.token_bytes
        self.long_tokens_cut = 0

    def blocks(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        pending = bytearray()
        for block in blocks:
            pending += block
            while len(pending) > _BLOCK_BYTES:
                end = 1 + max(pending.rfind(space, 0, _BLOCK_BYTES) for space in b" \n\t")
                end = end or self._end_without_space(pending)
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
