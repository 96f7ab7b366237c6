"""Synonym rules in Solr's format, which OpenSearch and Elasticsearch also read."""

from collections.abc import Callable, Iterable

import regex

from nearword.search.synonyms import Rules

# What the engines' `stop` filter removes unless it is given a list.
ENGLISH_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)
_SYNTAX = regex.compile(r"[\\,=#]")
_PIECE = regex.compile(r"[\p{L}\p{Nd}]+")


def loadable(stop_words: Iterable[str]) -> Callable[[str], bool]:
    """A test for words that an analyser keeps whole. One that it drops makes an engine refuse every rule."""
    stopped = {word.lower() for word in stop_words}

    def is_loadable(word: str) -> bool:
        pieces = _PIECE.findall(word.lower())
        return bool(pieces) and word.isprintable() and stopped.isdisjoint([*pieces, word.lower()])

    return is_loadable


def write_rules(rules: Rules) -> str:
    """Each rule keeps its own word, and leads one way only: `a => a, b`."""
    return "".join(
        f"{_escaped(word)} => {', '.join(map(_escaped, dict.fromkeys([word, *others])))}\n"
        for word, others in rules.items()
    )


def _escaped(word: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", word)
