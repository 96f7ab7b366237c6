"""The articles of a MediaWiki dump, as plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import mwparserfromhell
from mwparserfromhell.definitions import is_visible
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Text, Wikilink

from nearword.corpus.reading.markup import INLINE_TAGS
from nearword.corpus.reading.records import batch_of, texts_of

_NOT_PROSE = {"ref", "references", "table", "syntaxhighlight", "source"}
# A picture, a category or the page in another language, in any language. `Dune: Part Two` is an article.
_NOT_AN_ARTICLE = re.compile(r"\s*([^:\s]+:(\S|.*\.\w{3,4}\s*$)|category\s*:)", re.IGNORECASE)
# Bold and italics are left to this, since one that is never closed would make the parser miss the rest.
_LEFT_OVER = re.compile(r"'{2,}|__[A-Z]+__|https?://\S+")


def articles(pages: list[Any], skipped: Counter[str]) -> list[dict[str, str]]:
    """Of each page that is no redirect, talk page or template: its id, title and latest text."""
    pages = [page for page in pages if isinstance(page, dict) and page.get("revision")]
    kept = [p for p in pages if "redirect" not in p and str(p.get("ns", 0)).strip() == "0"]
    skipped.update(["not_article"] * (len(pages) - len(kept)))
    revisions = [p["revision"][-1] if isinstance(p["revision"], list) else p["revision"] for p in kept]
    ids, titles = (texts_of(batch_of(kept).at(name)) for name in ("id", "title"))
    texts = texts_of(batch_of(revisions).at("text"), deep=False)
    return [
        {"id": id, "title": title, "text": _plain(text)}
        for id, title, text in zip(ids, titles, texts, strict=True)
    ]


def _plain(wikitext: str) -> str:
    return _LEFT_OVER.sub("", "".join(_shown(mwparserfromhell.parse(wikitext, skip_style_tags=True))))


def _shown(code: Any) -> Iterator[str]:
    """The library's own `strip_code` keeps footnotes, addresses and the options of pictures."""
    for node in code.nodes if code else ():
        if isinstance(node, Text):
            yield node.value
        elif isinstance(node, HTMLEntity):
            yield node.normalize()
        elif isinstance(node, Wikilink) and not _NOT_AN_ARTICLE.match(str(node.title)):
            yield from _shown(node.text or node.title)
        elif isinstance(node, Heading | ExternalLink):
            yield from (" ", *_shown(node.title), " ")
        elif isinstance(node, Tag) and is_visible(tag := str(node.tag).lower()) and tag not in _NOT_PROSE:
            gap = "" if tag in INLINE_TAGS else " "
            yield from (gap, *_shown(node.contents), gap)
        else:
            yield " "
