import json
import zlib
from hashlib import sha256

import numpy as np
import pytest

from nearword.errors import InvalidInput
from nearword.lookups import Model
from nearword.model.folder import MANIFEST
from nearword.model.vocabulary import Vocabulary
from tests.support.planted import CLUSTERS, TEXTS, learn_texts, train_model


@pytest.fixture(scope="module")
def model():
    return train_model(TEXTS, dim=12)


@pytest.fixture
def folder(model, tmp_path):
    model.stored.write(tmp_path / "model")
    return tmp_path / "model"


def test_a_written_model_answers_as_before(model, folder):
    files = json.loads((folder / MANIFEST).read_bytes())["files"]
    assert files["vectors.npy"]["sha256"] == sha256((folder / "vectors.npy").read_bytes()).hexdigest()
    reopened = Model.open(folder)
    for word in (CLUSTERS[0][0], CLUSTERS[0][0] + "s"):
        assert reopened.similar(word) == model.similar(word)
        assert np.array_equal(reopened.vector(word, normalize=False), model.vector(word, normalize=False))


def test_damage_is_named(folder):
    data = (folder / "vectors.npy").read_bytes()
    (folder / "vectors.npy").write_bytes(data[:-1])
    with pytest.raises(InvalidInput, match=r"vectors\.npy has the wrong size"):
        Model.open(folder)
    (folder / MANIFEST).unlink()
    with pytest.raises(InvalidInput, match=r"manifest\.json is missing"):
        Model.open(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / MANIFEST).write_text(json.dumps({"format": 99}))
    with pytest.raises(InvalidInput, match="Upgrade"):
        Model.open(folder)


def test_vectors_that_are_not_finite_are_never_indexed():
    learned = learn_texts(TEXTS, dim=12)
    learned.embeddings.ngrams.rows[5, 5] = np.nan
    with pytest.raises(InvalidInput, match="NaN"):
        learned.indexed()


def test_words_with_the_same_checksum_stay_apart():
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    words = Vocabulary.of(["plumless", "ёж", "buckeroo"])
    assert [words.find(word) for word in words] == [0, 1, 2]
    assert Vocabulary.of(["plumless"]).find("buckeroo") is None


def test_indexing_leaves_the_embeddings_as_they_were():
    learned = learn_texts(TEXTS, dim=12)
    before = learned.embeddings.vectors.copy()
    learned.indexed()
    np.testing.assert_array_equal(learned.embeddings.vectors, before)
