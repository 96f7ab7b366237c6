"""Learns from clicks how much a word's rarity and burstiness should count in a query.

BM25 lets a query's rarest word decide. Shoppers mostly want every word, so their clicks flatten that.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from nearword.arrays import Floats
from nearword.search.building.text_table import Passages

Words = tuple[int, ...]

MOST_FITTED = 3000  # queries
_TERMS, _CLICKED, _RIVALS = 8, 8, 60  # for each query
_RIDGE = 5
_K1, _B = 1.2, 0.75


def click_factors(passages: Passages, clicks: Iterable[tuple[Words, Mapping[Words, float]]]) -> Floats:
    """For each word, a factor for its weight, so that clicked documents outrank the corpus's other hits."""
    from scipy.optimize import minimize  # slow to load
    from scipy.special import logsumexp

    columns, lengths = passages.counts.tocsc(), passages.counts.sum(axis=1)
    found_in = np.diff(columns.indptr)
    idf = np.log1p((len(lengths) - found_in + 0.5) / (found_in + 0.5))
    features = np.log(np.column_stack([np.full(len(idf), np.e), idf.clip(1), passages.burstiness]))
    features[:, 1:] -= np.average(features[:, 1:], 0, found_in)

    def bm25(counts: Floats, length: Floats) -> Floats:
        return counts / (counts + _K1 * (1 - _B + _B * length[:, None] / mean_length))

    mean_length, terms, tables, targets = lengths.mean(), [], [], []
    for query, documents in clicks:
        rows = np.unique(passages.members[list(query)].indices)[:_TERMS]
        clicked = sorted(filter(None, documents), key=documents.__getitem__)[-_CLICKED:]
        if len(rows) < 2 or not clicked:
            continue
        sizes = np.array(list(map(len, clicked)))
        own = np.add.reduceat(
            passages.members[np.concatenate(clicked)][:, rows].toarray(), sizes.cumsum() - sizes
        )
        hits = columns[:, rows]
        held = np.unique(hits.indices)
        rivals = bm25(hits[held].toarray(), lengths[held]) * idf[rows]
        rivals = rivals[np.argsort(-rivals.sum(axis=1))[:_RIVALS]]
        table, target = np.zeros((_CLICKED + _RIVALS, _TERMS)), np.zeros(_CLICKED + _RIVALS)
        table[: len(own), : len(rows)] = bm25(own, sizes) * idf[rows]
        table[_CLICKED : _CLICKED + len(rivals), : len(rows)] = rivals
        target[: len(own)] = [documents[document] for document in clicked]
        terms.append(np.pad(rows, (0, _TERMS - len(rows))))
        tables.append(table)
        targets.append(target / target.sum())
    if not terms:
        return np.ones(len(passages.word_rows), np.float32)
    described, scored, wanted, usual = (
        features[np.array(terms)],
        np.array(tables),
        np.array(targets),
        np.array([0, 0, 1]),
    )

    def loss(powers: Floats) -> float:
        scores = np.einsum("qdt,qt->qd", scored, np.exp(described @ (usual + powers)))
        return float(
            logsumexp(scores, axis=1).sum() - (wanted * scores).sum() + _RIDGE * powers[1:] @ powers[1:]
        )

    powers = minimize(loss, np.zeros(3), method="L-BFGS-B", bounds=[(-2, 2), (-1, 1), (-1, 1)]).x
    return np.append(np.exp(features[:, 1:] @ powers[1:]), 1)[passages.word_rows].astype(np.float32)
