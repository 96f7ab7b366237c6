"""Streams the records of an XML file: the elements that repeat and hold most of its text."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple
from xml.parsers import expat

from nearword.corpus.reading.markup import INLINE_TAGS
from nearword.corpus.reading.records import OWN, RecordTooLarge, Unreadable

_FIRST_TAG = re.compile(r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^<>]*+>)\s*+)*+<([\w:.-]+)", re.DOTALL)
_PARTS_OF_A_PAGE = re.compile(r"p|para|div\d?|sec|section|sect\d|chapter|ul|ol|table|body")
_FORMATTING = re.compile(r"p|para|br|div|ul|ol|li|h\d|b|i|u|em|strong|span|font")
_NO_RECORDS = "If it is not made of records, say format=html to take all of its text as a page"


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    content: list[Any]  # texts and elements

    @property
    def children(self) -> list["_Element"]:
        return [part for part in self.content if not isinstance(part, str)]

    @property
    def has_own_text(self) -> bool:
        return any(isinstance(part, str) and part.strip() for part in self.content)


class _Parser:
    """Hands each element at `depth` or above over as it ends. It never fetches an external entity."""

    def __init__(self, depth: int, longest: int) -> None:
        self.open, self.ended = [_Element("", {}, [])], list[tuple[int, _Element]]()
        self._depth, self._longest, self._size, self._line = depth, longest, 0, 1
        self._unparsed = 0  # as a tag or a comment is until it ends
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.UseForeignDTD(True)  # so that HTML's entities, such as &nbsp;, are no error
        parser.SkippedEntityHandler = lambda name, _: self._add(html.unescape(f"&{name};"))
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._add

    def feed(self, block: str | bytes, last: bool = False) -> None:
        self._grow(0)
        self._unparsed += len(block)
        try:
            self._expat.Parse(block, last)
        except expat.ExpatError as error:
            cause = f"has broken XML on line {error.lineno:,}: {expat.ErrorString(error.code)}"
            raise Unreadable(f"{cause}. {_NO_RECORDS}") from error
        except (ValueError, LookupError) as error:
            raise Unreadable(f"declares an encoding that must be named with `encoding`: {error}") from error

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = _Element(tag, attributes, [])
        if len(self.open) > self._depth:
            self.open[-1].content.append(element)
        else:
            self._size, self._line = 0, self._expat.CurrentLineNumber
        self.open.append(element)
        self._unparsed = 0
        self._grow(len(tag) + sum(map(len, attributes.values())))

    def _add(self, text: str) -> None:
        self._unparsed = 0
        if len(self.open) > self._depth or not text.isspace():
            self.open[-1].content.append(text)
            self._grow(len(text))

    def _grow(self, size: int) -> None:
        self._size += size
        if max(self._size, self._unparsed) > self._longest:
            raise RecordTooLarge(self._line)

    def _end(self, _: str) -> None:
        element = self.open.pop()
        if len(self.open) <= self._depth:
            self.ended.append((len(self.open), element))


def first_tag(head: str) -> str | None:
    return found[1].lower() if (found := _FIRST_TAG.match(head)) else None


def looks_like_records(head: str) -> bool:
    """For a file with neither a declaration nor a name. It could be lines of HTML, or hold a stray tag."""
    if (tag := first_tag(head)) is None or _PARTS_OF_A_PAGE.fullmatch(tag) or tag in INLINE_TAGS:
        return False
    with suppress(Unreadable):
        top = _tree(head).children
        return len(top) == 1 or not any(element.has_own_text for element in top)
    return False


def is_a_page(head: str) -> bool:
    """As an article or a book is, whose repeated elements are paragraphs and sections."""
    return bool(_PARTS_OF_A_PAGE.fullmatch(_record_path(head)[-1]))


def xml_records(
    blocks: Iterable[str] | Iterable[bytes], head: str, longest: int, skipped: Counter[str]
) -> Iterator[list[Any]]:
    """Each block's records. Beside the main kind, any other element that repeats at their depth is one."""
    path = _record_path(head)
    parser, kinds, seen_once = _Parser(len(path), longest), {path[-1]}, dict[str, _Element]()
    inside = outside = 0
    for block in chain(_with_one_root(blocks, head), [""]):
        parser.feed(block, last=not block)
        records = []
        for depth, element in parser.ended:
            if depth < len(path):
                outside += sum(map(len, element.content))
                skipped.update(["outside_records"] * element.has_own_text)
            elif element.tag in kinds:
                records.append(element)
            elif element.tag in seen_once:
                kinds.add(element.tag)
                records += [seen_once.pop(element.tag), element]
            else:
                seen_once[element.tag] = element
        parser.ended.clear()
        inside += sum(map(_size, records))
        yield list(map(_value, records))
    skipped.update("outside_records" for element in seen_once.values() if _text(element).strip())
    if outside + sum(map(_size, seen_once.values())) > max(inside, 10_000):
        raise Unreadable(f"has most of its text outside its <{path[-1]}> elements. {_NO_RECORDS}")


def _with_one_root(blocks: Iterable[Any], head: str) -> Iterable[Any]:
    """Some files are rows with nothing around them."""
    if head.lstrip().startswith(("<?", "<!")):
        blocks = iter(blocks)
        return chain([next(blocks, "").lstrip()], blocks)
    return chain(["<_>"], blocks, ["</_>"])


def _tree(head: str) -> _Element:
    parser = _Parser(0, 100 * len(head) + 10)
    for block in _with_one_root([head], head):
        if block != "</_>":
            parser.feed(block)
    top = parser.open[0]
    return top.children[0] if [child.tag for child in top.children] == ["_"] else top


def _record_path(head: str) -> list[str]:
    """Goes down from the root, by the kind of element that holds the most, to the one that is a record."""
    path, elements = [] if head.lstrip().startswith(("<?", "<!")) else ["_"], [_tree(head)]
    while True:
        kinds: dict[str, list[_Element]] = {}
        for child in (child for element in elements for child in element.children):
            kinds.setdefault(child.tag, []).append(child)
        inner = max(kinds.values(), key=lambda kind: sum(map(_size, kind)), default=[])
        if not inner:
            return path or [""]
        are_values = not any(e.children or not e.has_own_text for e in inner) or any(map(_is_mixed, inner))
        if len(elements) > 1:  # records, unless they only sort records into sections
            goes_on = len(kinds) == 1 and len(inner) > 2 * len(elements) and not are_values
        else:
            goes_on = not elements[0].has_own_text and (len(inner) > 1 or not are_values)
        if not goes_on and elements[0].tag not in ("", "_"):
            return path
        path, elements = [*path, inner[0].tag], inner


def _is_mixed(element: _Element) -> bool:
    return bool(element.children) and element.has_own_text


def _size(element: _Element) -> int:
    inner = sum(len(part.strip()) if isinstance(part, str) else _size(part) for part in element.content)
    return 1 + inner + sum(map(len, element.attributes.values()))


def _value(element: _Element) -> Any:
    """An element as JSON would hold it: its text, or an object of its attributes and children."""
    children = element.children
    value: dict[str, Any] = {
        name: text for name, text in element.attributes.items() if not name.startswith(("xmlns", "xsi:"))
    }
    if element.has_own_text or (children and all(_FORMATTING.fullmatch(child.tag) for child in children)):
        return {OWN: _text(element)} | value if value else _text(element)
    inner: dict[str, list[Any]] = {}
    for child in children:
        # Solr and MySQL write <field name="title">.
        name = child.attributes.pop("name", child.tag) if child.tag == "field" else child.tag
        inner.setdefault(name, []).append(_value(child))
    return value | {name: each if len(each) > 1 else each[0] for name, each in inner.items()} or None


def _text(element: _Element) -> str:
    text = "".join(part if isinstance(part, str) else _text(part) for part in element.content)
    return text if element.tag in INLINE_TAGS else f" {text} "
