"""Floors on real text. Planted clusters are so easy that they pass with a lever broken."""

import nearword
from nearword.evaluation.scores import score
from tests.support.real_text import articles, evaluation_set

REPEATABLE = {"threads": 1, "device": "cpu"}


def scored(model, name):
    return score(model, **evaluation_set(name), resolve="subword")["score"]


def test_fasttext():
    model = nearword.train(articles(), vectors="both", whiten=True, **REPEATABLE)
    assert scored(model, "wordsim353.tsv") + scored(model, "simlex999.txt") > 0.633
    assert scored(model, "questions-words.txt") > 0.41


def test_whitened_skipgram():
    model = nearword.train(articles(), algorithm="skipgram", vectors="both", whiten=True, **REPEATABLE)
    assert scored(model, "wordsim353.tsv") > 0.452
