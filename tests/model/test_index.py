import faiss
import numpy as np
import pytest

from nearword.model.index import codes
from nearword.model.index.search import exact_search
from nearword.model.index.tuning import build_index


def clustered(words, dim):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(words // 100, dim))[random.integers(words // 100, size=words)]
    vectors = (vectors + 0.7 * random.normal(size=(words, dim))).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(("unclustered_up_to", "factory"), [(10**6, "PQ"), (1000, "IVF")])
@pytest.mark.parametrize("k", [11, 60])
def test_recall_holds_on_other_words_and_scores_are_exact(monkeypatch, unclustered_up_to, factory, k):
    monkeypatch.setattr(codes, "CLUSTERED_ABOVE", unclustered_up_to)
    vectors = clustered(15_000, 33)
    built = build_index(vectors)
    assert built.tuning.factory.startswith(factory)
    assert built.tuning.recall_at_10 >= 0.99

    queries = vectors[::37].copy()
    ids, scores = built.search(queries, k)
    cosines = queries @ vectors.T
    best = np.argsort(-cosines, axis=1)[:, :k]
    assert np.mean([np.isin(found, true).mean() for found, true in zip(ids, best, strict=True)]) >= 0.99
    np.testing.assert_allclose(scores, np.take_along_axis(cosines, ids, axis=1), atol=1e-6)
    assert (np.diff(scores) <= 0).all()
    assert all(len(set(found)) == k for found in ids.tolist())


def test_exact_search_spans_its_blocks():
    vectors = clustered(9000, 8)
    ids, scores = exact_search(vectors, vectors[:500], 7)
    cosines = vectors[:500] @ vectors.T
    np.testing.assert_allclose(scores, -np.sort(-cosines)[:, :7], atol=1e-6)
    np.testing.assert_allclose(scores, np.take_along_axis(cosines, ids, axis=1), atol=1e-6)


def test_a_second_cluster_lies_in_another_direction_than_the_first():
    centres = np.array([[1, 0.3, 0], [1, 0.4, 0], [1, 0, 0.45], [0, 1, 0]], np.float32)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    assert codes.assign_clusters(np.array([[1, 0, 0], [0, 1, 0]], np.float32), centres).tolist() == [
        [0, 2],
        [3, 1],
    ]


def test_k_may_exceed_the_vocabulary():
    ids, _ = build_index(clustered(100, 4)).search(clustered(100, 4)[:1], 500)
    assert sorted(ids[0]) == list(range(100))


@pytest.mark.parametrize("words", [1000, 9000, 15_000])
def test_an_answer_does_not_depend_on_the_other_queries(words):
    vectors = clustered(words, 40)
    built = build_index(vectors)
    together = built.search(vectors[:20], 11)
    alone = [
        np.concatenate(part)
        for part in zip(*(built.search(row[None], 11) for row in vectors[:20]), strict=True)
    ]
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("dim", [1, 7, 13, 100])
def test_flat_codes_are_those_that_faiss_would_give(dim):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(2500, dim)).astype(np.float32)
    ours = codes.flat_codes(vectors, random)[1]
    theirs = faiss.IndexPQFastScan(ours.d, ours.M, 4)
    theirs.pq, theirs.is_trained = ours.pq, True
    theirs.add(np.pad(vectors, ((0, 0), (0, dim % 2))))
    assert np.mean(ours.reconstruct_n() == theirs.reconstruct_n()) > 0.9999
