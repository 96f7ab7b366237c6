"""Floors on real text. Planted clusters are so easy that they pass with a lever broken."""

from statistics import fmean

import nearword
from nearword.evaluation.scores import score
from tests.support.real_text import articles, evaluation_set

REPEATABLE = {"threads": 1, "device": "cpu"}


def scored(model, name):
    return score(model, **evaluation_set(name), resolve="subword")["score"]


def test_fasttext():
    """One seed's sum is off by about 0.012, so the floor is for the mean of several."""
    options = {"vectors": "both", "whiten": True, **REPEATABLE}
    models = [nearword.train(articles(), seed=seed, **options) for seed in range(1, 7)]
    assert fmean(scored(each, "wordsim353.tsv") + scored(each, "simlex999.txt") for each in models) > 0.633
    assert scored(models[0], "questions-words.txt") > 0.41


def test_whitened_skipgram():
    model = nearword.train(articles(), algorithm="skipgram", vectors="both", whiten=True, **REPEATABLE)
    assert scored(model, "wordsim353.tsv") > 0.452
