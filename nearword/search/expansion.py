"""Turns a search query into weighted terms for a search engine."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearword.choices import Match, Source
from nearword.model.parts import TermWeights
from nearword.search.correction.context import Context, fits
from nearword.search.correction.corrector import Correction, Corrector, Edge
from nearword.search.lists import Lists
from nearword.search.related import Link, Relations, unique
from nearword.search.resolve import Resolver
from nearword.search.sizes import SIGNS, Sizes
from nearword.search.words import Words
from nearword.text.letters import has_digit

RELATED = 3
MIN_SCORE = 0.6
_ALTERNATIVES, _LEAST_ALTERNATIVE = 3, 0.02
_COMPANY = 8  # of a query's words, against which another is judged
# Of a related word with a score of 1, beside the term's own 1.
_WEIGHTS: dict[Source, float] = {
    "accept": 1,
    "spelling": 1,
    "clicks": 1,
    "teacher": 1,
    "forms": 0.8,
    "corpus": 0.4,
}
_SIGN = re.compile("|".join(sorted(SIGNS, key=len, reverse=True))).match


@dataclass(frozen=True)
class Related:
    word: str
    weight: float  # a boost beside the term's own 1
    score: float  # the cosine, or how sure another source is
    source: Source


@dataclass(frozen=True)
class Term:
    text: str  # query[start:end]
    start: int
    end: int
    match: Match | None  # None if the model has no vector for it
    resolved: str | None
    confidence: float | None
    weight: float  # a boost for the whole term
    required: bool  # false for a word such as `the`, which a document need not hold
    related: list[Related]


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


class Expansion(list[Term]):
    """A query's terms, in order."""

    corrected: str  # the whole query as it was meant
    confidence: float
    alternatives: list[Alternative]
    drop: list[int]  # the required terms, in the order in which to give them up if nothing matches

    def as_dict(self) -> dict[str, object]:
        return {**vars(self), "terms": list(self)}


class _Read(NamedTuple):
    """A stretch of the query, and what it stands for."""

    start: int
    end: int
    typed: str  # as tokens
    meant: str
    ids: tuple[int, ...]
    confidence: float
    also: Iterable[str] = ()  # the corpus's other ways to write it


class Expander:
    def __init__(
        self,
        words: Words,
        context: Context,
        relations: Relations,
        sizes: Sizes,
        lists: Lists,
        resolver: Resolver,
        corrector: Corrector,
    ) -> None:
        self._words, self._stored, self._context, self._relations = words, words.stored, context, relations
        self._sizes, self._lists, self._resolver, self._corrector = sizes, lists, resolver, corrector
        table = words.stored.parts.get(TermWeights)
        self._weights = table and table.weights.data
        # A word that the model lacks weighs as its rarest do.
        self._unknown_weight = float(np.median(table.weights[: words.stored.held][-100:])) if table else 1

    def expand(self, query: str, k: int, min_score: float, min_confidence: float) -> Expansion:
        paths = self._corrector.paths(query)
        best = paths[0]
        if best.probability < min_confidence and best.text != query:
            typed = [path for path in paths if path.text == query]
            best = typed[0] if typed else self._corrector.as_typed(query)
        reads = list(self._as_the_corpus_writes(query, [self._read(edge, paths) for edge in best.edges]))
        ids = [at for read in reads for at in read.ids if at >= 0]
        found = Expansion(self._term(query, read, ids, k, min_score) for read in reads)
        found.corrected, found.confidence = best.text, round(best.probability, 4)
        found.alternatives = [
            Alternative(path.text, round(path.probability, 4))
            for path in paths
            if path is not best and path.probability >= _LEAST_ALTERNATIVE
        ][:_ALTERNATIVES]
        required = [at for at, term in enumerate(found) if term.required]
        if len(required) > 1:
            # A term that no document holds goes first, and then the one that is seldom found with the others.
            fit = self._fits([next((at for at in read.ids if at >= 0), -1) for read in reads], ids)
            required.sort(key=lambda at: (self._is_held(reads[at], found[at]), fit[at] + found[at].weight))
        found.drop = required[:-1]
        return found

    def _read(self, edge: Edge, paths: list[Correction]) -> _Read:
        span, text, ids = edge.span, edge.reading.text, edge.reading.ids
        if text is None:
            return _Read(span.start, span.end, span.token, span.token, ids, 1)
        confidence = sum(path.probability for path in paths if any(other is edge for other in path.edges))
        return _Read(span.start, span.end, span.token, self._lists.key(text), ids, round(confidence, 4))

    def _as_the_corpus_writes(self, query: str, reads: list[_Read]) -> Iterator[_Read]:
        """Sizes and codes. They were not misspelt, so `corrected` leaves them alone."""
        at, sizes, lists = 0, self._sizes, self._lists
        while at < len(reads):
            read, at = reads[at], at + 1
            asked, after = read.meant, reads[at] if at < len(reads) else None
            if read.typed in lists.protected or self._stored.is_of_items or (asked.isalpha() and not after):
                yield read if asked.isalpha() and read.ids[0] >= 0 else self._respelt(read, asked)
                continue
            if asked[-1].isdigit() and (sign := _SIGN(query, read.end)) and not _closes_a_quote(query, sign):
                if sizes.spellings(size := f"{asked} {SIGNS[sign[0]]}"):
                    read, asked = read._replace(end=sign.end()), size
            elif after and after.typed not in lists.protected and query[read.end : after.start] in (" ", "-"):
                both = f"{asked} {after.meant}"
                is_code = has_digit(both) and self._words.spellings(both) and not asked.isdigit()
                if (is_code or sizes.is_size(asked, after.meant) or "/" in after.meant) and sizes.spellings(
                    both
                ):
                    typed, confidence = f"{read.typed} {after.typed}", min(read.confidence, after.confidence)
                    read, asked, at = (
                        _Read(read.start, after.end, typed, both, read.ids + after.ids, confidence),
                        both,
                        at + 1,
                    )
            yield self._respelt(read, asked)

    def _respelt(self, read: _Read, asked: str) -> _Read:
        if read.typed in self._lists.protected or self._stored.is_of_items:
            return read
        spellings = self._lists.allowed(read.typed, self._sizes.spellings(asked))
        if not spellings or spellings == [read.meant]:
            return read
        is_kept = not has_digit(asked) and (read.meant in spellings or " " in read.meant)
        meant = read.meant if is_kept else spellings[0]
        ids = tuple(-1 if at is None else at for at in map(self._words.held, meant.split()))
        return read._replace(
            meant=meant, ids=read.ids if is_kept else ids, also=[each for each in spellings if each != meant]
        )

    def _term(self, query: str, read: _Read, company: list[int], k: int, min_score: float) -> Term:
        text, meant = query[read.start : read.end], read.meant
        match: Match | None = "corrected" if meant != read.typed else "exact"
        word = read.ids[0] if len(read.ids) == 1 and read.ids[0] >= 0 else self._words.known(meant)
        is_rare_code = has_digit(meant) and self._words.is_rare(meant)
        if match == "exact" and word is None and min(read.ids, default=-1) < 0 and not is_rare_code:
            match = "subword" if self._resolver.is_composable(meant) else None
        is_resolved = match in ("exact", "corrected")
        ids = read.ids if word is None else [word]
        rarest = max(ids, default=-1)
        return Term(
            text,
            read.start,
            read.end,
            match,
            meant if is_resolved else None,
            read.confidence if is_resolved else None,
            round(self._weights[rarest] if self._weights and rarest >= 0 else self._unknown_weight, 3),
            not self._stored.languages.is_grammar(meant) or len(company) < 2,
            self._related(read, word, company, min_score)[:k] if k else [],
        )

    def _related(self, read: _Read, word: int | None, company: list[int], min_score: float) -> list[Related]:
        accepted = self._lists.accepted
        found = [
            Related(other, 1.0, 1.0, "accept")
            for key in {read.typed: 0, read.meant: 0}
            for other in accepted.get(key, ())
        ]
        found += [Related(other, 1.0, 1.0, "spelling") for other in read.also if other != read.typed]
        links, learnt = [] if word is None else self._relations.of_term(word), []
        if word is None and read.meant.isalpha() and (form := self._words.form_of(read.meant)) is not None:
            links = [Link(form, 1.0, "forms")]
        for at, score, source in links:
            weight = _WEIGHTS[source] * score
            if at in company or score <= 0 or (score < min_score and source in ("forms", "corpus")):
                continue
            # If the term goes with the rest of the query, a word that does not belongs to another sense.
            if source == "corpus" and word is not None:
                fit, own_fit = self._fits([at, word], [other for other in company if other != word])
                if fit < 0 <= own_fit:
                    continue
            if self._lists.allows(read.meant, other := self._stored.words[at]) and other != read.typed:
                learnt.append(Related(other, round(weight, 4), score, source))
        found += sorted(learnt, key=lambda related: -related.weight)
        return unique(found, lambda related: related.word)

    def _is_held(self, read: _Read, term: Term) -> bool:
        if max(read.ids, default=-1) >= 0 or self._words.count(read.meant):
            return True
        return any(each.source != "corpus" for each in term.related)

    def _fits(self, words: list[int], company: list[int]) -> list[float]:
        return fits(self._context, np.array(words, np.int64), np.array(company[:_COMPANY], np.int64)).tolist()


def _closes_a_quote(query: str, sign: re.Match[str]) -> bool:
    return bool(re.search(rf"(?:^|\s){'“' if sign[0] == '”' else sign[0]}\w", query[: sign.start()]))
