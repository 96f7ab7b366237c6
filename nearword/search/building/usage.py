"""How words are used, apart from how they are spelt, and so which are forms of one another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nearword.arrays import Counts, Floats, Ids
from nearword.corpus.encoding.sample import uses_in
from nearword.linalg import (
    as_bytes,
    count_weights,
    pair_products,
    principal_axes,
    row_blocks,
    singular_vectors,
    unit_rows,
    whitened,
    whitening,
)
from nearword.model.parts import Usage
from nearword.text.forms import MOST_WORDS, Forms, find_forms
from nearword.text.languages import Languages

WIDEST = 128  # of a block
VECTOR_POWER = 0.25  # of the whitening
_OUTPUT_POWER = 0.5
_ROLE_WORDS, _ROLE_WIDTH, _ROLE_SHARE = 24, 16, 0.85
_SLOT_WIDTH = 48
_SLOT_CONTEXTS = 4000  # on each side
_SLOT_WORDS = 15_000  # from which the axes are found
_WORDS_PER_AXIS = 10  # with more axes, each word would have one of its own
_BLEND, _DOUBT = 0.4, 0.15  # a word with few or distant forms moves less
_PRIOR_PAIRS = 5


def usage_of(outputs: Floats | None, counts: Counts) -> Usage:
    """The first block, from training's output rows, which have no n-grams."""
    if outputs is None or not outputs[:1].any():
        return Usage(np.zeros((len(counts), 0), np.int8), np.zeros(3, np.int64))
    transform = whitening(outputs, counts, _OUTPUT_POWER, WIDEST)
    parts = map(outputs.__getitem__, row_blocks(len(outputs)))
    block = np.vstack(
        [as_bytes(whitened(part, transform)) * part.any(axis=1, keepdims=True) for part in parts]
    )
    return Usage(block, np.array([block.shape[1], 0, 0]))


def with_block(usage: Usage, number: int, rows: Floats) -> Usage:
    """Blocks are added in their order."""
    widths = usage.widths.copy()
    widths[number] = rows.shape[1]
    return Usage(np.hstack([usage.vectors, as_bytes(rows)]), widths)


def slots_of(adjacent: Any, sample: Ids, words: Sequence[str], languages: Languages) -> Floats:
    """Words between the same words fill the same slot: `sofa` and `loveseat`, but not `leather`."""
    if not adjacent.nnz:
        return np.zeros((len(words), 0), np.float32)
    roles = _roles(adjacent, uses_in(sample, len(words)), words, languages)
    slots = np.hstack([_next_words(adjacent), np.float32(_ROLE_SHARE) * roles])
    return unit_rows(slots, slots)


def _roles(adjacent: Any, uses: Counts, words: Sequence[str], languages: Languages) -> Floats:
    """How often each side is an end, a number or a word such as `with`, which tells brands from nouns."""
    grammar = [at for at, word in enumerate(words[:300]) if languages.is_grammar(word)][:_ROLE_WORDS]
    kinds = np.fromiter((word[0].isdigit() for word in words), np.int32)
    kinds[grammar] = 2 + np.arange(len(grammar))
    of_kind = sparse.csr_array((np.ones(len(words), np.float32), (np.arange(len(words)), kinds)))
    sides = []
    for side in (adjacent, adjacent.T):
        counts = (side @ of_kind).toarray()
        counts = np.column_stack([counts, uses - counts.sum(axis=1)]).astype(np.float32)
        sides.append(
            np.sqrt((counts + 2 * counts.sum(axis=0) / counts.sum()) / (uses[:, None] + 2), dtype=np.float32)
        )
    roles, weights = np.hstack(sides), count_weights(uses)
    roles -= weights @ roles[: len(weights)]
    return unit_rows(roles @ principal_axes(roles, weights)[1][:, :_ROLE_WIDTH].astype(np.float32))


def _next_words(adjacent: Any) -> Floats:
    sides = sparse.hstack(
        [side[:, :_SLOT_CONTEXTS] for side in (adjacent, adjacent.T.tocsr())], "csr", np.float32
    )
    rows, contexts = np.repeat(sides.sum(axis=1), np.diff(sides.indptr)), sides.sum(axis=0) ** 0.75
    pmi = np.log(sides.data * contexts.sum() / (rows * contexts[sides.indices]))
    sides.data = np.maximum(pmi, 0) * np.minimum(1, np.log1p(sides.data) / 1.5)
    sides.eliminate_zeros()
    common = sides[:_SLOT_WORDS]
    common.data *= np.repeat(np.maximum(common.power(2).sum(axis=1), 1e-9) ** -0.25, np.diff(common.indptr))
    axes, values = singular_vectors(
        common, min(_SLOT_WIDTH, 1 + common.shape[0] // _WORDS_PER_AXIS), rounds=3
    )
    return unit_rows(sides @ (axes * np.maximum(values, 1e-6) ** -0.75))


def forms_of(
    words: Sequence[str], counts: Counts, vectors: Floats, usage: Usage, languages: Languages
) -> Forms:
    units = unit_rows(vectors[:MOST_WORDS])
    units = whitened(units, whitening(units, counts[:MOST_WORDS], VECTOR_POWER, WIDEST))

    def cosines(pairs: Ids) -> tuple[Floats, Floats]:
        by_vector = pair_products(units, pairs)
        return by_vector, usage_cosines(usage, pairs) if usage.widths[0] else by_vector

    return find_forms(words, languages, cosines)


def usage_cosines(usage: Usage, pairs: Ids) -> Floats:
    return pair_products(usage.vectors[:, : usage.widths[0]], pairs) / np.float32(127**2)


def blended(vectors: Floats, forms: Forms) -> Floats:
    """Each vector at its own length, turned towards what the word's other forms say that it should be.

    `walked` says that `walk` lies where other words with `-ed` have their stems, so forms share their meaning
    and keep their grammar.
    """
    units, size, pairs = unit_rows(vectors), len(vectors), np.vstack([forms.pairs, forms.pairs[:, ::-1]])
    (words, others), weights = pairs.T, np.tile(forms.closeness**2, 2)
    kinds, sizes = np.unique(
        np.append(forms.endings, -forms.endings), return_inverse=True, return_counts=True
    )[1:]
    shares = (1 / (sizes[kinds] + _PRIOR_PAIRS)).astype(np.float32)
    shape = len(sizes), size
    shifts = (
        sparse.csr_array((shares, (kinds, words)), shape) - sparse.csr_array((shares, (kinds, others)), shape)
    ) @ units
    links = sparse.csr_array((weights, (words, others)), (size, size))
    kinds_of = sparse.csr_array((weights, (words, kinds)), shape[::-1])
    pulls, result = (_BLEND / (links.sum(axis=1) + _DOUBT))[:, None], np.empty_like(units)
    for part in row_blocks(size):
        turned = unit_rows(units[part] + (links[part] @ units + kinds_of[part] @ shifts) * pulls[part])
        result[part] = turned * np.linalg.norm(vectors[part], axis=1, keepdims=True)
    return result
