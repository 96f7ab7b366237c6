"""Models as each released format stored them. These files are never written again; a new format adds one."""

import json
import shutil
from pathlib import Path

import pytest

from nearword.lookups import Model
from nearword.model.folder import FORMAT
from tests.support.planted import train_model
from tests.support.shop import LOG


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_model_answers_as_it_did(format, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released") / f"format-{format}.zip", tmp_path)
    model, answers = Model.open(tmp_path / "model"), json.loads((tmp_path / "answers.json").read_bytes())
    assert model.stored.index.codes is not None
    for word, vector in answers["vectors"].items():
        assert model.vector(word, normalize=False, resolve="subword") == pytest.approx(vector, abs=1e-6)
    for word, neighbours in answers["neighbours"].items():
        assert dict(model.similar(word, 3, raw=True)) == pytest.approx(neighbours, abs=1e-5)
    for text, vector in answers.get("texts", {}).items():
        assert model.embed([text])[0] == pytest.approx(vector, abs=1e-6)
    assert model.resolve("enviroment").resolved == "environment"
    assert train_model(LOG, model.stored, epochs=1).similarity("laptop", "keyboard") > 0.5
