"""Finds what must never be learnt or shown: e-mail addresses, card and phone numbers, and keys.

A number counts only if its shape or the words before it say what it is, so that part numbers, EANs, ISBNs,
sizes and years stay. `corpus/encoding/redaction.py` must pass on all the text in which these can match.
"""

import re
from collections.abc import Callable

_LETTERS = "a-z0-9\u00c0-\u052f"  # not scripts that are written without spaces
_EMAIL = rf"(?<![{_LETTERS}._%+'-]) [{_LETTERS}._%+'-]++ @ (?:[{_LETTERS}-]++\.)+ [a-z\u0430-\u044f]{{2,}}+"
_FILE_AT_SCALE = re.compile(r"@\dx\.").search  # icon@2x.png

_CARD = r"""
    [2-6] (?<!\d\d) (?<!\d\..)
    (?: \d{13,18} | \d{3} ([ .-]) (?: \d{4} \1 \d{4} \1 \d{4} (?: \1 \d{3} )? | \d{6} \1 \d{4,5} ) ) (?!\d)
"""
_ISSUED = re.compile(r"(?:2[2-7]|35|[456]\d)\d{14,17}|3[47]\d{13}|3[068]\d{12}").fullmatch
_PLAINLY_A_CARD = re.compile(r"[3-6]\d{3}(?:-\d{4}){3}").fullmatch  # even with a slip in it

_PHONE = r"""
    (?= [+(\d] ) (?<! [a-z\d] ) (?<! [a-z\d][.-] )
    (?: \+ [1-9] (?: [ .()-]{0,2} \d ){8,14}                                     # +44 20 7946 0958
      | (?: [178] [ -]? )? \( \d{2,5} \) [ -]? \d{3,5} [ .-]? \d\d [ .-]? \d{1,2}  # (555) 123-4567
      | (?: 1 [ .-] )? [2-9]\d\d ([.-]) \d{3} \1 \d{4}                           # 555-123-4567
      | (?: 1 \ )? [2-9]\d\d \  \d{3} [ -] \d{4} (?<!00)                         # but not 600 800 1000
      | 0 [1-9] \d{0,2} ([ .-]) \d{3,4} \2 \d{4}                                 # 020 7946 0958
      | 0 [1-9] \d{3} \  \d{3} \ ? \d{3}                                         # 07700 900123
      | 0 [1-9] ([ .-]) \d\d (?: \3 \d\d ){3}                                    # 06 12 34 56 78
      | (?: [78] [ -] )? [3-9]\d\d [ -] \d{3} [ -] \d\d [ -] \d\d                # 8 916 123-45-67
    ) (?! [a-z\d] | [.-]\d )
"""
_CALLED_A_PHONE = r"""
    \b (?: (?:tele)?phone | tel | mobile | fax | whatsapp | call (?:\ (?:me|us))? | тел (?:ефон)? | 전화 )
    (?: \ (?:number|no|at|on|is) ){0,2} [ .:\#=]{1,3} (?! \d{12} )             # not a phone's own barcode
    (?P<secret> [+(]? \d (?: [ .()-]{0,2} \d ){8,14} ) (?!\d)
"""

_KEY_CHARACTERS = r"(?<![a-z0-9]) [a-z0-9]{20,}"
_KEY_WITH_SIGNS = r"(?<![a-z0-9+/_-]) [a-z0-9+/_-]{20,}"
_KNOWN_KEY = re.compile(
    r"""(?<![a-z0-9]) (?: a[ks]ia [a-z2-7]{16} (?![a-z]) | aiza [\w-]{35}
      | (?: [sr]k_(?:live|test)_ | xox[abprs]- | glpat- | gh[pousr]_ ) [\w-]{16}
      | [0-9a-f]{8} (?: -[0-9a-f]{4} ){3} -[0-9a-f]{12} )""",
    re.VERBOSE,
).search
_RUNS = re.compile("[a-z]+|[A-Z]+|[0-9]+").findall
_COMMON_LETTERS = frozenset("acdehilmnorstu")


def looks_secret(word: str) -> bool:
    """Whether one word of a vocabulary is, or holds, a secret.

    The `john.smith` that a tokeniser leaves of an address cannot be told from `node.js`, and is not found.
    """
    is_plain = len(word) < 20 and (word.isalpha() or (len(word) < 9 and "@" not in word))
    return not is_plain and replace_secrets(word, "")[1] > 0


def without_secrets(text: str) -> str:
    """For messages and other small texts."""
    return replace_secrets(text, "[secret]")[0]


def replace_secrets(text: str, mark: str) -> tuple[str, int]:
    """The text with `mark` in place of each secret, and how many there were. No secret spans lines."""
    count = 0
    for pattern, is_secret in _KINDS:
        kept, at, match = [], 0, pattern.search(text)
        while match:
            start, end = match.span(pattern.groupindex.get("secret", 0))
            if is_secret(text[start:end]):
                kept.append(text[at:start])
                at = end
            match = pattern.search(text, max(at, start + 1))  # a card may begin inside a number that is none
        text, count = mark.join([*kept, text[at:]]), count + len(kept)
    return text, count


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    if _PLAINLY_A_CARD(number) or (number.count(" ") == 4 and _is_card(number[:-4])):  # and its CVC
        return True
    if not _ISSUED(digits) or len(number) == 14:  # fourteen bare digits are a GTIN
        return False
    doubled = (int(digit) << at % 2 for at, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0


def _is_key(text: str) -> bool:
    """Words, names and part numbers change case less often, or come in short parts, or use common letters."""
    if _KNOWN_KEY(text.lower()):
        return True
    runs = _RUNS(text)
    plain = "".join(runs)
    if len(set(plain)) < 10 or plain.isdigit():
        return False
    odd = sum(letter in _COMMON_LETTERS for letter in plain.lower()) < 0.62 * len(plain)
    changes = (len(runs) - (signs := len(text) - len(plain))) / len(plain)
    if plain not in (plain.lower(), plain.upper()):
        return changes >= 0.5 or (odd and changes >= 0.35)
    return len(plain) >= max(24, 7 * (signs + 1)) and "/" not in text and (odd or changes >= 0.25)


_KINDS: list[tuple[re.Pattern[str], Callable[[str], object]]] = [
    (re.compile(pattern, re.VERBOSE | re.IGNORECASE), is_secret)
    for pattern, is_secret in (
        (_EMAIL, lambda address: not _FILE_AT_SCALE(address)),
        (_KEY_WITH_SIGNS, _is_key),
        (_KEY_CHARACTERS, _is_key),
        (_CARD, _is_card),
        (_PHONE, bool),
        (_CALLED_A_PHONE, bool),
    )
]
