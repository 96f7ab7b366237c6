"""Tells the fields that hold prose from ids, addresses, dates and labels, by their first values."""

import re
from statistics import fmean
from typing import Any

from nearword.corpus.reading.markup import without_markup
from nearword.corpus.reading.records import squeezed, strings_in

# A gap between words, or a pair of characters in a script that has no gaps.
_GAP = re.compile(r"[^\W\d]\W{0,2}\s[^\W\d]|[\u0e00-\u0eff\u3041-\u9fff]{2}")
_LINK = re.compile(r"(?<!\S)(?=\S*?(://|\w@\w|\.(jpe?g|png|gif|webp)\b))\S+", re.IGNORECASE)
_LETTER, _DIGIT = re.compile(r"[^\W\d]"), re.compile(r"[\d\ufffd]")
_TEXT_NAME = re.compile(r"(title|description|summary|body|text|content)(html)?$|^(source|product|item)?name$")
_PERSONAL_NAME = re.compile(
    r"author|user|customer|reviewer|creator|owner|recipient|sender|buyer|address|street"
    r"|(first|middle|last|full|given|family|sur|nick)name"
    r"|(shipping|billing|delivery|(ship|bill)to|contact|client|person|employee|patient|guest|passenger|member"
    r"|holder|payer|payee|receiver|consignee|assignee)s?(name|city|company|$)"
)
_ADDRESS = re.compile(r"(addr|address|addresses|street)(lines?|text|full)?\d*$|(ship|bill|deliver)to$")
_WRITING = re.compile(r"(review|comment|feedback|message|note|instruction)s?$")  # by a person, not about one
_SHORT, _LONGEST_ADDRESS = 4, 20  # gaps; a longer `address` is a speech
_MOST_JUDGED = 200


def sample_text(value: Any) -> str:
    """The start of a value's text. Binary values may be pictures."""
    if isinstance(value, list):
        return " ".join(map(sample_text, value[:200]))[:4000]
    text = value[:4000].decode(errors="replace") if isinstance(value, bytes) else "".join(strings_in(value))
    return text[:4000]


def gaps(texts: list[str]) -> list[int]:
    """For each different text that is mostly words, about how many follow its first."""
    bare = (_LINK.sub(" ", without_markup(text)[:500]) for text in list(dict.fromkeys(texts))[:_MOST_JUDGED])
    return [
        len(_GAP.findall(text)) for text in bare if len(_LETTER.findall(text)) > len(_DIGIT.findall(text))
    ]


def is_prose(path: str, texts: list[str]) -> bool:
    counts, different = gaps(texts), len(set(texts))
    if not counts:
        return False
    if _ADDRESS.search(squeezed(path)):
        return fmean(counts) > _LONGEST_ADDRESS
    if _TEXT_NAME.search(squeezed(path)):
        return True
    if 5 * sum(map(bool, counts)) < min(different, _MOST_JUDGED):
        return False
    is_label = 2 * different <= len(texts) or is_personal(path)  # such as `in stock`
    return not is_label or fmean(counts) >= _SHORT


def is_personal(path: str) -> bool:
    """Whether the field's name says that it holds who someone is, or where they live."""
    name = squeezed(path)
    return bool(_PERSONAL_NAME.search(name) or _ADDRESS.search(name)) and not _WRITING.search(name)
