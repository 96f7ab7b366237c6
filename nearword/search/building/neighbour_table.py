"""Lays out the families that `/similar` chooses from."""

from functools import partial
from itertools import pairwise
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nearword.arrays import Floats, Ids
from nearword.corpus.encoding.sample import uses_in
from nearword.jit import compiled, step
from nearword.linalg import as_bytes, count_weights, principal_axes, whitened, whitening
from nearword.model.index.codes import flat_codes
from nearword.model.parts import OFFERED, Adjacent, Lexicon, NeighbourTable, Sample, Usage
from nearword.model.stored import StoredModel
from nearword.row_ops import add_row, dot
from nearword.search.building.usage import VECTOR_POWER, WIDEST
from nearword.search.neighbours import block_weights
from nearword.text.forms import MOST_WORDS, Forms
from nearword.text.languages import FAMILIAR_ZIPF, GRAMMAR_ZIPF

_MOST_FAMILIES = 100_000
_TOKENS_PER_USE = 2_000_000  # in a large corpus, a word rarer than this is not worth offering
_SCANNED_UP_TO = 2000  # families; more get an index
_INDEXED_WIDTH = 128
_FAMILY_SHARE = 2
_COUNT_BONUS = 0.04  # for each factor of e, up to a count that gives a sure vector
_LANGUAGE_BONUS = 0.04  # a name that few people know is a poor answer
_GRAMMAR_PENALTY, _BOUND_PENALTY, _FREE_SHARE = 0.1, 0.2, 0.4


def neighbour_table(stored: StoredModel) -> NeighbourTable:
    lexicon, usage, size = stored.parts[Lexicon], stored.parts[Usage], min(stored.held, MOST_WORDS)
    families, counts = stored.parts[Forms].families[:size], stored.counts[:size]
    is_usable = lexicon.status[:size] == OFFERED
    totals = np.bincount(families, counts * is_usable, size)
    least = 0 if stored.is_imported else min(10, stored.total_count / _TOKENS_PER_USE)
    words = np.flatnonzero(is_usable & (totals > least))[:_MOST_FAMILIES].astype(np.int32)

    transform = whitening(stored.units[:size], counts, VECTOR_POWER, WIDEST)
    members = sparse.csr_array((np.sqrt(counts, dtype=np.float32), (families, np.arange(size))), (size, size))
    rows = np.zeros((len(words), transform.shape[1] + usage.vectors.shape[1]), np.float32)
    family_rows = partial(_family_rows, words, members.indptr, members.indices, members.data)
    family_rows(whitened(stored.units[:size], transform), 0, transform.shape[1], rows, 0)
    for start, end in pairwise([0, *usage.widths.cumsum().tolist()]):
        family_rows(usage.vectors, start, end, rows, transform.shape[1] + start)

    sure = np.clip(stored.total_count**0.5 / 12, 10, 500)
    bonuses = _COUNT_BONUS * np.log(np.minimum(totals[words] / sure, 1))
    listed = np.array(
        [stored.languages.is_thorough(word) for word in stored.words.take(words.tolist())], bool
    )
    bonuses += _LANGUAGE_BONUS * np.minimum(lexicon.zipfs[words] - FAMILIAR_ZIPF, 0) * listed
    is_grammar = lexicon.zipfs >= GRAMMAR_ZIPF
    bonuses -= _GRAMMAR_PENALTY * is_grammar[words]
    if Adjacent in stored.parts:
        bonuses -= _BOUND_PENALTY * _boundness(stored, ~is_grammar)[words]
    rounded = as_bytes(rows)  # before they are scaled in place
    projection, codes = np.zeros((rows.shape[1], 0), np.float32), np.zeros(0, np.uint8)
    if len(words) > _SCANNED_UP_TO:
        scales = np.sqrt(block_weights(transform, usage))
        rows *= scales
        axes = principal_axes(rows, count_weights(counts[words]))[1][:, : _INDEXED_WIDTH - 1]
        # Four-bit codes do best when every number has the same spread.
        mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(axes.shape[1],) * 2))[0]
        projection = (scales[:, None] * axes @ mixing).astype(np.float32)
        indexed = np.hstack([rows @ (axes @ mixing).astype(np.float32), bonuses[:, None]], dtype=np.float32)
        codes = faiss.serialize_index(flat_codes(indexed, np.random.default_rng(0))[1])
    return NeighbourTable(words, rounded, bonuses.astype(np.float32), transform, projection, codes)


@compiled()
def _family_rows(
    words: Ids,
    starts: Ids,
    members: Ids,
    weights: Floats,
    table: NDArray[Any],
    start: int,
    end: int,
    rows: Floats,
    first: int,
) -> None:
    """Adds each word's table[start:end], turned towards its family's, to `rows` from column `first`."""
    own, family = np.empty(end - start, np.float32), np.empty(end - start, np.float32)
    for at, word in enumerate(words):
        own[:], family[:] = 0, 0
        for member in range(starts[word], starts[word + 1]):
            add_row(family, weights[member], table[members[member], start:end])
        add_row(own, _inverse_length(table[word, start:end]), table[word, start:end])
        add_row(own, _FAMILY_SHARE * _inverse_length(family), family)
        add_row(rows[at, first:], _inverse_length(own), own)


@step
def _inverse_length(row: NDArray[Any]) -> float:
    return float(1 / max(np.sqrt(dot(row, row)), 1e-20))


def _boundness(stored: StoredModel, is_content: NDArray[np.bool_]) -> Floats:
    """Up to 1 for a word that always stands beside one other, as `susan` does in `lazy susan`."""
    table = stored.parts[Adjacent]
    firsts = np.repeat(np.arange(len(table.shares)), np.diff(table.starts))
    most = np.zeros(len(is_content), np.uint16)
    for words, others in ((firsts, table.seconds), (table.seconds, firsts)):
        np.maximum.at(most, words, table.counts * is_content[others])
    uses = uses_in(stored.parts[Sample].tokens, len(most))
    return (np.maximum(most / (uses + 2) - _FREE_SHARE, 0) / (1 - _FREE_SHARE)).astype(np.float32)
