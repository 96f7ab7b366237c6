"""Takes secrets out of a corpus before it is tokenised, since the tokeniser would cut them into words."""

import numpy as np
from numpy.typing import NDArray

from nearword.jit import compiled
from nearword.text.secrets import replace_secrets
from nearword.text.tokenizer import Tokenizer

_DIGITS = 9  # the fewest in a secret number
_GAP = 4  # the most bytes from one of them to the next
_KEY_LENGTH = 20
_LEAD = 32  # bytes before a number, for words such as "phone number is"
_IN_KEYS = np.array([chr(byte).isalnum() or chr(byte) in "+/_-" for byte in range(128)] + [False] * 128)


class Redactor:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._normalized = Tokenizer(tokenizer.kind, False, tokenizer.revision).normalized
        self._is_on = tokenizer.kind == "words"
        self.count = 0

    def cleaned(self, block: bytes) -> bytes:
        """With a space for each secret. Only the few stretches that could hold one meet the slow patterns."""
        spans = _suspects(np.frombuffer(block, np.uint8)).tolist() if self._is_on else []
        suspects = b"\n".join(block[start:end] for start, end in spans)
        text, count = replace_secrets(self._normalized(suspects.decode()), " ")
        if not count:
            return block
        self.count += count
        parts, at = [], 0
        for (start, end), clean in zip(spans, text.encode().split(b"\n"), strict=True):
            parts += [block[at:start], clean]
            at = end
        return b"".join([*parts, block[at:]])


@compiled()
def _suspects(text: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Whole words within a line, around each `@`, long number and long run of a key's characters."""
    spans, count = np.empty((len(text) // 2 + 1, 2), np.int32), 0
    run = digits = first_digit = last_digit = covered = 0
    for at in range(len(text)):
        byte = text[at]
        run = (run + 1) * _IN_KEYS[byte]
        if byte == 0xEF and at + 2 < len(text) and text[at + 1] == 0xBC:  # a full-width form
            byte = text[at + 2] - np.uint8(0x60)
        if 48 <= byte <= 57:
            if not digits or at - last_digit > _GAP + 3 * (text[at] == 0xEF):
                digits, first_digit = 0, at
            digits, last_digit = digits + 1, at
            if digits < _DIGITS and run < _KEY_LENGTH:
                continue
            start = first_digit - _LEAD
        elif byte == 64 or run >= _KEY_LENGTH:
            start = at
        else:
            continue
        if at < covered:
            continue
        begin, end = at, at
        while begin > covered and text[begin - 1] != 10 and (begin > start or text[begin - 1] > 32):
            begin -= 1
        while end < len(text) and text[end] > 32:
            end += 1
        if count and begin == covered:
            count -= 1
            begin = spans[count, 0]
        spans[count] = begin, end
        count, covered = count + 1, end
    return spans[:count]
