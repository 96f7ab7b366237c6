"""Encoded corpora with word pairs to score on: packed into one small file, or generated."""

import json
import string
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.embeddings import Embeddings, Ids
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import no_progress
from nearword.text.encoded import EncodedCorpus
from nearword.text.interner import BREAK

MOST_BYTES = 60_000_000
Pairs = list[tuple[str, str, float]]


@dataclass(frozen=True)
class Sample:
    ids: Ids
    words: list[str]
    sets: dict[str, Pairs]

    def corpus(self, path: Path) -> EncodedCorpus:
        self.ids.tofile(path)
        counts = np.bincount(self.ids[self.ids != BREAK], minlength=len(self.words))
        tokens = int(counts.sum())
        return EncodedCorpus(path, self.words, counts, len(self.ids) - tokens, tokens)

    def scores(self, embeddings: Embeddings) -> NDArray[np.float64]:
        """For each set, Spearman's correlation of ratings and cosines over the pairs of known words."""
        vectors = embeddings.vectors / np.linalg.norm(embeddings.vectors, axis=1, keepdims=True)
        units, scores = dict(zip(embeddings.words, vectors, strict=True)), []
        for pairs in self.sets.values():
            known = [(rating, units[a] @ units[b]) for a, b, rating in pairs if a in units and b in units]
            scores.append(np.corrcoef(*map(_ranks, np.array(known).T))[0, 1])
        return np.array(scores)


def _ranks(values: NDArray[np.float64]) -> NDArray[np.intp]:
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")


def pack(corpus: Path, similarity_files: Sequence[Path], into: Path) -> None:
    # Imported here because a bare GPU host, which only unpacks, lacks what these need.
    from nearword.formats.evaluation_sets import read_evaluation_set
    from nearword.text.corpus import prepare_corpus
    from nearword.text.readers import CorpusFile, Reader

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


def generate(clusters: int, size: int, documents: int, length: int) -> Sample:
    """Each document draws its words from one cluster. Words, and more mildly clusters, follow Zipf's law."""
    random = np.random.default_rng(0)

    def zipf(count: int, exponent: float, *shape: int) -> NDArray[np.int64]:
        weights = np.arange(1.0, count + 1) ** -exponent
        return random.choice(count, shape, p=weights / weights.sum())

    drawn = zipf(clusters, 0.8, documents, 1) * size + zipf(size, 1, documents, length)
    counts = np.bincount(drawn.ravel(), minlength=clusters * size)
    order = np.argsort(-counts, kind="stable")
    ids = np.pad(np.argsort(order).astype(np.int32)[drawn], [(0, 0), (0, 1)], constant_values=BREAK)
    spelt = ["".join(letters) for letters in random.choice(list(string.ascii_lowercase), (len(counts), 7))]
    firsts = drawn[:2000, 0]
    pairs = [
        (spelt[a], spelt[b], float(a // size == b // size))
        for seconds in (drawn[:2000, 1], np.roll(firsts, 1))
        for a, b in zip(firsts, seconds, strict=True)
        if a != b
    ]
    return Sample(ids.ravel(), [spelt[word] for word in order if counts[word]], {"planted": pairs})
