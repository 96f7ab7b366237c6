import json
import subprocess
import sys

import numpy as np
import pytest

import nearword
from nearword.files import write_whole
from tests.support.planted import CLUSTERS, TEXTS, purity
from tests.support.server import QUICK

REPEATABLE = QUICK | {"threads": 1, "device": "cpu"}
WORD = CLUSTERS[0][0]


@pytest.fixture(scope="module")
def model():
    return nearword.train(iter(TEXTS), **REPEATABLE)


def test_texts_files_and_the_service_give_the_same_model(model, server, tmp_path):
    assert purity(model, CLUSTERS) > 0.9
    halves = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path, texts in zip(halves, (TEXTS[:700], TEXTS[700:]), strict=True):
        path.write_text("\n".join(texts))
    (records := tmp_path / "all.jsonl").write_text("\n".join(json.dumps({"body": text}) for text in TEXTS))
    server.train("python-same", threads=1)
    for other in (
        nearword.train(halves, nearword.Options(**REPEATABLE)),
        nearword.train(str(records), field="body", **REPEATABLE),
        nearword.open_published("python-same@1", server.data_dir),
    ):
        np.testing.assert_array_equal(other.vector(WORD), model.vector(WORD))


def test_save_export_and_load(model, tmp_path):
    model.save(tmp_path / "saved")
    assert nearword.load(tmp_path / "saved").similar(WORD + "s") == model.similar(WORD + "s")
    nearword.export(model, tmp_path / "model.bin", "fasttext")
    np.testing.assert_allclose(
        nearword.load(tmp_path / "model.bin").vector(WORD), model.vector(WORD), atol=1e-4
    )
    with pytest.raises(FileNotFoundError):
        nearword.load(tmp_path / "absent")


def test_training_goes_on_from_a_base_and_reports(model):
    phases = set()
    more = nearword.train(
        [f"novelty {text}" for text in TEXTS[::8]],
        base=model,
        device="cpu",
        progress=lambda phase, done, **facts: phases.add(phase),
    )
    assert {more.resolve(word).match for word in ("novelty", CLUSTERS[1][0])} == {"exact"}
    assert "training" in phases


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [
        ([["a", "list"], ["of", "tokens"]], {}, "join"),
        (["a text", float("nan")], {}, "Text 1 is a float"),
        ([__file__, __file__], {}, "give `Path`s"),
        (TEXTS, {"field": "body"}, "for files"),
        (TEXTS, {"window": 0}, "`window`"),
        ([], {}, "corpus"),
    ],
)
def test_bad_input_names_its_cause(corpus, options, cause):
    with pytest.raises(nearword.NearwordError, match=cause):
        nearword.train(corpus, **REPEATABLE | options)


def test_a_wrong_data_folder_is_named_and_not_made(tmp_path):
    with pytest.raises(nearword.NearwordError, match="absent"):
        nearword.open_published(data_dir=tmp_path / "absent")
    assert not any(tmp_path.iterdir())


def test_a_write_that_fails_leaves_the_earlier_file(tmp_path):
    def blocks():
        yield b"half"
        raise ConnectionError

    (file := tmp_path / "model.bin").write_text("earlier")
    with pytest.raises(ConnectionError):
        write_whole(file, blocks())
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "earlier")


def test_the_public_names_load_on_first_use():
    assert all(getattr(nearword, name).__name__ == name for name in nearword.__all__)
    assert not hasattr(nearword, "absent")
    script = "import sys, nearword; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
