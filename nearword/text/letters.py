"""Words as the keys that type them, and what is known about each key."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Letters = NDArray[np.uint16]

# Row by row, the same keys in each layout.
_LATIN = ("qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,.")
_RUSSIAN = ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")
_KOREAN = ("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ", "ㅁㄴㅇㄹㅎㅗㅓㅏㅣ", "ㅋㅌㅊㅍㅠㅜㅡ")
_RUSSIAN_SHIFTED = dict(zip('{}:"<>`~', "хъжэбюее", strict=True))
_KOREAN_SHIFTED = dict(zip("QWERTOP", "ㅃㅉㄸㄲㅆㅒㅖ", strict=True))

_VOWELS = "aeiouyаеиоуыэюяαεηιουωㅏㅐㅑㅒㅓㅔㅕㅖㅗㅛㅜㅠㅡㅣ"
_SOUND_ALIKE = (
    "ckq csz dt bp fv gj mn iy ae ei бп вф гк дт жш зс шщ ъь ао еи ㄱㄲㅋ ㄷㄸㅌ ㅂㅃㅍ ㅅㅆ ㅈㅉㅊ ㅐㅔ ㅒㅖ"
)
_TWO_KEYS = {"ㅘ": "ㅗㅏ", "ㅙ": "ㅗㅐ", "ㅚ": "ㅗㅣ", "ㅝ": "ㅜㅓ", "ㅞ": "ㅜㅔ", "ㅟ": "ㅜㅣ", "ㅢ": "ㅡㅣ"}
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}


def fold(text: str) -> str:
    """Without case or accents, and with Hangul as its keystrokes. Stored models depend on this."""
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def encode(folded: str) -> Letters:
    return np.frombuffer(bytearray(folded.encode("utf-16-le", "surrogatepass")), np.uint16)


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


class Spellings(NamedTuple):
    """Folded words, end to end, each closed by a zero."""

    letters: Letters
    ends: NDArray[np.int64]  # where the zeros are

    @classmethod
    def of(cls, words: Sequence[str]) -> "Spellings":
        letters = encode(fold("".join([word.replace("\0", "") + "\0" for word in words])))
        return cls(letters, np.flatnonzero(letters == 0))


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold()
        folded = "".join(
            _STROKED.get(part) or _jamo(part) for part in parts if not "\u0300" <= part <= "\u036f"
        )
        if code < 1 << 16:  # which bounds the table
            self[code] = folded
        return folded


_FOLDED = _Folded()


def _jamo(letter: str) -> str:
    """A consonant is the same key at either end of a syllable, and a cluster is two keys."""
    if not ("ᄀ" <= letter <= "ᄒ" or "ᅡ" <= letter <= "ᅵ" or "ᆨ" <= letter <= "ᇂ"):
        return letter
    names = unicodedata.name(letter).split()[-1].split("-")
    keys = "".join(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names)
    return _TWO_KEYS.get(keys, keys)


def _layouts() -> Iterator[dict[str, str]]:
    for rows, shifted in ((_RUSSIAN, _RUSSIAN_SHIFTED), (_KOREAN, _KOREAN_SHIFTED)):
        keys = {
            key: letter
            for latin, row in zip(_LATIN, rows, strict=True)
            for key, letter in zip(latin, row, strict=False)
        }
        yield {key.upper(): letter for key, letter in keys.items()} | keys | shifted


_FROM_LATIN = [str.maketrans(layout) for layout in _layouts()]
_TO_LATIN = str.maketrans(
    {letter: key.lower() for layout in _layouts() for key, letter in layout.items() if key.isalpha()}
)


def retyped(query: str) -> list[str]:
    """What the same keystrokes give in the other keyboard layouts, folded."""
    if query.isascii():
        return [fold(query.translate(layout)) for layout in _FROM_LATIN]
    latin = fold(query.lower().translate(_TO_LATIN)).translate(_TO_LATIN)
    return [latin] if latin.isascii() and not any(map(str.isascii, query)) else []


VOWEL, SOUNDS, ROW, COLUMN = range(4)


def _traits() -> NDArray[np.int32]:
    """For each letter: whether it is a vowel, a bit for each sound that it may have, and its key."""
    traits = np.zeros((ord("ㅣ") + 2, 4), np.int32)  # the last row stands for all later letters
    traits[encode(_VOWELS), VOWEL] = 1
    for bit, alike in enumerate(_SOUND_ALIKE.split()):
        traits[encode(alike), SOUNDS] |= 1 << bit
    for layout, rows in enumerate((_LATIN, _RUSSIAN, _KOREAN)):
        for row, keys in enumerate(rows):
            traits[encode(keys), ROW] = 4 * layout + row + 2
            traits[encode(keys), COLUMN] = 2 * np.arange(len(keys)) + row  # in half keys; rows are staggered
    return traits


TRAITS = _traits()
