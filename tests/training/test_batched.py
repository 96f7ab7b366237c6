"""The exact softmax on the CPU, and the draws that it shares with the GPU."""

import math

import numpy as np
import pytest

from nearword.corpus.encoding.interner import BREAK
from nearword.errors import InvalidInput
from nearword.limits import MIB, Limits
from nearword.options import Options
from nearword.training.cpu.arrays import NumpyArrays
from nearword.training.cuda.reference import START, STOP
from nearword.training.options import for_corpus
from nearword.training.softmax import SoftmaxBackend
from nearword.training.tasks import prepare_task
from tests.support.planted import TEXTS, learn_texts
from tests.support.reference import TOKENS, check_against_autograd
from tests.support.samples import generate
from tests.support.training_cases import ALGORITHMS, STEPS, with_softmax

PADDED = [START, START, 0, 1, 2, STOP, STOP, BREAK, START, START, 3, STOP, STOP]


def on_cpu(task):
    return SoftmaxBackend(task, NumpyArrays(), MIB)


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
    """A back end whose arrays are seeded, its task and the text."""
    arrays = NumpyArrays()
    if request.param == "torch":
        request.getfixturevalue("gpu")
        arrays = pytest.importorskip("nearword.training.cuda.arrays").TorchArrays()
    arrays.seed(0)
    sample = generate(2, 5, 100, 2000)
    corpus = sample.corpus(tmp_path / "ids")
    task, _ = prepare_task(
        corpus, for_corpus(Options(algorithm="skipgram", sample=0.02), 10**6, 10), Limits()
    )
    return SoftmaxBackend(task, arrays, MIB), corpus.counts, arrays.upload(sample.ids)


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
