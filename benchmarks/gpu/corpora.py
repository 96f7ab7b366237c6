"""Packs an encoded corpus, with word pairs to score on, into one small file."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import no_progress
from tests.support.samples import Sample

MOST_BYTES = 60_000_000


def pack(corpus: Path, similarity_files: Sequence[Path], into: Path) -> None:
    # Imported here because a bare GPU host, which only unpacks, lacks what these need.
    from nearword.corpus.encoding.prepare import prepare_corpus
    from nearword.corpus.reading.readers import CorpusFile, Reader
    from nearword.evaluation.sets import read_evaluation_set

    with tempfile.TemporaryDirectory() as scratch:
        blocks = Reader().files([CorpusFile(corpus, corpus.name)])
        encoded, _ = prepare_corpus(blocks, Options(), Path(scratch), Limits(), no_progress)
        ids = np.fromfile(encoded.path, np.int32)
    sets, known = {}, set(encoded.words)
    for path in similarity_files:
        rows = read_evaluation_set(path.read_bytes(), path.name, "similarity")["rows"]
        pairs = [(a.lower(), b.lower(), rating) for a, b, rating in rows if {a.lower(), b.lower()} <= known]
        if len(pairs) < 3:
            raise SystemExit(f"{path.name} has fewer than three pairs of words that are in the corpus.")
        sets[path.name.split(".")[0]] = pairs
    text = np.frombuffer(json.dumps([encoded.words, sets]).encode(), np.uint8)
    with into.open("wb") as file:
        # Byte by byte, since the high bytes are mostly zero.
        np.savez_compressed(file, planes=ids.view(np.uint8).reshape(-1, 4).T.copy(), text=text)
    if (size := into.stat().st_size) > MOST_BYTES:
        into.unlink()
        raise SystemExit(f"The packed corpus takes {size:,} bytes, over {MOST_BYTES:,}. Use a part of it.")


def unpack(path: Path) -> Sample:
    with np.load(path) as packed:
        return Sample(packed["planes"].T.copy().view(np.int32).ravel(), *json.loads(packed["text"].tobytes()))
