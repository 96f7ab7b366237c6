"""Cut and mutated model files. test_damaged_files.py runs this with Numba's bounds checks on."""

import gzip
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numba
import numpy as np
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from nearword.errors import InvalidInput, TooLarge
from nearword.formats.exporting import SUFFIXES, export_model
from tests.support.model_files import imported, peer_model
from tests.support.writers import zipped

SIZES = [-(2**31), -1, 0, 1, 2, 3, 11, 13, 17, 4096, 2**20, 2**31 - 1]
outcomes = Counter()


@st.composite
def damaged(draw, originals):
    data = bytearray(draw(st.sampled_from(originals)))
    places = st.integers(0, 300) | st.integers(0, len(data))
    for _ in range(draw(st.integers(1, 3))):
        change = draw(st.sampled_from(["cut", "size", "bytes", "splice"]))
        at = 4 * draw(st.integers(0, 23)) if change == "size" else draw(places)
        if change == "cut":
            del data[at:]
        elif change == "size":
            data[at : at + 4] = struct.pack("<i", draw(st.sampled_from(SIZES)))
        else:
            new = draw(
                st.binary(min_size=1, max_size=4) | st.sampled_from([b" ", b"\n", b"\0", b"9", b"e99"])
            )
            data[at : at + (len(new) if change == "bytes" else draw(st.integers(0, 8)))] = new
    return bytes(data)


def main(folder, examples):
    assert numba.config.BOUNDSCHECK
    fasttext = peer_model(folder, dim=4, bucket=20).read_bytes()
    stored = imported(folder, fasttext)
    text, binary = (b"".join(export_model(stored, format)) for format in ("word2vec", "word2vec-binary"))
    originals = [fasttext, fasttext, text, binary, text.partition(b"\n")[2], gzip.compress(fasttext, mtime=0)]
    originals += [
        b"".join(export_model(stored, "compact")),
        Path(datapath("cp852_fasttext.bin")).read_bytes(),
        zipped({"meta.json": b"{}", "m.txt": text}),
    ]

    @settings(derandomize=True, database=None, deadline=None, max_examples=examples)
    @given(damaged(originals))
    def loads_whole_or_is_refused(data):
        try:
            model = imported(folder, data)
        except (InvalidInput, TooLarge) as error:
            outcomes[error.code] += 1
            return
        outcomes["loaded"] += 1
        assert np.isfinite(model.units).all()
        assert len(set(model.words)) == len(model.units) == len(model.counts)
        if model.ngrams:
            model.ngrams.compose("невиданное")
        for format in SUFFIXES:
            assert b"".join(export_model(model, format))

    loads_whole_or_is_refused()
    assert min(outcomes["loaded"], outcomes["bad_model_file"]) > examples // 50, outcomes
    print(dict(outcomes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]))
