import gc
import json
import shutil
import sys
import zlib
from pathlib import Path

import numpy as np
import psutil
import pytest

from nearword.checksums import CHECKSUMS, write_checksums
from nearword.errors import InvalidInput
from nearword.lookups import Model
from nearword.model.folder import MANIFEST, read_folder, served_bytes
from nearword.model.mapping import map_array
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
    reopened = Model.open(folder)
    for word in (CLUSTERS[0][0], CLUSTERS[0][0] + "s"):
        assert reopened.similar(word) == model.similar(word)
        assert np.array_equal(reopened.vector(word, normalize=False), model.vector(word, normalize=False))


def test_a_flipped_bit_or_a_missing_file_is_named(folder):
    for path in sorted(folder.iterdir()):
        data = path.read_bytes()
        for at in (10, len(data) - 4):
            path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            with pytest.raises(InvalidInput, match="no whole model" if path.name == CHECKSUMS else path.name):
                Model.open(folder)
        path.unlink()
        with pytest.raises(InvalidInput, match="checksums" if path.name == CHECKSUMS else "is missing"):
            Model.open(folder)
        path.write_bytes(data)


@pytest.mark.parametrize("archive", ["format-1.zip", "format-2.zip"])
def test_the_checksums_of_earlier_formats_are_checked(tmp_path, archive):
    shutil.unpack_archive(Path(__file__).with_name("released") / archive, tmp_path)
    vectors = tmp_path / "model/vectors.npy"
    vectors.write_bytes(vectors.read_bytes()[:-400] + bytes(400))
    with pytest.raises(InvalidInput, match=r"vectors\.npy does not match"):
        Model.open(tmp_path / "model")


def test_serving_needs_none_of_the_tables_for_training(folder):
    needed = {name for name in read_folder(folder).arrays if not name.startswith("base_")}
    size = served_bytes(folder)
    (folder / "base_inputs.npy").unlink()
    assert set(read_folder(folder, training=False).arrays) == needed
    assert served_bytes(folder) == size


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists mappings")
def test_a_mapped_array_holds_no_descriptor_and_is_unmapped_with_its_last_view(tmp_path):
    table, process = np.arange(90_000, dtype=np.float32).reshape(-1, 9), psutil.Process()
    np.save(path := tmp_path / "table.npy", table)
    row = map_array(path)[-1]
    assert np.array_equal(row, table[-1])
    assert not row.flags.writeable
    assert str(path) not in [file.path for file in process.open_files()]
    assert str(path) in [mapping.path for mapping in process.memory_maps()]
    del row
    assert str(path) not in [mapping.path for mapping in process.memory_maps()]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists mappings")
def test_a_model_that_has_answered_is_unmapped_without_a_garbage_collection(folder):
    def is_mapped():
        return any(str(folder) in mapping.path for mapping in psutil.Process().memory_maps())

    Model.open(folder).warm_up()  # compiling leaves cycles of its own
    gc.collect()
    gc.disable()
    try:
        used = Model.open(folder)
        used.warm_up()
        used.synonyms()
        assert is_mapped()
        del used
        assert not is_mapped()
    finally:
        gc.enable()


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / MANIFEST).write_text(json.dumps({"format": 99}))
    write_checksums(folder)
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
