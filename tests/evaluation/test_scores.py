import numpy as np
import pytest
from gensim.models import KeyedVectors

from nearword.embeddings import Embeddings
from nearword.evaluation.scores import score
from nearword.evaluation.sets import read_evaluation_set
from nearword.lookups import Model
from nearword.model.stored import StoredModel
from nearword.text.tokenizer import Tokenizer
from tests.support.planted import CLUSTERS, TEXTS, train_model

WORDS = [word for cluster in CLUSTERS for word in cluster]


@pytest.fixture(scope="module")
def model():
    """Trained words of one cluster lie so close that rounding would decide between them."""
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(8, 12)), 12, axis=0) + 0.5 * random.normal(size=(96, 12))
    embeddings = Embeddings(WORDS, np.ones(96, np.int64), vectors.astype(np.float32))
    return Model(StoredModel.build(embeddings, Tokenizer(), {}))


@pytest.fixture(scope="module")
def gensim_vectors(model):
    vectors = KeyedVectors(12)
    vectors.add_vectors(list(model.stored.words), model.stored.units)
    return vectors


def scored(model, path):
    return score(model, **read_evaluation_set(path.read_bytes(), path.name), resolve="exact")


def test_similarity_agrees_with_gensim(model, gensim_vectors, tmp_path):
    random = np.random.default_rng(0)
    pairs = [random.choice([*WORDS[:30], "unseen"], 2, replace=False) for _ in range(200)]
    lines = [
        f"{a.title()}\t{b}\t{random.integers(4) + 2 * ((a in CLUSTERS[0]) == (b in CLUSTERS[0]))}"
        for a, b in pairs
    ]
    (path := tmp_path / "pairs.tsv").write_text("\n".join(["# a comment", *lines]))
    _, spearman, unknown_percent = gensim_vectors.evaluate_word_pairs(path)
    ours = scored(model, path)
    assert ours["score"] == pytest.approx(spearman.statistic, abs=1e-3)
    assert ours["coverage"] == pytest.approx(1 - unknown_percent / 100) != 1


def test_analogies_agree_with_gensim(model, gensim_vectors, tmp_path):
    random = np.random.default_rng(0)
    lines = [
        " ".join([a, b, c, d])
        for _ in range(600)
        for a, c in [random.choice(CLUSTERS[0], 2, replace=False)]
        for b, d in [random.choice([*CLUSTERS[1], "unseen"], 2, replace=False)]
    ]
    (path := tmp_path / "questions.txt").write_text("\n".join([": section", *lines]))
    expected, sections = gensim_vectors.evaluate_word_analogies(path)
    ours = scored(model, path)
    assert 0 < ours["score"] == pytest.approx(expected, abs=1e-4)
    assert ours["used"] == len(sections[-1]["correct"]) + len(sections[-1]["incorrect"]) < 600


def test_typos_count_only_unseen_spellings_of_known_words():
    first, second, other = CLUSTERS[0][0], CLUSTERS[0][1], CLUSTERS[1][0]
    rows = [[first + first[-1], first], [first + first[-1], other], [second, first], ["x", "unseen"]]
    result = score(train_model(TEXTS, dim=12), "typos", rows)
    assert (result["score"], result["used"]) == (0.5, 2)
