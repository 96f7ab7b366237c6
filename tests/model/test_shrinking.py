"""A large model keeps its vectors at 16 bits, and only hashes of its rare words."""

import numpy as np
import pytest

import nearword
from nearword.evaluation.changes import compare
from nearword.evaluation.recent import Recent
from nearword.evaluation.scores import score
from nearword.lookups import Model
from nearword.model.alignment import rotate_onto
from nearword.model.folder import served_bytes
from nearword.model.parts import RareWords, Sample
from nearword.packing import PackedRows
from nearword.search.building import shrinking
from tests.support.planted import learn_texts, train_model
from tests.support.shop import LOG

TEXTS = [*LOG, "the laptob and the dcd-771 order"]
OPTIONS = {"min_count": 2, "epochs": 3, "threads": 1}


@pytest.fixture(scope="module")
def whole():
    return train_model(TEXTS, **OPTIONS)


@pytest.fixture(scope="module")
def folder(whole, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shrinking, "PACKED_FROM", 0)
        patch.setattr(shrinking, "SMALL_CORPUS", 0)
        shrinking.shrunk(whole.stored).write(folder := tmp_path_factory.mktemp("shrunk") / "model")
    return folder


@pytest.fixture(scope="module")
def shrunk(folder):
    return Model.open(folder)


def test_it_is_smaller(whole, shrunk, folder, tmp_path):
    whole.save(tmp_path / "whole")
    assert isinstance(shrunk.stored.units, PackedRows)
    assert RareWords not in shrunk.stored.parts
    assert served_bytes(tmp_path / "whole") - served_bytes(folder) > 0.45 * whole.stored.units.nbytes


def test_its_vectors_are_the_same_to_four_places_and_of_unit_length(whole, shrunk):
    for word in whole.stored.words:
        vector = shrunk.vector(word)
        assert vector.dtype == np.float32
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-6)
        np.testing.assert_allclose(vector, whole.vector(word), atol=5e-5)


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.similar("laptop", 50),
        lambda model: model.similar("laptopp", 100, raw=True),
        lambda model: model.similar("laptop", 100, raw=True, min_count=300),
        lambda model: model.forms("laptop"),
        lambda model: model.analogy("laptop", "laptops", "garden", 100),
        lambda model: model.analogy("laptop", "laptops", "garden", 100, method="mul"),
        lambda model: [(each.word, each.score) for each in model.expand("keyboard")[0].related],
        lambda model: [((pair.word, pair.synonym), pair.score) for pair in model.synonyms()],
        lambda model: enumerate(model.embed(["black laptopp dcd771 laptob"])[0]),
    ],
)
def test_it_answers_alike(whole, shrunk, ask):
    expected = dict(ask(whole))
    assert expected
    assert dict(ask(shrunk)) == pytest.approx(expected, abs=5e-4)


def test_it_still_knows_its_rare_words_and_so_does_a_model_that_goes_on_from_it(shrunk):
    for model in (shrunk, train_model(LOG[:500], shrunk.stored, epochs=1)):
        assert model.tables.words.is_rare("laptob")
        assert not model.tables.words.is_rare("laptoq")
        assert model.expand("dcd771")[0].resolved == "dcd-771"


@pytest.mark.parametrize("format", ["word2vec-binary", "fasttext", "compact"])
def test_an_export_has_its_vectors_and_an_import_is_never_packed(shrunk, format, tmp_path, monkeypatch):
    monkeypatch.setattr(shrinking, "PACKED_FROM", 0)
    nearword.export(shrunk, tmp_path / "file", format)
    imported = nearword.load(tmp_path / "file").stored
    assert imported.units.dtype == np.float32
    np.testing.assert_allclose(
        imported.units, shrunk.stored.floats, atol=0.01 if format == "compact" else 1e-5
    )


def test_the_next_night_is_judged_against_it(whole, shrunk):
    again = learn_texts(TEXTS, **OPTIONS).embeddings
    before = again.vectors.copy()
    assert rotate_onto(again, shrunk.stored)
    np.testing.assert_array_equal(again.vectors, before)
    text = whole.stored.parts[Sample].tokens
    expected, changes = (compare(each.stored, each.stored, True, Recent(), text) for each in (whole, shrunk))
    assert changes["self_scores"]["old_text"] == pytest.approx(expected["self_scores"]["old_text"], abs=1e-3)
    rows = [["laptop", "laptops", "garden", "gardens"], ["shirt", "jacket", "coffee", "espresso"]]
    assert score(shrunk, "analogy", rows) == score(whole, "analogy", rows)
