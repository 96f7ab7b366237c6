import numpy as np
import pytest

from nearword.evaluation.changes import compare as compare_with
from nearword.evaluation.gate import objections
from nearword.evaluation.recent import Recent
from nearword.lookups import Model
from nearword.model.alignment import rotate_onto
from tests.support.planted import CLUSTERS, TEXTS, learn_texts, planted_clusters, planted_texts, train_model


def compare(new, live, aligned):
    return compare_with(new, live, aligned, Recent.of(None, live, new), None)


@pytest.fixture(scope="module")
def live():
    return train_model(TEXTS, dim=12, threads=1).stored


def test_rotation_makes_versions_comparable_and_changes_no_neighbour(live):
    plain, rotated = (learn_texts(TEXTS, dim=12, threads=1, seed=2) for _ in range(2))
    assert rotate_onto(rotated.embeddings, live)
    plain, rotated = Model(plain.indexed()), Model(rotated.indexed())
    assert compare(plain.stored, live, True)["mean_cosine"] < 0.7
    assert compare(rotated.stored, live, True)["mean_cosine"] > 0.85
    for word in (CLUSTERS[0][0], CLUSTERS[0][0] + "s"):
        before, after = (
            dict(model.similar(word, 20, raw=True, resolve="subword")) for model in (plain, rotated)
        )
        assert after == pytest.approx(before, abs=1e-5)


def test_a_repeated_run_is_not_disturbed(live):
    again = learn_texts(TEXTS, dim=12, threads=1)
    assert rotate_onto(again.embeddings, live)
    assert np.array_equal(again.indexed().units, live.units)


def test_another_dimension_is_left_alone(live):
    assert not rotate_onto(learn_texts(TEXTS, dim=8, epochs=1).embeddings, live)


def test_the_report_lists_gained_and_lost_words(live):
    (gained,) = planted_clusters(1, seed=1)
    report = compare(train_model(planted_texts([gained, *CLUSTERS[1:]]), dim=12).stored, live, False)
    assert set(report["words_gained"]["commonest"]) == set(gained)
    assert set(report["words_lost"]["commonest"]) == set(CLUSTERS[0])
    assert report["neighbour_overlap"] > 0.8
    assert objections(report | {"scores": {}}) == []


@pytest.mark.parametrize(
    ("used", "after", "held"),
    [(3000, 0.59, False), (3000, 0.57, True), (100, 0.55, False), (100, 0.5, True), (100, None, True)],
)
def test_the_gate_allows_small_sets_more_noise(live, used, after, held):
    scores = {"set": {"before": {"score": 0.6, "used": used}, "after": {"score": after, "used": used}}}
    assert bool(objections(compare(live, live, True) | {"scores": scores})) == held


def test_words_seen_once_may_come_and_go():
    def catalogue(first_code):
        texts = [f"{text} sku{first_code + at}" for at, text in enumerate(TEXTS)]
        return train_model(texts, dim=12, epochs=2, algorithm="skipgram").stored

    report = compare(catalogue(10_000), catalogue(0), False)
    assert report["words_lost"]["count"] > 1400
    assert objections(report | {"scores": {}}) == []
