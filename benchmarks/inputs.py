"""Inputs of other sizes and shapes, made from a real corpus.

As a program, `python -m benchmarks.inputs CORPUS OUT.csv` writes a million product titles.
"""

import csv
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.formats.model_file import file_blocks
from nearword.model.stored import StoredModel

MB = 10**6


def text_of(corpus: Path) -> bytes:
    return b"".join(Reader().files([CorpusFile(corpus, corpus.name)]))


def documents(corpus: Path, share: float) -> list[str]:
    """The first documents, up to a share of the text."""
    text = text_of(corpus).decode()
    return text[: text.find("\n", int(share * (len(text) - 1)))].split("\n")


def titles(corpus: Path, count: int) -> Iterator[str]:
    """Three to eight consecutive words of the corpus, and a part number."""
    chance, words = random.Random(0), text_of(corpus).decode().split()
    for _ in range(count):
        start = chance.randrange(len(words) - 8)
        yield " ".join([*words[start : start + chance.randint(3, 8)], f"XK-{chance.randrange(10**6)}"])


def spliced(own: Iterable[str], size: int) -> list[str]:
    """The words, then heads of some joined to tails of others, which crowd them as a long tail does."""
    chance, own = random.Random(0), list(own)
    words = dict.fromkeys(own)
    while len(words) < size:
        head, tail = chance.choices(own, k=2)
        words[head[: chance.randint(1, len(head))] + tail[chance.randrange(len(tail)) :]] = None
    return list(words)


def large_word2vec(stored: StoredModel, size: int) -> Iterator[bytes]:
    """A binary file of the model's words and spliced ones, whose vectors come from its n-grams."""
    words, ngrams = spliced(stored.words, size), stored.ngrams
    yield b"%d %d\n" % (len(words), stored.units.shape[1])
    for part in file_blocks(len(words), stored.units.shape[1]):
        vectors = ngrams.sums(words[part])[0].astype("<f4")
        vectors[: len(stored.units[part])] = stored.units[part]
        vectors[~vectors.any(axis=1)] = stored.units[-1]
        yield b"".join(
            b"%s %s\n" % (word.encode(), row.tobytes())
            for word, row in zip(words[part], vectors, strict=True)
        )


if __name__ == "__main__":
    with Path(sys.argv[2]).open("w", newline="") as out:
        csv.writer(out).writerows([("id", "text"), *enumerate(titles(Path(sys.argv[1]), 10**6))])
