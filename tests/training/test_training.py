import math

import numpy as np
import pytest

from nearword.corpus.encoding.interner import BREAK
from nearword.errors import InvalidInput, NotFound
from nearword.options import Options
from nearword.training.chunks import Chunks
from nearword.training.sampling import sampling_tables
from tests.support.planted import (
    CLUSTERS,
    TEXTS,
    learn_texts,
    planted_clusters,
    planted_texts,
    purity,
    train_model,
)
from tests.support.training_cases import ALGORITHMS, HARD, with_softmax


@pytest.fixture(params=["cpu", "cuda", "cpu softmax", "cuda softmax"])
def recovery(request):
    """Trains on planted clusters with one back end, and gives the purity of the neighbours."""
    device, _, softmax = request.param.partition(" ")
    interpreted = device == "cuda" and request.getfixturevalue("gpu_without_proof").interpreted

    def recovery(clusters, documents, length, **options):
        options |= {"device": device, "dim": 12}
        if softmax:
            options = with_softmax(options) | {"epochs": 12 if "combine" in options else 3}
            documents //= 2
        elif interpreted:
            # The interpreter trains a thousand words a second.
            clusters, documents, length = planted_clusters(3, 4), 24, 12
            epochs = 2 if options.get("boundaries") == "concatenate" else 1
            options = {"epochs": epochs, "lr": 0.3, "sample": 0} | options
            if "combine" in options:
                both_summed = options["algorithm"] == "fasttext-cbow"
                options |= {"epochs": 5, "lr": 0.005} if both_summed else {"epochs": 2, "lr": 0.05}
        model = train_model(planted_texts(clusters, documents, length), **options)
        return purity(model, clusters, min(3, len(clusters[0]) - 2), raw=interpreted)

    return recovery


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("case", HARD)
def test_recovers_clusters_of_a_small_vocabulary(recovery, algorithm, case):
    assert recovery(planted_clusters(5, 10), 500, 50, algorithm=algorithm, **HARD[case]) > 0.95


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:])
@pytest.mark.parametrize("window", [5, 20])
def test_recovers_clusters_with_sums(recovery, algorithm, window):
    assert recovery(CLUSTERS, 1500, 12, algorithm=algorithm, combine="sum", window=window) > 0.95


@pytest.mark.parametrize("negative", [1, 5, 13])
def test_cbow_recovers_clusters_when_it_reuses_negatives(monkeypatch, negative):
    monkeypatch.setattr("nearword.training.cpu.backend._CACHED_BYTES", 0)
    model = train_model(TEXTS, dim=12, algorithm="cbow", negative=negative, threads=1, device="cpu")
    assert purity(model, CLUSTERS, 3) > 0.95


def test_recovers_clusters_in_output_rows(recovery):
    assert recovery(CLUSTERS, 1500, 12, algorithm="cbow", vectors="output") > 0.95


def test_losses_are_means_that_fall_from_the_untrained_value():
    assert learn_texts(TEXTS, dim=12, epochs=1, lr=1e-3).origin["losses"] == [
        pytest.approx(6 * math.log(2), rel=0.02)
    ]
    losses = learn_texts(TEXTS, dim=12, epochs=4).origin["losses"]
    assert len(losses) == 4
    assert losses[0] > losses[-1] > 0


def test_one_thread_and_one_seed_repeat_exactly():
    first, again, other = (learn_texts(TEXTS, dim=12, threads=1, seed=seed).embeddings for seed in (3, 3, 4))
    assert np.array_equal(first.vectors, again.vectors)
    assert np.array_equal(first.ngrams.rows, again.ngrams.rows)
    assert not np.allclose(first.vectors, other.vectors)


def test_plain_fasttext_vectors_are_the_mean_of_a_words_rows():
    embeddings = learn_texts(TEXTS, dim=12, vectors="input", whiten=False).embeddings
    # No two of these random words share a 6-gram, so each word's own row equals its 6-grams' rows.
    word = embeddings.words[0]
    rows = embeddings.ngrams.rows[embeddings.ngrams.find(embeddings.ngrams.scheme.hash([word])[1])]
    np.testing.assert_allclose(embeddings.vectors[0], (rows.sum(0) + rows[3]) / (len(rows) + 1), atol=1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_divergence_is_an_error(algorithm):
    with pytest.raises(InvalidInput, match=r"diverged.*`lr`"):
        learn_texts(TEXTS, algorithm=algorithm, dim=12, lr=50)


@pytest.mark.parametrize("texts", [[], ["", " ?! "], ["one one one"], ["one", "word", "a", "line"]])
def test_no_usable_text_is_an_error(texts):
    with pytest.raises(InvalidInput) as raised:
        learn_texts(texts, dim=12)
    assert raised.value.code == "no_usable_text"


def test_a_word_that_never_had_a_neighbour_gets_no_random_vector():
    model = train_model([*TEXTS, *["alone"] * 20], algorithm="skipgram", dim=12)
    with pytest.raises(NotFound):
        model.vector("alone")


def chunks_of(tmp_path, tokens, chunk_tokens=3000, **options):
    np.array(tokens, np.int32).tofile(tmp_path / "tokens")
    chunks = Chunks(tmp_path / "tokens", max(tokens) + 1, Options(**{"window": 5} | options))
    return [chunks.read(spans) for spans in chunks.deal(chunk_tokens, np.random.default_rng(0))]


@pytest.mark.parametrize("line", [2, 100_000])
@pytest.mark.parametrize("boundaries", ["isolate", "concatenate", "pad"])
def test_chunks_are_even_and_hold_each_token_once_whatever_the_line_length(tmp_path, line, boundaries):
    tokens = np.insert(np.arange(100_000), np.arange(line, 100_001, line), BREAK)
    words = [
        chunk[(chunk >= 0) & (chunk < 100_000)]
        for chunk in chunks_of(tmp_path, tokens, boundaries=boundaries)
    ]
    assert np.array_equal(np.sort(np.concatenate(words)), np.arange(100_000))
    assert max(map(len, words)) < 5000


@pytest.mark.parametrize(
    ("boundaries", "runs"),
    [
        ("isolate", [[0, 1], [2]]),
        ("concatenate", [[0, 1, 2]]),
        ("pad", [[3, 3, 0, 1, 4, 4], [3, 3, 2, 4, 4]]),
    ],
)
def test_boundaries(tmp_path, boundaries, runs):
    (chunk,) = chunks_of(tmp_path, [0, 1, BREAK, 2, BREAK], boundaries=boundaries, window=2)
    found = [list(run[run != BREAK]) for run in np.split(chunk, np.flatnonzero(chunk == BREAK))]
    assert [run for run in found if run and min(run) < 3] == runs


def test_sampling_tables_give_the_published_distributions():
    counts = 10**6 // np.arange(1, 2001)
    keep, noise = sampling_tables(counts, 1e-3, 0.75, markers=0)
    own = noise[:, 0] / 2**31
    drawn = (own + np.bincount(noise[:, 1], 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(drawn, counts**0.75 / (counts**0.75).sum(), rtol=1e-5)
    share = counts[0] / counts.sum()
    assert keep[0] / 2**31 == pytest.approx(math.sqrt(1e-3 / share) + 1e-3 / share)
    assert keep[-1] == 2**31 - 1
