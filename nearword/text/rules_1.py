"""The rules of the `words` tokeniser, revision 1.

Stored models depend on every detail here. Other rules go in a new module, as a new revision.
"""

import re
import unicodedata

import regex

# Signs that NFKC would turn into letters or marks and glue to their neighbours, and the zero-width space.
_BEFORE_NFKC = {"™": " ", "℠": " ", "№": " ", "\u200b": " ", "´": "'"}
_AFTER_NFKC = {"ё": "е", "Ё": "Е", "i\u0307": "i", "’": "'", "‘": "'", "ʼ": "'", "\u2010": "-"}
# Soft hyphens, joiners, direction marks, variation selectors and byte-order marks.
_INVISIBLE = re.compile("[\xad\u034f\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u31f0-\u31ff\u3400-\u4dbf"
    "\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+)"
)
WORD_OR_NEWLINE = regex.compile(
    r"""
    [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?:
        (?: ['_-]                                   # don't, wi-fi
          | [.,\u2044] (?<=\d.) (?=\d)              # 3.5mm, 1,000
          | [.&] (?<=[A-Za-z].) (?=[A-Za-z])        # node.js, at&t
        ) [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    )*+
    (?: (?: \+\+ (?<=[A-Za-z]..) | \# (?<=\b[A-Za-z].) ) (?![A-Za-z]) )?    # c++, c#
    | \n
    """,
    regex.VERBOSE,
)


def normalized(text: str, lowercase: bool) -> str:
    if text.isascii():  # no other rule applies
        return text.lower() if lowercase else text
    text = unicodedata.normalize("NFKC", _replaced(_INVISIBLE.sub("", text), _BEFORE_NFKC))
    if lowercase:
        text = unicodedata.normalize("NFKC", text.casefold())
    return _replaced(text, _AFTER_NFKC)


def spaced(normal: str) -> str:
    """The words of normalised text, with spaces between them and its line ends kept."""
    return " ".join(WORD_OR_NEWLINE.findall(segmented(normal)))


def segmented(normal: str) -> str:
    """With spaces between the words of scripts that are written without them."""
    parts = _UNSPACED.split(normal)
    if runs := parts[1::2]:
        from icu4py.breakers import WordBreaker  # loaded only by text that needs it

        # ICU begins afresh after a line end, and one call costs far less than many.
        parts[1::2] = " ".join(["", *WordBreaker("\n".join(runs), ""), ""]).split("\n")
    return "".join(parts)


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():  # many times faster than str.translate
        text = text.replace(old, new)
    return text
