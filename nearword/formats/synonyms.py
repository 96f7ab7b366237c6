"""Synonym rules in Solr's format, which OpenSearch and Elasticsearch also read, and as a table to review."""

import csv
import io
from collections.abc import Container, Iterable
from itertools import groupby

import regex

from nearword.search.synonyms import Pair

_SYNTAX = regex.compile(r"[\\,=#]")
_PIECE = regex.compile(r"[\p{L}\p{M}\p{Nd}]+(?:['’.][\p{L}\p{M}\p{Nd}]+)*")
_FORMULA = regex.compile(r"^(?=[-=+@\t\r'])")


class Analyser:
    """What an engine keeps of a term. If it drops a word from one rule, it refuses them all."""

    def __init__(self, stop_words: Iterable[str]) -> None:
        self._stopped = {word.lower() for word in stop_words}

    def keeps_whole(self, term: str) -> bool:
        pieces = _PIECE.findall(term.lower())
        return bool(pieces) and term.isprintable() and self._stopped.isdisjoint([*pieces, term.lower()])

    def kept(self, term: str) -> str:
        """The term without its stop words."""
        if self.keeps_whole(term):
            return term
        return " ".join(piece for piece in _PIECE.findall(term) if piece.lower() not in self._stopped)


def write_rules(pairs: Iterable[Pair], analyser: Analyser) -> str:
    """Each rule keeps its own word, and leads one way only: `a => a, b`."""
    lines = []
    for written, group in groupby(pairs, lambda pair: pair.word):
        word = analyser.kept(written)
        if " " in written and " " not in word:
            continue  # a rule for `vitamin a` would fire on every vitamin
        terms = dict.fromkeys(filter(None, [word, *(analyser.kept(pair.synonym) for pair in group)]))
        if word and len(terms) > 1:
            lines.append(f"{_escaped(word)} => {', '.join(map(_escaped, terms))}\n")
    return "".join(lines)


def write_review(pairs: Iterable[Pair], earlier: Container[tuple[str, str]] | None) -> str:
    """CSV. `earlier` holds the pairs of the version before, if there is one."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*Pair._fields, "new"])
    for pair in pairs:
        is_new = "" if earlier is None else str(pair[:2] not in earlier).lower()
        # A spreadsheet would run a cell that begins as a formula does.
        writer.writerow([*(_FORMULA.sub("'", term) for term in pair[:2]), *pair[2:], is_new])
    return text.getvalue()


def _escaped(word: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", word)
