"""The exact softmax on the CPU, and the draws that it shares with the GPU."""

import math

import numpy as np
import pytest

from benchmarks.gpu.cases import ALGORITHMS, STEPS, with_softmax
from benchmarks.gpu.corpora import generate, pack, unpack
from nearword.errors import InvalidInput
from nearword.limits import MIB, Limits
from nearword.options import Options
from nearword.text.interner import BREAK
from nearword.training.cpu.arrays import NumpyArrays
from nearword.training.reference import START, STOP
from nearword.training.softmax import SoftmaxBackend
from nearword.training.trainer import pose
from tests.support.planted import CLUSTERS, TEXTS, learn_texts
from tests.support.reference import TOKENS, check_against_autograd

PADDED = [START, START, 0, 1, 2, STOP, STOP, BREAK, START, START, 3, STOP, STOP]


def on_cpu(problem):
    return SoftmaxBackend(problem, NumpyArrays(), MIB)


@pytest.mark.parametrize("options", STEPS, ids=str)
def test_softmax_follows_cross_entropy(options):
    check_against_autograd(on_cpu, PADDED if "boundaries" in options else TOKENS, **with_softmax(options))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_softmax_losses_fall_from_the_even_guess_towards_the_entropy(algorithm):
    def losses(**options):
        return learn_texts(TEXTS[:400], algorithm=algorithm, loss="softmax", dim=12, **options).origin[
            "losses"
        ]

    assert losses(epochs=1, lr=1e-4) == [pytest.approx(math.log(96), rel=0.01)]
    chances = 1 / np.arange(1, 13) / (1 / np.arange(1, 13)).sum()
    assert losses(epochs=20, sample=0)[-1] == pytest.approx(-chances @ np.log(chances), rel=0.05)


def test_softmax_repeats_exactly():
    first, again = (learn_texts(TEXTS, loss="softmax", dim=12, epochs=1).embeddings for _ in range(2))
    assert np.array_equal(first.vectors, again.vectors)


def test_softmax_without_neighbours_is_an_error():
    with pytest.raises(InvalidInput, match="No word has a neighbour"):
        learn_texts(["one", "word", "a", "line"], loss="softmax")


@pytest.fixture(params=["numpy", "torch"])
def drawing(request, tmp_path):
    """A back end whose arrays are seeded, its problem and the text."""
    arrays = NumpyArrays()
    if request.param == "torch":
        request.getfixturevalue("gpu")
        arrays = pytest.importorskip("nearword.training.cuda.arrays").TorchArrays()
    arrays.seed(0)
    sample = generate(2, 5, 100, 2000)
    corpus = sample.corpus(tmp_path / "ids")
    problem, _ = pose(corpus, Options(algorithm="skipgram", sample=0.02).for_corpus(10**6, 10), Limits())
    return SoftmaxBackend(problem, arrays, MIB), corpus.counts, arrays.upload(sample.ids)


def test_subsampling_and_reaches_follow_the_options(drawing):
    backend, counts, tokens = drawing
    tokens, firsts, lasts, _ = (np.array(part.tolist()) for part in backend._windows(tokens))
    ratio = 0.02 * counts.sum() / counts
    assert np.count_nonzero(tokens == BREAK) == 100
    np.testing.assert_allclose(
        np.bincount(tokens[tokens != BREAK]), counts * np.minimum(1, np.sqrt(ratio) + ratio), rtol=0.03
    )
    for reaches in (np.arange(len(tokens)) - firsts, lasts - np.arange(len(tokens))):
        np.testing.assert_allclose(np.bincount(reaches)[1:] / len(tokens), [0.2] * 5, rtol=0.03)


def test_negatives_follow_the_noise_distribution(drawing):
    backend, counts, _ = drawing
    drawn = np.bincount(backend._negatives(300_000).tolist())
    np.testing.assert_allclose(drawn / drawn.sum(), counts**0.75 / (counts**0.75).sum(), rtol=0.03)


def test_a_packed_corpus_keeps_its_text_and_scores_a_model(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(TEXTS))
    pairs = [
        f"{CLUSTERS[0][0].upper()}\t{word}\t{9 * (at == 0)}" for at in (0, 1) for word in CLUSTERS[at][1:]
    ]
    (tmp_path / "near.tsv").write_text("\n".join([*pairs, "unknown\twords\t1"]))
    pack(tmp_path / "corpus.txt", [tmp_path / "near.tsv"], tmp_path / "packed")
    sample = unpack(tmp_path / "packed")
    assert [sample.words[word] for word in sample.ids if word != BREAK] == " ".join(TEXTS).split()
    assert len(sample.sets["near"]) == len(pairs)
    # The best that two levels of rating allow.
    assert sample.scores(learn_texts(TEXTS, dim=12).embeddings) == pytest.approx([math.sqrt(3) / 2], abs=0.01)
