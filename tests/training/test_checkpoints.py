from itertools import count

import numpy as np
import pytest

from nearword.corpus.reading.readers import Reader
from nearword.learning import learn
from nearword.options import Options
from tests.support.planted import TEXTS


class FolderCheckpoints:
    """Takes one checkpoint, before the step of the given number."""

    def __init__(self, folder, at):
        self.folder, self.at, self.steps = folder, at, count()

    def due(self):
        return next(self.steps) == self.at

    def keep(self, write, size):
        self.folder.mkdir()
        write(self.folder)

    def latest(self):
        return self.folder if self.folder.exists() else None


def run(tmp_path, at=None, texts=TEXTS, **options):
    """What was learnt, and the share of training that was first reported."""
    shares = []
    reader = Reader(progress=lambda _, done, **facts: "words_per_second" in facts and shares.append(done))
    scratch = tmp_path / f"scratch{len(list(tmp_path.iterdir()))}"
    scratch.mkdir()
    options = Options(**{"dim": 12, "epochs": 4, "threads": 1, "device": "cpu"} | options)
    store = FolderCheckpoints(tmp_path / "checkpoint", at)
    return learn(reader, reader.texts(texts), options, scratch, checkpoints=store), shares[0]


@pytest.mark.parametrize("at", [16, 17, 21])
def test_going_on_from_a_checkpoint_gives_the_vectors_of_an_unbroken_run(tmp_path, at):
    whole, _ = run(tmp_path, at)
    resumed, began_at = run(tmp_path)
    assert began_at > 0.4
    assert resumed.origin["losses"] == whole.origin["losses"]
    np.testing.assert_array_equal(resumed.embeddings.vectors, whole.embeddings.vectors)


def test_a_machine_with_other_threads_goes_on(tmp_path):
    whole, _ = run(tmp_path, 21)
    resumed, began_at = run(tmp_path, threads=2)
    assert began_at > 0.4
    assert resumed.origin["losses"] == pytest.approx(whole.origin["losses"], rel=0.1)


@pytest.mark.parametrize("change", [{"texts": TEXTS[1:]}, {"window": 3}])
def test_a_checkpoint_of_another_corpus_or_other_options_is_ignored(tmp_path, change):
    run(tmp_path, 21)
    assert run(tmp_path, **change)[1] < 0.1
