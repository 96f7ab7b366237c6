"""Small models that the real fastText trains, and a short way to import a file."""

import random

import fasttext

from nearword.corpus.reading.readers import CorpusFile
from nearword.formats.importing import import_model
from nearword.limits import Limits
from nearword.progress import no_progress

KNOWN = ["car", "Car", "cars", "environment", "a", "café", "ёжик", "машина", "자동차", "차", "東京"]
UNSEEN = ["enviroment", "cafés", "машинами", "자동차를", "carpet"]
_random = random.Random(0)
LINES = [" ".join(_random.choices(KNOWN, k=12)) for _ in range(200)]


def peer_model(folder, **options):
    """The path of a `.bin` file."""
    (folder / "peer.txt").write_text("\n".join(LINES))
    # Each of fastText's threads fills a tenth of the first table; what is left holds stale memory.
    usual = {"dim": 12, "bucket": 500, "epoch": 1, "minCount": 1, "t": 1, "thread": 12, "verbose": 0}
    fasttext.train_unsupervised(str(folder / "peer.txt"), **usual | options).save_model(
        str(folder / "peer.bin")
    )
    return folder / "peer.bin"


def imported(folder, data, **limits):
    (folder / "upload").write_bytes(data)
    return import_model(
        CorpusFile(folder / "upload", "model"), folder, Limits(**limits), no_progress
    ).indexed()
