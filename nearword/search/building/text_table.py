"""Fits what each word adds to a text's vector, and how much it weighs in a query.

A family's row is its place in a truncated SVD of the passages, which says what it is found with, beside its
word vector, which says what it is like. Each alone finds documents worse than the two together.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nearword.arrays import Floats, Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.linalg import as_bytes, lengths_of, row_blocks, singular_vectors, unit_rows, whitened, whitening
from nearword.model.parts import ClickSynonyms, Lexicon, TermWeights, TextTable
from nearword.model.stored import StoredModel
from nearword.search.building.usage import VECTOR_POWER
from nearword.search.text_vectors import hashed_rows
from nearword.text.codes import parts_of
from nearword.text.forms import Forms

_MOST_ROWS = 60_000
_SVD_ENTRIES = 1_000_000
_VECTOR_SHARE, _VECTOR_WEIGHT = 0.25, 0.6  # of a row's numbers, and beside the SVD's 1
_PRIOR_PASSAGES, _PRIOR_BURSTINESS, _MOST_BURSTINESS = 2, 1.2, 4
_COMMON_ZIPF, _COMMON_DISCOUNT = 5.0, 0.1


class Passages(NamedTuple):
    """The sample by family, where a word such as `60-watt` also counts for its parts."""

    word_rows: Ids  # or -1
    members: Any  # words by rows: 1 where a word counts for the row
    counts: Any  # passages by rows
    burstiness: Floats  # a word that recurs in its passages is what they are about
    weights: Floats  # of a row in a text

    @property
    def firsts(self) -> Ids:
        """Each row's commonest word."""
        return np.unique(self.word_rows, return_index=True)[1][-len(self.weights) :].astype(np.int32)

    def weighted(self, counts: Any) -> Any:
        weighted = counts.copy()
        weighted.data = (1 + np.log(counts.data)) * self.weights[counts.indices]
        return weighted


def passages_of(stored: StoredModel, tokens: Ids) -> Passages:
    words, families = stored.words[:], stored.parts[Forms].families
    # Dropping the ending is safe enough here even where the forms are used differently.
    firsts: dict[str, int] = {}
    stems = zip(stored.languages.stems(words), families.tolist(), strict=True)
    heads = np.array([firsts.setdefault(stem, family) if stem else family for stem, family in stems])
    word_rows = np.unique(heads, return_inverse=True)[1].astype(np.int32)
    word_rows[word_rows >= _MOST_ROWS] = -1

    parts = [
        (at, part)
        for at, word in enumerate(words)
        if not word.isalnum()
        for part in parts_of(word)
        if part != word
    ]
    owners = np.array([*range(len(words)), *(at for at, _ in parts)])
    rows = np.append(word_rows, np.append(word_rows, -1)[stored.words.find_all([part for _, part in parts])])
    members = _ones(owners[rows >= 0], rows[rows >= 0], (len(words), word_rows.max() + 1))

    is_word, numbers = tokens != BREAK, np.cumsum(tokens == BREAK, dtype=np.int32)
    starts = np.searchsorted(numbers[is_word], np.arange(numbers[-1] + 1))
    counts = (
        sparse.csr_array(
            (np.ones(starts[-1], np.float32), tokens[is_word], starts), (numbers[-1], len(words))
        )
        @ members
    )
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    burstiness = (counts.sum(axis=0) + _PRIOR_PASSAGES * _PRIOR_BURSTINESS) / (found_in + _PRIOR_PASSAGES)
    burstiness = np.minimum(burstiness, _MOST_BURSTINESS).astype(np.float32)
    rarity = np.log((counts.shape[0] + 1) / (found_in + 0.5)).astype(np.float32)
    return Passages(word_rows, members, counts, burstiness, rarity * burstiness)


def term_weights(stored: StoredModel, passages: Passages) -> TermWeights:
    """Words that are common in the language say little, however rare they are in the corpus."""
    burstiness = np.append(passages.burstiness, _PRIOR_BURSTINESS)[passages.word_rows] / _PRIOR_BURSTINESS
    commonness = np.maximum(stored.parts[Lexicon].zipfs - _COMMON_ZIPF, 0)
    clicks = stored.parts.get(ClickSynonyms)
    weights = burstiness * 10 ** (-_COMMON_DISCOUNT * commonness) * (clicks.weights if clicks else 1)
    return TermWeights(weights.astype(np.float32))


def corpus_rows(stored: StoredModel, passages: Passages, width: int) -> Floats:
    counts = passages.counts
    matrix = passages.weighted(counts[: np.searchsorted(counts.indptr, _SVD_ENTRIES)])
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    transform = whitening(stored.floats, stored.counts, VECTOR_POWER, int(_VECTOR_SHARE * width))
    topics = singular_vectors(matrix, width - transform.shape[1])[0]
    topics /= lengths_of(topics)[:, None] + np.float32(0.02)
    # What the SVD leaves unsaid of a rare word is filled from its spelling, so that it still matches itself.
    firsts = passages.firsts
    unsaid = np.sqrt(np.maximum(0, np.float32(0.5) - lengths_of(topics) ** 2))
    unsaid *= stored.counts[firsts] > 0
    rows = np.empty((len(firsts), topics.shape[1] + transform.shape[1]), np.float32)
    for part in row_blocks(len(firsts)):
        spelt = hashed_rows(stored.words.take(firsts[part].tolist()), topics.shape[1])
        rows[part, : topics.shape[1]] = topics[part] + spelt * unsaid[part, None]
    vectors = by_row(passages, stored.counts, whitened(stored.floats, transform))
    rows[:, topics.shape[1] :] = _VECTOR_WEIGHT * vectors
    return rows


def by_row(passages: Passages, counts: Any, vectors: Floats) -> Floats:
    """The direction of each row's words, the commonest counting most."""
    has_row = np.flatnonzero(passages.word_rows >= 0)
    weights = np.maximum(counts[has_row], 1).astype(np.float32)
    shape = len(passages.weights), len(vectors)
    return unit_rows(sparse.csr_array((weights, (passages.word_rows[has_row], has_row)), shape) @ vectors)


def text_table(stored: StoredModel, passages: Passages, rows: Floats) -> TextTable:
    firsts = passages.firsts
    units = stored.units[firsts[:20_000]]
    bridge = np.linalg.solve(units.T @ units + np.eye(units.shape[1]), units.T @ rows[: len(units)])
    rare_weight = np.quantile(passages.weights, 0.9)
    rarest = rare_weight * np.median(lengths_of(rows))
    bridge = np.vstack([bridge * rare_weight, np.full(rows.shape[1], rarest)])
    sums = (passages.members[firsts] * passages.weights).tocsr()
    rounded, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    for part in row_blocks(len(rows)):
        summed = sums[part] @ rows
        scales[part] = np.maximum(np.abs(summed).max(axis=1), np.float32(1e-9))
        rounded[part] = as_bytes(summed / scales[part, None])
    return TextTable(passages.word_rows, rounded, scales / np.float32(127), bridge.astype(np.float32))


def _ones(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
