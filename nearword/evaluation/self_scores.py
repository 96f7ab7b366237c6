"""Scores that need no evaluation set, only samples of text as word ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids, Places
from nearword.corpus.encoding.interner import BREAK
from nearword.corpus.encoding.sample import renumbered
from nearword.linalg import pair_products, unit_rows
from nearword.model.parts import Sample
from nearword.model.stored import StoredModel

_TOKENS = 200_000  # of a sample, whose first part is as fair as the whole
_REACH = 3  # words
_PAIRS, _FEWEST_PAIRS = 10_000, 500
_FEWEST_NEIGHBOURS = 2000  # in less text, few pairs recur in any order
_FEWEST_USES = 10  # a version may know a rarer word's contexts by heart
_COMMON_SHARE = 1e-3  # of the text; commoner words are thinned out, as in training


def self_scores(new: StoredModel, live: StoredModel, in_new: Places, new_text: Ids | None) -> dict[str, Any]:
    """Figures that need no evaluation set, with None for what cannot be told.

    `in_new` gives each of the live version's words its id in the new one, or -1.
    """
    nothing, sample = np.zeros(0, np.int32), live.parts.get(Sample)
    old_text, new_text = (
        nothing if text is None else text[:_TOKENS] for text in (sample and sample.tokens, new_text)
    )
    in_live = np.full(len(new.words) + 1, -1)
    in_live[in_new] = np.arange(len(in_new))
    in_live = in_live[:-1]
    uses = np.bincount(new_text[new_text != BREAK], minlength=len(new.words) + 1)
    overlap = np.minimum(uses[in_new] / max(1, uses.sum()), live.counts / live.total_count).sum()
    return {
        "old_text": _context_scores(renumbered(old_text, in_new), new, live, in_live),
        "new_text": _context_scores(new_text, new, live, in_live),
        "text_overlap": round(float(overlap), 4),
        "word_order": None if new.is_of_items else _word_orders(old_text, new_text),
    }


def _context_scores(
    tokens: Ids, new: StoredModel, live: StoredModel, in_live: Places
) -> dict[str, float] | None:
    """How well each version's cosines tell words that stand together from words drawn apart.

    Both get the same pairs, of words that both know well. 0 is chance and 1 is perfect.
    """
    is_known = np.minimum(new.counts, np.append(live.counts, 0)[in_live]) >= _FEWEST_USES
    chances = np.minimum(1, np.sqrt(_COMMON_SHARE * new.total_count / np.maximum(new.counts, 1))) * is_known
    passages, places = np.cumsum(tokens == BREAK), np.flatnonzero(np.append(is_known, False)[tokens])
    first, second = np.concatenate([(places[:-step], places[step:]) for step in range(1, _REACH + 1)], axis=1)
    usable = (
        (second - first <= _REACH) & (passages[first] == passages[second]) & (tokens[first] != tokens[second])
    )
    first, second = tokens[first[usable]], tokens[second[usable]]
    if len(first) < _FEWEST_PAIRS:
        return None
    weights = chances[first] * chances[second]
    drawn = np.random.default_rng(0).choice(len(first), _PAIRS, p=weights / weights.sum())
    triples = np.column_stack([first[drawn], second[drawn], np.roll(second[drawn], 1)])
    triples = triples[(triples[:, 2:] != triples[:, :2]).all(axis=1)]
    if len(triples) < _FEWEST_PAIRS:
        return None
    return {"before": _context_score(live, in_live[triples]), "after": _context_score(new, triples)}


def _context_score(model: StoredModel, triples: NDArray[Any]) -> float:
    """Each row holds a word, its neighbour in the text, and another word."""
    words, rows = np.unique(triples, return_inverse=True)
    units, rows = model.units[words], rows.reshape(triples.shape).astype(np.int32)
    units = unit_rows(units - units.mean(axis=0))
    near, far = (pair_products(units, np.ascontiguousarray(rows[:, [0, other]])) for other in (1, 2))
    return round(float(np.sign(near - far).mean()), 4)


def _word_orders(old_text: Ids, new_text: Ids) -> dict[str, float | None] | None:
    """The figure grows with a text's length, so it is taken on as many pairs of each."""
    old, new = _neighbours(old_text), _neighbours(new_text)
    size = min(len(old) or len(new), len(new))
    if size < _FEWEST_NEIGHBOURS:
        return None
    return {"before": _word_order(old[:size]) if len(old) else None, "after": _word_order(new[:size])}


def _neighbours(tokens: Ids) -> NDArray[np.int64]:
    first, second = tokens[:-1].astype(np.int64), tokens[1:]
    return (first << 32 | second)[(first != BREAK) & (second != BREAK) & (first != second)]


def _word_order(neighbours: NDArray[np.int64]) -> float:
    """How much more often two neighbours recur as they are than reversed; 0 for words in random order."""
    pairs, counts = np.unique(neighbours, return_counts=True)
    is_reversed_too = np.isin(pairs << 32 | pairs >> 32, pairs, assume_unique=True)
    return round(float(counts @ ((counts > 1).astype(int) - is_reversed_too) / len(neighbours)), 4)
