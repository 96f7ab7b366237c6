"""Takes HTML out of text that may or may not be HTML.

An HTML parser would read `List<String>` or `a<b` as tags and drop the words, or all that follows them.
So outside a whole page, only what can be nothing but a tag is removed.
"""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5

_LONGEST = 1 << 20  # characters of one tag, script or comment in a stream
_INLINE = "a abbr b bdi big cite code del em font i ins kbd mark s small span strike strong sub sup tt u wbr"
_BLOCK = (
    "address article aside audio blockquote body br button caption center col colgroup dd details div dl dt "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img label li main math nav "
    "noscript nowiki ol option p picture pre q ref script section select style summary svg table tbody td "
    "template textarea tfoot th thead time title tr ul video"
)
_FLAGS = (
    "allowfullscreen async autofocus autoplay checked compact controls crossorigin default defer disabled "
    "download hidden inert ismap itemscope loop multiple muted noshade novalidate nowrap open playsinline "
    "readonly required reversed selected"
)
INLINE_TAGS = frozenset(_INLINE.split())
_NAME = r"[a-z][\w:.-]{0,60}+"
_VALUE = r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+)"""
_ATTRIBUTES = rf"(?:\s*+[\w:@.-]++(?:{_VALUE})?){{0,60}}+\s*+/?>"
# Attributes that are not words of a sentence: `name=x`, `data-x`, `required`.
_NO_WORDS = rf"""(?:\s*+(?:
    [\w:@.-]++{_VALUE} | \w++(?:[:-]\w++)++ | (?:{"|".join(_FLAGS.split())})\b
)){{0,60}}+"""
# Other words may stand among them only if a value comes first or is quoted, and then only a few.
_SURELY_A_TAG = rf"""(?=
    /{_NAME}\s*+> | {_NAME}\s*+/> | [a-z]++:[a-z]++>
    | {_NAME} (?=\s[^<>=]{{0,200}}+=) {_NO_WORDS}\s*+/?>
    | {_NAME} (?=\s++[\w:@.-]++= | \s[^<>]{{0,200}}?=\s*+["'])
        {_NO_WORDS}(?:\s*+[\w:@.-]++{_NO_WORDS}){{1,3}}+\s*+/?>
    | (?:{"|".join(f"{_INLINE} {_BLOCK}".split())}) (?=[\s>]) {_NO_WORDS}\s*+>
)"""
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w{2,31}));")


def _markup(tag_guard: str, spans_lines: str) -> re.Pattern[str]:
    def until(opening: str, closing: str) -> str:
        step = rf"(?!{opening}|{closing})"
        return rf"(?:{spans_lines}(?:{step}[\s\S])*+|(?:{step}.)*+){closing}"

    return re.compile(
        rf"""<(?:
            !--{until("<!--", "-->")}
            | script\b{_ATTRIBUTES}{until("<script", "</script>")}
            | style\b{_ATTRIBUTES}{until("<style", "</style>")}
            | !doctype[^<>]*+> | \?xml[^<>]*+> | !\[CDATA\[
            | {tag_guard}/?(?P<tag>{_NAME}){_ATTRIBUTES}
        )""",
        re.IGNORECASE | re.VERBOSE,
    )


def _plain_tags(names: set[str]) -> re.Pattern[str]:
    """Most tags are written so, and these go several times as fast as the rest."""
    initials = sorted({name[0] for name in names})
    endings = ("|".join(sorted(name[1:] for name in names if name[0] == first)) for first in initials)
    choice = "|".join(f"{first}(?:{rest})" for first, rest in zip(initials, endings, strict=True))
    return re.compile(rf'</?+(?:{choice})(?: [a-z-]++="[^"<>\n]*+")*+(?: ?/)?>')


_PLAIN_INLINE, _PLAIN_BLOCK = (
    _plain_tags(set(INLINE_TAGS)),
    _plain_tags({*_BLOCK.split()} - {"script", "style"}),
)
IN_PAGE = _markup("", "")
IN_RECORD = _markup(_SURELY_A_TAG, "")
# Prose that mentions <style> must not swallow the documents up to the next mention of </style>.
IN_LINES = _markup(_SURELY_A_TAG, r"(?=[ \t]*+\n)")


def without_markup(text: str, markup: re.Pattern[str] = IN_RECORD) -> str:
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    # Feeds and shop exports escape their HTML, so decoding may bring more of it to light.
    for tags in (markup, IN_LINES):
        if "<" in text:
            text = _PLAIN_INLINE.sub("", _PLAIN_BLOCK.sub(" ", text))
            text = tags.sub(_gap, text)
        if "&" not in text:
            break
        text = _ENTITY.sub(_character, text)
    return text


def each_without_markup(texts: list[str]) -> list[str]:
    if not any(map("".join(texts).__contains__, "<&\x1b")):
        return texts
    return [without_markup(text) if "<" in text or "&" in text or "\x1b" in text else text for text in texts]


def stream_without_markup(blocks: Iterable[str], markup: re.Pattern[str]) -> Iterator[str]:
    pending = ""
    for block in blocks:
        pending += block
        if len(pending) >= 3 * _LONGEST:
            cut = len(pending) - _LONGEST
            if (code := max(pending.rfind(start, cut - 40, cut) for start in "&\x1b")) >= 0:
                cut = code
            for found in markup.finditer(pending) if "<" in pending else ():
                if found.end() > cut:
                    cut = found.end() if found.start() < cut else cut
                    break
            yield without_markup(pending[:cut], markup)
            pending = pending[cut:]
    yield without_markup(pending, markup)


def _gap(found: re.Match[str]) -> str:
    return "" if (found["tag"] or "").lower() in INLINE_TAGS else " "


def _character(entity: re.Match[str]) -> str:
    if entity[1] and f"{entity[1]};" not in html5:
        return entity[0]
    return html.unescape(entity[0]).replace("\n", " ")
