"""Finds other words that are used as a word is, one for each family of forms.

Cosines alone favour look-alikes, which share n-grams, and rare words, whose vectors are mostly n-grams. So a
score also counts how the two words are used, and a look-alike is scored by that alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import faiss
import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Counts, Floats, Ids, Text
from nearword.intrinsics import CACHE_LINE, prefetch
from nearword.jit import REORDERED_SUMS, compiled, step
from nearword.model.index.search import Neighbours, insert, no_neighbours
from nearword.model.parts import NeighbourTable, Usage
from nearword.model.stored import StoredModel
from nearword.row_ops import add_row, dot
from nearword.text.forms import Forms

_BLOCK_WEIGHTS = (1, 1, 0.6, 2.5)  # the vector, then the blocks of `Usage`
_CANDIDATES, _CANDIDATES_PER_RESULT = 18, 3
_HELD_IN, _SAME_START = 0.04, 0.15  # what a look-alike loses
_BATCH = 256
UNSEEN, UNSEEN_CODE = -1, -2  # stand for an id


class _Words(NamedTuple):
    text: Text
    starts: NDArray[np.int64]
    counts: Counts
    families: Ids


def block_weights(whitening: Floats, usage: Usage) -> Floats:
    """Each column's share in a score."""
    widths = [whitening.shape[1], *usage.widths]
    return (np.repeat(_BLOCK_WEIGHTS, widths) / np.dot(_BLOCK_WEIGHTS, np.greater(widths, 0))).astype(
        np.float32
    )


class NeighbourSearch:
    def __init__(self, stored: StoredModel) -> None:
        self._table, self._usage = stored.parts[NeighbourTable], stored.parts[Usage]
        self._words = _Words(
            stored.words.text, stored.words.starts, stored.counts, stored.parts[Forms].families
        )
        self._weights = block_weights(self._table.whitening, self._usage)
        self._codes = faiss.deserialize_index(self._table.codes) if len(self._table.codes) else None
        if self._codes:  # the codes are the same for any metric
            self._codes.metric_type = faiss.METRIC_INNER_PRODUCT

    def search(self, ids: Sequence[int], units: Floats, k: int, min_count: int = 0) -> Neighbours:
        """Up to k words for each, the best first, and then -1."""
        found, scores = no_neighbours(len(ids), k)
        for at in range(0, len(ids), _BATCH):
            part = slice(at, at + _BATCH)
            self._fill(np.array(ids[part]), units[part], min_count, found[part], scores[part])
        return found, scores

    def _fill(
        self, ids: NDArray[np.intp], units: Floats, min_count: int, found: Counts, scores: Floats
    ) -> None:
        table, wanted = self._table, _CANDIDATES + _CANDIDATES_PER_RESULT * found.shape[1]
        queries, projected = _queries(
            ids, units, self._usage.vectors, self._words.families, table, self._weights
        )
        # With no candidates, every row is scored.
        candidates = np.empty((len(ids), 0), np.int64)
        if self._codes is not None and wanted < len(table.words) // 4:
            candidates = self._codes.search(projected, wanted)[1]
        _rank(ids, queries, candidates, table, self._weights, self._words, min_count, found, scores)


@compiled(fastmath=REORDERED_SUMS)
def _queries(
    ids: NDArray[np.intp],
    units: Floats,
    usage: NDArray[np.int8],
    families: Ids,
    table: NeighbourTable,
    weights: Floats,
) -> tuple[Floats, Floats]:
    """Each word as a row of the table, and as FAISS is asked for it."""
    width, indexed = table.whitening.shape[1], table.projection.shape[1]
    queries = np.zeros((len(ids), len(weights)), np.float32)
    projected = np.zeros((len(ids), (indexed + 2) // 2 * 2), np.float32)
    row, weighted = np.empty_like(weights), np.empty_like(weights)
    for at, word in enumerate(ids):
        query, row[:] = queries[at], 0
        add_row(row, 1, table.whitening[-1])
        _add_product(row, units[at], table.whitening)
        add_row(query, 1 / max(np.sqrt(dot(row, row)), 1e-9), row)
        if word >= 0:
            add_row(query[width:], 1 / 127, usage[word])
        # A word that lacks some blocks is judged by the others.
        held = _weighted_square(query, weights, weighted)
        family = np.searchsorted(table.words, families[max(word, 0)])
        if word >= 0 and family < len(table.words) and table.words[family] == families[word]:
            add_row(query, 1 / 127, table.rows[family])  # its other forms say more of it
        scale = 1 / np.sqrt(held * _weighted_square(query, weights, weighted))
        row[:] = 0
        add_row(row, scale, query)
        _add_product(projected[at], row, table.projection)
        projected[at, indexed], query[:] = 1, 0
        add_row(query, scale / 127, weighted)
    return queries, projected


@step
def _weighted_square(query: Floats, weights: Floats, weighted: Floats) -> float:
    """Leaves query * weights in `weighted`."""
    for at in range(len(query)):
        weighted[at] = query[at] * weights[at]
    return float(max(dot(query, weighted), 1e-9))


@step
def _add_product(target: Floats, vector: Floats, matrix: Floats) -> None:
    for row in range(len(vector)):
        add_row(target, vector[row], matrix[row])


@compiled(fastmath=REORDERED_SUMS, _nrt=False)  # or each slice of an array would count a reference
def _rank(
    ids: NDArray[np.intp],
    queries: Floats,
    candidates: NDArray[np.int64],
    table: NeighbourTable,
    weights: Floats,
    words: _Words,
    min_count: int,
    found: NDArray[np.int64],
    scores: Floats,
) -> None:
    width = table.whitening.shape[1]
    usage_share = 1 - weights[0]
    for row in candidates[0]:  # each later word's rows are fetched while the one before is scored
        _prefetch_row(row, table)
    for at, word in enumerate(ids):
        query, own = queries[at], _spelling(words, max(word, 0))
        for row in candidates[at]:
            prefetch(words.starts, table.words[row])
            prefetch(words.counts, table.words[row])
        for row in candidates[at]:
            prefetch(words.text, words.starts[table.words[row]])
        for proposed in (candidates.shape[1], len(table.words)):  # if too few are left, try them all
            if found[at, -1] >= 0:
                break
            found[at], scores[at] = -1, -np.inf
            for turn in range(proposed):
                row = candidates[at, turn] if proposed < len(table.words) else turn
                if turn < candidates.shape[1] and at + 1 < len(queries):
                    _prefetch_row(candidates[at + 1, turn], table)
                score = dot(query, table.rows[row]) + table.bonuses[row]
                other = table.words[row]
                if score <= scores[at, -1] or words.counts[other] < min_count:
                    continue
                spelling = _spelling(words, other)
                if word >= 0:
                    if words.families[word] == other or _is_unfit(own, spelling):
                        continue
                    penalty = _likeness(own, spelling)
                    if penalty:
                        if usage_share > 1e-3:
                            by_use = dot(query[width:], table.rows[row, width:])
                            score = min(score, by_use / usage_share + table.bonuses[row])
                        score -= penalty
                elif word == UNSEEN and (len(spelling) == 1 or _has_digit(spelling)):
                    continue
                if score > scores[at, -1]:
                    insert(found[at], scores[at], other, min(score, 1))


@step
def _prefetch_row(row: int, table: NeighbourTable) -> None:
    width = table.rows.shape[1]
    prefetch(table.words, row)
    prefetch(table.bonuses, row)
    for column in range(0, width + CACHE_LINE - 1, CACHE_LINE):
        prefetch(table.rows, row * width + column)


@njit(inline="always")
def _spelling(words: _Words, word: int) -> Text:
    return words.text[words.starts[word] : words.starts[word + 1]]


@step
def _is_unfit(word: Text, other: Text) -> bool:
    """A code or a lone letter is no answer to a word."""
    return (len(other) == 1 or _has_digit(other)) and not (len(word) == 1 or _has_digit(word))


@step
def _has_digit(word: Text) -> bool:
    found = False
    for byte in word:
        found |= 48 <= byte <= 57
    return found


@step
def _likeness(a: Text, b: Text) -> float:
    """What a word loses for beginning as the other does, or for holding it."""
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    shared = letters = 0
    while shared < len(short) and short[shared] == long[shared]:
        # A letter of three bytes, such as a Korean syllable, says as much as two others.
        letters += (short[shared] & 0xC0 != 0x80) + (short[shared] >= 0xE0)
        shared += 1
    if shared < len(short) and short[shared] & 0xC0 == 0x80:
        letters -= 1 + (short[0] >= 0xE0)
    if _has_digit(short):
        return 0.0
    if letters >= 4 or shared == len(short):
        return _SAME_START
    for start in range(1, len(long) - len(short) + 1):
        same = 0
        while same < len(short) and long[start + same] == short[same]:
            same += 1
        if same == len(short):
            return _HELD_IN
    return 0.0
