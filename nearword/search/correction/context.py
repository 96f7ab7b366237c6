"""Judges words by their company, and finds the best paths through a query's readings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Doubles, Ids, Longs
from nearword.jit import compiled, read_only, step
from nearword.model.parts import Adjacent, Nearby, PairCounts, Usage
from nearword.model.stored import StoredModel
from nearword.row_ops import dot
from nearword.text.forms import Forms

FEATURES = ("often adjacent", "seldom adjacent", "often nearby", "seldom nearby", "used alike")
BEAM = 8
_FEATURES = len(FEATURES)
_HISTORY = 4  # earlier words that a word is compared with
_CLEAR_FIT = 1.5
_PRIOR = 0.3  # pairs; keeps a count or an expectation near zero from saying much


class Context(NamedTuple):
    adjacent: PairCounts
    nearby: PairCounts
    families: Ids
    usage: NDArray[np.int8]
    width: int  # of its first block

    @classmethod
    def of(cls, stored: StoredModel) -> "Context":
        empty = (np.zeros(0, kind) for kind in (np.int32, np.int32, np.uint16, np.float32))
        nothing = PairCounts(*map(read_only, (*empty, np.ones(1, np.int64))))
        adjacent, nearby = (PairCounts(*(stored.parts.get(kind) or nothing)) for kind in (Adjacent, Nearby))
        usage = stored.parts[Usage]
        return cls(adjacent, nearby, stored.parts[Forms].families, usage.vectors, int(usage.widths[0]))

    def warm_up(self) -> None:
        """Loads the kernels that only some queries reach."""
        word, edges = np.zeros(1, np.int64), np.array([[0, 1, 1]])
        best_paths(self, np.zeros(_FEATURES), edges, np.zeros(1), word)
        fits(self, word, word)
        fits_better(self, np.zeros((1, 2), np.int64), 0, 0)
        nearby_pmi(self, 0, 0)
        pair_count(self.adjacent, 0, 0)


@compiled(_nrt=False)
def pair_count(table: PairCounts, a: int, b: int) -> int:
    if a < 0 or b < 0 or a >= len(table.shares):
        return 0
    low, high = table.starts[a], table.starts[a + 1]
    at = low + np.searchsorted(table.seconds[low:high], b)
    return int(table.counts[at]) if at < high and table.seconds[at] == b else 0


@compiled(_nrt=False)
def pmi(table: PairCounts, a: int, b: int) -> float:
    """Pointwise mutual information: the log of how much commoner a pair is than by chance."""
    if min(a, b) < 0 or max(a, b) >= len(table.shares):
        return 0.0
    prior = _PRIOR * table.least[0]
    return float(np.log((pair_count(table, a, b) + prior) / (table.shares[a] * table.shares[b] + prior)))


@compiled(_nrt=False)
def nearby_pmi(context: Context, a: int, b: int) -> float:
    first, second = int(context.families[a]), int(context.families[b])
    return 0.0 if first == second else pmi(context.nearby, max(first, second), min(first, second))


@compiled()
def fits(context: Context, words: Longs, company: Longs) -> Doubles:
    """For each word, how much more often than by chance it is near the others. 0 for an id of -1."""
    totals = np.zeros(len(words))
    for at, word in enumerate(words):
        for other in company[: len(company) * (word >= 0)]:
            totals[at] += nearby_pmi(context, word, other)
    return totals


@compiled()
def fits_better(context: Context, company: Longs, at: int, word: int) -> bool:
    """Whether the corpus has the word with the rest of a query, and more so than the query's own word there.

    `company` holds each token's first and last word.
    """
    totals = np.zeros(2)
    for side, each in enumerate((word, company[at, 0])):
        for other in range(max(0, at - _HISTORY), min(len(company), at + _HISTORY + 1)):
            if other != at and min(each, company[other, 0]) >= 0:
                totals[side] += max(0, nearby_pmi(context, each, company[other, 0]))
        totals[side] += max(0, pmi(context.adjacent, company[at - 1, 1], each)) if at else 0
        totals[side] += (
            max(0, pmi(context.adjacent, each, company[at + 1, 0])) if at + 1 < len(company) else 0
        )
    return bool(totals[0] > totals[1] + _CLEAR_FIT)


@step
def _add_features(context: Context, history: Longs, word: int, share: float, found: Doubles) -> None:
    """`history` holds the words before, the latest first; -1 is a word that the corpus lacks."""
    if word < 0:
        return
    beside = pmi(context.adjacent, history[0], word)
    found[0 if beside > 0 else 1] += beside
    for other in history:
        if other >= 0:
            near = nearby_pmi(context, other, word)
            found[2 if near > 0 else 3] += share * near
            if context.families[other] != context.families[word]:
                found[4] += share * dot(context.usage[other, : context.width], context.usage[word]) / 127**2


@compiled()
def best_paths(
    context: Context, weights: Doubles, edges: Longs, scores: Doubles, words: Longs
) -> tuple[Longs, Doubles, Doubles]:
    """Beam search.

    `edges` are rows of a first token, an end token and an end in `words`, sorted by the first.
    Returns up to BEAM paths, the best first: their edges from the last on and then -1, their scores and their
    FEATURES.
    """
    tokens = edges[:, 1].max()
    share = 1 / np.sqrt(min(max(tokens - 1, 1), _HISTORY))
    totals, features = np.full((tokens + 1, BEAM), -np.inf), np.zeros((tokens + 1, BEAM, _FEATURES))
    histories, came = np.full((tokens + 1, BEAM, _HISTORY), -1), np.zeros((tokens + 1, BEAM, 2), np.int64)
    totals[0, 0], begin = 0, 0
    history, found = np.empty(_HISTORY, np.int64), np.empty(_FEATURES)
    for edge, (first, end, stop) in enumerate(edges):
        for slot in range(BEAM):
            if totals[first, slot] == -np.inf:
                continue
            history[:], found[:] = histories[first, slot], 0
            for word in words[begin:stop]:
                _add_features(context, history, word, share, found)
                for back in range(_HISTORY - 1, 0, -1):
                    history[back] = history[back - 1]
                history[0] = word
            total, worst = totals[first, slot] + scores[edge], totals[end].argmin()
            for feature in range(_FEATURES):
                total += weights[feature] * found[feature]
            if total > totals[end, worst]:
                totals[end, worst], histories[end, worst] = total, history
                came[end, worst, 0], came[end, worst, 1] = edge, slot
                for feature in range(_FEATURES):
                    features[end, worst, feature] = features[first, slot, feature] + found[feature]
        begin = stop
    slots = np.argsort(-totals[tokens])[: np.count_nonzero(totals[tokens] > -np.inf)]
    paths = np.full((len(slots), tokens), -1)
    for path, slot in enumerate(slots):
        at = tokens
        for back in range(tokens):
            paths[path, back], slot = came[at, slot]
            at = edges[paths[path, back], 0]
            if not at:
                break
    return paths, totals[tokens][slots], features[tokens][slots]
