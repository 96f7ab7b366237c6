import numpy as np
import pytest

from nearword.training.postprocess.blending import blend_forms
from tests.support.planted import train_model
from tests.support.shop import LOG


def blended(words, *vectors):
    vectors = np.array(vectors, np.float32)
    blend_forms(words, vectors)
    return vectors


@pytest.mark.parametrize(
    "words", [("walk", "walked"), ("кошка", "кошками"), ("자동차는", "자동차를"), ("लड़का", "लड़के")]
)
def test_close_forms_turn_towards_each_other_once_and_keep_their_lengths(words):
    first, second = blended(words, [2, 0], [0.8, 0.6])
    weight = (0.8 - 0.35) / 0.65
    direction = np.array([1, 0]) + 0.5 * weight / (0.3 + weight) * np.array([0.8, 0.6])
    np.testing.assert_allclose(first, 2 * direction / np.linalg.norm(direction), atol=1e-6)
    assert np.linalg.norm(second) == pytest.approx(1)
    assert second @ [0.8, 0.6] == pytest.approx(first[0] / 2)


@pytest.mark.parametrize(
    ("words", "other"),
    [
        (("car", "card"), [0.2, 1]),
        (("car", "cartoon"), [0.8, 0.6]),
        (("june", "july"), [0.8, 0.6]),
        (("rtx4060", "rtx4080"), [0.8, 0.6]),
        (("italy", "italy's"), [0.8, 0.6]),
        (("car", "cars"), [0, 0]),
    ],
)
def test_strangers_long_endings_short_stems_and_part_numbers_stay(words, other):
    np.testing.assert_allclose(blended(words, [1, 0], other), [[1, 0], other], atol=1e-6)


def test_in_a_large_vocabulary_two_endings_must_recur():
    pairs = ["iran", "iraq", "walk", "walked", "jump", "jumped"]
    vectors = blended([*pairs, *map(str, range(2000))], *[[1, 0], [0.8, 0.6]] * 1003)
    assert [bool(vector[1]) for vector in vectors[:6:2]] == [False, True, True]


def test_the_option_changes_only_what_is_published():
    plain, mixed = (train_model(LOG, dim=12, epochs=2, threads=1, blend_forms=on) for on in (False, True))
    assert mixed.similarity("garden", "gardens") > plain.similarity("garden", "gardens")
    assert np.array_equal(mixed.stored.trained.inputs, plain.stored.trained.inputs)
