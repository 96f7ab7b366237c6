"""Learns collocations from an encoded corpus and rewrites it with each as one word.

A pair is a phrase if its normalised pointwise mutual information reaches a threshold. A second round
joins phrases to their neighbours. Some occurrences stay apart, so that `angeles` keeps a vector too.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids, Longs
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.interner import BREAK
from nearword.jit import compiled
from nearword.limits import Limits
from nearword.progress import Progress

_ROUNDS = 2  # each doubles the longest phrase, up to the tokeniser's PHRASE_WORDS
_NPMI = 0.5
_FEWEST = 5  # occurrences
_LEFT_APART = 4  # one occurrence in so many, beginning with the first
_CHUNK_TOKENS = 1 << 21
_MOST_PAIRS = 1 << 22


class _Pairs(NamedTuple):
    keys: Longs  # first word << 32 | second word, ascending
    scores: NDArray[np.float64]


def join_phrases(corpus: EncodedCorpus, min_count: int, limits: Limits, progress: Progress) -> EncodedCorpus:
    def chunks() -> Iterator[Ids]:
        with corpus.path.open("rb") as file:
            while len(tokens := np.fromfile(file, np.int32, _CHUNK_TOKENS)):
                progress("counting", 1)
                yield tokens

    words, counts, fewest = list(corpus.words), corpus.counts, max(min_count, _FEWEST)
    ids: dict[str, int] = {}
    for turn in range(_ROUNDS):
        pairs = _collocations(chunks(), counts, fewest)
        texts = [f"{words[key >> 32]} {words[key & 0xFFFFFFFF]}" for key in pairs.keys.tolist()]
        # A pair of single words was weighed in the first round, when all its occurrences were there.
        usable = [
            text.count(" ") > turn and text not in ids and len(text.encode()) <= limits.token_bytes
            for text in texts
        ]
        chosen = _winners(chunks(), pairs, np.flatnonzero(usable), len(words), fewest)
        chosen = np.sort(chosen[: max(0, limits.vocabulary - len(words))])
        joined = np.array(
            [ids.setdefault(texts[at], len(corpus.words) + len(ids)) for at in chosen], np.int32
        )
        joiner = _Joiner(pairs, chosen, joined, len(words))
        words = [*corpus.words, *ids]
        counts = _rewrite(corpus.path, map(joiner.joined, chunks()), len(words))

    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    renumbered = np.full(len(words) + 1, BREAK, np.int32)  # BREAK, being -1, reads the last item
    renumbered[order] = np.arange(len(order))
    counts = _rewrite(corpus.path, (renumbered[tokens] for tokens in chunks()), len(order))
    return replace(corpus, words=[words[at] for at in order.tolist()], counts=counts)


def _collocations(chunks: Iterator[Ids], counts: Longs, fewest: int) -> _Pairs:
    """When there are too many pairs to hold, those furthest from being phrases are forgotten."""
    total = counts.sum()
    weights = (counts / total) ** (1 / (1 + _NPMI))

    def needed(keys: Longs) -> NDArray[np.float64]:
        return np.maximum(fewest, total * weights[keys >> 32] * weights[keys & 0xFFFFFFFF])

    keys, seen = np.zeros((2, 0), np.int64)
    for tokens in chunks:
        first, second = tokens[:-1], tokens[1:]
        found = (first.astype(np.int64) << 32 | second)[
            (first != BREAK) & (second != BREAK) & (first != second)
        ]
        found, times = np.unique(found, return_counts=True)
        possible = np.minimum(counts[found >> 32], counts[found & 0xFFFFFFFF]) >= needed(found)
        keys, seen = np.append(keys, found[possible]), np.append(seen, times[possible])
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        keys, seen = keys[order[starts]], np.add.reduceat(seen[order], starts)
        if len(keys) > _MOST_PAIRS:
            best = np.sort(np.argpartition(needed(keys) / seen, _MOST_PAIRS // 2)[: _MOST_PAIRS // 2])
            keys, seen = keys[best], seen[best]
    enough = seen >= needed(keys)
    keys, together = keys[enough], seen[enough] / total
    by_chance = counts[keys >> 32] / total * counts[keys & 0xFFFFFFFF] / total
    return _Pairs(keys, np.log(together / by_chance) / -np.log(together))


def _winners(chunks: Iterator[Ids], pairs: _Pairs, usable: Longs, words: int, fewest: int) -> Longs:
    """The pairs that beat their neighbours often enough to be learnt, the commonest first."""
    trial = _Joiner(pairs, usable, np.zeros(len(usable), np.int32), words)
    for tokens in chunks:
        trial.joined(tokens)
    return usable[np.argsort(-trial.wins, kind="stable")[: np.count_nonzero(trial.wins >= fewest)]]


class _Joiner:
    def __init__(self, pairs: _Pairs, chosen: Longs, ids: Ids, words: int) -> None:
        keys = pairs.keys[chosen]
        self._starts = np.searchsorted(keys >> 32, np.arange(words + 1))
        self._seconds, self._scores, self._ids = keys & 0xFFFFFFFF, pairs.scores[chosen], ids
        self.wins = np.zeros(len(chosen), np.int64)

    def joined(self, tokens: Ids) -> Ids:
        return _join(tokens, self._starts, self._seconds, self._scores, self._ids, self.wins)


def _rewrite(path: Path, chunks: Iterator[Ids], words: int) -> Longs:
    """Replaces the file that `chunks` come from, and counts the words now in it."""
    counts = np.zeros(words, np.int64)
    with (new := path.with_suffix(".new")).open("wb") as file:
        for tokens in chunks:
            counts += np.bincount(tokens[tokens != BREAK], minlength=words)
            file.write(tokens.data)
    new.replace(path)
    return counts


@compiled()
def _join(
    tokens: Ids, starts: Longs, seconds: Longs, scores: NDArray[np.float64], ids: Ids, wins: Longs
) -> Ids:
    """Of two pairs that share a word, the stronger is joined."""
    pair_at = np.full(len(tokens), -1)
    for at in range(len(tokens) - 1):
        if tokens[at] != BREAK:
            low, high = starts[tokens[at]], starts[tokens[at] + 1]
            pair = low + np.searchsorted(seconds[low:high], tokens[at + 1])
            if pair < high and seconds[pair] == tokens[at + 1]:
                pair_at[at] = pair
    joined, size, at = np.empty_like(tokens), 0, 0
    while at < len(tokens):
        pair = pair_at[at]
        if pair < 0 or (pair_at[at + 1] >= 0 and scores[pair_at[at + 1]] > scores[pair]):
            joined[size] = tokens[at]
            size, at = size + 1, at + 1
            continue
        if wins[pair] % _LEFT_APART:
            joined[size] = ids[pair]
            size += 1
        else:
            joined[size], joined[size + 1] = tokens[at], tokens[at + 1]
            size += 2
        wins[pair] += 1
        at += 2
    return joined[:size]
