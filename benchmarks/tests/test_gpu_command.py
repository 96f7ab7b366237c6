import math

import pytest

from benchmarks.gpu.corpora import pack, unpack
from nearword.corpus.encoding.interner import BREAK
from tests.support.planted import CLUSTERS, TEXTS, learn_texts
from tests.support.programs import python


def test_a_packed_corpus_keeps_its_text_and_scores_a_model(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(TEXTS))
    pairs = [
        f"{CLUSTERS[0][0].upper()}\t{word}\t{9 * (at == 0)}" for at in (0, 1) for word in CLUSTERS[at][1:]
    ]
    (tmp_path / "near.tsv").write_text("\n".join([*pairs, "unknown\twords\t1"]))
    pack(tmp_path / "corpus.txt", [tmp_path / "near.tsv"], tmp_path / "packed")
    sample = unpack(tmp_path / "packed")
    assert [sample.words[word] for word in sample.ids if word != BREAK] == " ".join(TEXTS).split()
    assert len(sample.sets["near"]) == len(pairs)
    # The best that two levels of rating allow.
    assert sample.scores(learn_texts(TEXTS, dim=12).embeddings) == pytest.approx([math.sqrt(3) / 2], abs=0.01)


def test_training_and_the_gpu_command_need_only_four_libraries():
    code = """
import importlib, importlib.util, pkgutil, nearword.training as training
assert not any(map(importlib.util.find_spec, ["pytest", "regex", "faiss", "orjson", "scipy"]))
for module in pkgutil.walk_packages(training.__path__, "nearword.training."):
    importlib.import_module(module.name)
importlib.import_module("benchmarks.gpu.__main__").main()
"""
    printed = python("-m", "tests.support.bare", code, "run", interpret=True)
    assert "| fasttext |" in printed
    assert "All tests passed" in printed
