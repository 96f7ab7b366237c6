"""A corpus with a known answer: each document draws its words from one cluster."""

import string
import tempfile
from pathlib import Path

import numpy as np

from nearword.corpus.reading.readers import Reader
from nearword.learning import learn
from nearword.lookups import Model
from nearword.options import Options


def planted_clusters(clusters=8, size=12, seed=0):
    """Random spellings, so that n-grams give no cluster away."""
    random = np.random.default_rng(seed)
    letters = list(string.ascii_lowercase)
    return [["".join(random.choice(letters, 7)) for _ in range(size)] for _ in range(clusters)]


def planted_texts(clusters, documents=1500, length=12, seed=0):
    """Within a cluster, word frequencies follow Zipf's law."""
    random = np.random.default_rng(seed)
    weights = 1 / np.arange(1, len(clusters[0]) + 1)
    return [
        " ".join(random.choice(clusters[at % len(clusters)], length, p=weights / weights.sum()))
        for at in range(documents)
    ]


def learn_texts(texts, base=None, **options):
    reader = Reader()
    with tempfile.TemporaryDirectory() as scratch:
        return learn(reader, reader.texts(texts), Options(**{"device": "cpu"} | options), Path(scratch), base)


def train_model(texts, base=None, **options):
    return Model(learn_texts(texts, base, **options).indexed())


def purity(model, clusters, k=3, raw=None):
    """The share of each word's k nearest neighbours that are in its own cluster."""
    return np.mean(
        [
            near.word in cluster
            for cluster in clusters
            for word in cluster
            for near in model.similar(word, k, raw=raw)
        ]
    )


CLUSTERS = planted_clusters()
TEXTS = planted_texts(CLUSTERS)
