import numpy as np
import pytest

from nearword.search.building.usage import blended
from nearword.text.forms import Forms, find_forms
from nearword.text.languages import Languages
from tests.support.planted import CLUSTERS, train_model
from tests.support.shop import LOG

LANGUAGES = Languages({"Latn": "en", "Cyrl": "ru", "Hang": "ko"})


def families(words, languages=LANGUAGES, apart=()):
    def cosines(pairs):
        close = np.array([0.0 if words[b] in apart else 0.8 for _, b in pairs], np.float32)
        return close, close

    return [words[at] for at in find_forms(words, languages, cosines).families]


@pytest.mark.parametrize(
    "words",
    [
        ["walk", "walked", "walks"],
        ["кошка", "кошками"],
        ["자동차는", "자동차", "자동차에서는"],
        ["लड़का", "लड़के"],
    ],
)
def test_words_of_one_stem_that_are_used_alike_are_a_family(words):
    assert families(words) == words[:1] * len(words)


@pytest.mark.parametrize(
    "words", [["bus", "bush"], ["tea", "tear"], ["early", "earl"], ["car", "cartoon"], ["rtx4060", "rtx4080"]]
)
def test_look_alikes_are_not(words):
    assert families(words) == words


def test_one_stem_is_not_enough():
    assert families(["good", "goods", "car", "cars"], apart={"goods"}) == ["good", "goods", "car", "car"]


@pytest.mark.parametrize(
    ("pair", "languages"), [(["steel", "steele"], LANGUAGES), (["iran", "iraq"], Languages())]
)
def test_in_a_large_vocabulary_two_endings_must_recur(pair, languages):
    words = [*pair, "walk", "walked", "jump", "jumped", *map(str, range(3000))]
    assert families(words, languages)[:6] == [*pair, "walk", "walk", "jump", "jump"]


def test_each_script_gets_its_language_and_made_up_words_none():
    assert train_model(LOG, dim=12, epochs=1).stored.languages == LANGUAGES
    assert Languages.detect(["haus", "und", "schwarz", "tisch", "mit", "wasser"]).codes == {"Latn": "de"}
    assert Languages.detect([word for cluster in CLUSTERS for word in cluster]).codes == {}


def test_a_form_of_two_words_is_a_homonym():
    assert list(map(LANGUAGES.is_homonym, ["полка", "кошка", "стола", "tea"])) == [True, False, False, False]


def test_blending_shares_meaning_and_keeps_the_ending():
    random = np.random.default_rng(0)
    meanings, ending = random.normal(size=(200, 30)), random.normal(size=30)
    vectors = (np.vstack([meanings, meanings + ending]) + random.normal(size=(400, 30))).astype(np.float32)
    pairs = np.arange(400, dtype=np.int32).reshape(2, -1).T
    mixed = blended(vectors, Forms(None, pairs, np.ones(200, np.float32), np.ones(200, np.int32)))
    before, after = (each[200:] - each[:200] for each in (vectors, mixed))
    assert after.std(axis=0).mean() < 0.7 * before.std(axis=0).mean()
    assert after.mean(axis=0) @ ending > 0.9 * before.mean(axis=0) @ ending


def test_blending_changes_only_what_is_published():
    plain, mixed = (train_model(LOG, dim=12, epochs=2, threads=1, blend_forms=on) for on in (False, True))
    assert mixed.similarity("garden", "gardens") > plain.similarity("garden", "gardens")
    np.testing.assert_allclose(mixed.stored.lengths, plain.stored.lengths, rtol=1e-5)
    assert np.array_equal(mixed.stored.trained.inputs, plain.stored.trained.inputs)
