"""What a query log and clicks have taught, by spelling, so that it can outlive a vocabulary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nearword.model.parts import OFFERED, ClickSynonyms, Lexicon, QueryLog
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary

MOST_QUERIES = 100_000
_PRIOR_WORDS = 20_000  # a log of fewer says little about how often a word is asked for


class Synonym(NamedTuple):
    word: str
    other: str
    score: float
    queries: int


@dataclass(frozen=True)
class LogStatistics:
    queries: Counter[str] = field(default_factory=Counter)  # as they were meant
    synonyms: list[Synonym] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: StoredModel) -> "LogStatistics":
        found, words = cls(), stored.words
        if log := stored.parts.get(QueryLog):
            found.queries.update(dict(zip(log.queries, log.counts.tolist(), strict=True)))
        if clicks := stored.parts.get(ClickSynonyms):
            sides = map(words.take, clicks.pairs.T.tolist())
            found.synonyms.extend(map(Synonym, *sides, clicks.scores.tolist(), clicks.queries.tolist()))
            found.weights.update(
                (words[at], float(clicks.weights[at])) for at in np.flatnonzero(clicks.weights != 1).tolist()
            )
        return found

    def parts(self, stored: StoredModel) -> Iterator[QueryLog | ClickSynonyms]:
        find, status = stored.words.find, stored.parts[Lexicon].status

        def offered(word: str) -> int | None:
            return at if (at := find(word)) is not None and status[at] == OFFERED else None

        if self.queries:
            shares, kept = np.zeros(len(status), np.float32), {}
            for query, count in self.queries.most_common(MOST_QUERIES):
                ids = [at for at in map(offered, query.split()) if at is not None]
                shares[ids] += count
                if len(ids) == len(query.split()):
                    kept[query] = count
            shares /= shares.sum() + _PRIOR_WORDS
            yield QueryLog(Vocabulary.of(list(kept)), np.array(list(kept.values()), np.float32), shares)
        if self.synonyms or self.weights:
            rows = sorted(
                (word, -score, other, queries)
                for text, synonym, score, queries in self.synonyms
                if (word := find(text)) is not None and (other := offered(synonym)) is not None
            )
            table, weights = np.array(rows).reshape(-1, 4), np.ones(len(status) + 1, np.float32)
            weights[stored.words.find_all(list(self.weights))] = list(self.weights.values())
            pairs = table[:, [0, 2]].astype(np.int32, order="C")
            yield ClickSynonyms(
                pairs, -table[:, 1].astype(np.float32), table[:, 3].astype(np.int32), weights[:-1]
            )
