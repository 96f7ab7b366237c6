"""The tables that a model holds beside its vectors. `search/building` makes them.

An earlier format, or an import, lacks some. Those that need no corpus are then made when it is opened.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Ids
from nearword.model.vocabulary import Vocabulary
from nearword.text.forms import Forms

Bytes = NDArray[np.int8]  # numbers from -1 to 1, in 127ths

# What becomes of a known word.
OFFERED = 0
UNFIT = 1  # a misspelling or a rare identifier, which only plain cosine lists show
HIDDEN = 2  # a secret, or a word that no document holds


class Lexicon(NamedTuple):
    status: NDArray[np.int8]
    zipfs: Floats  # in the language at large
    misspellings: Ids  # rows of a word and what it misspells


class Codes(NamedTuple):
    """The corpus's words that hold a digit or a sign, by their `code_key`; rare ones too."""

    keys: Vocabulary
    spellings: Vocabulary  # for each key, the commonest first, with line ends between them


class RareWords(NamedTuple):
    """Words that a document holds, though too seldom for a vector, or only as a part of `rust-oleum`.

    The model of a large corpus keeps only their `RareHashes`.
    """

    words: Vocabulary


class RareHashes(NamedTuple):
    """About one other word in 20,000 passes for a rare one, and so is spared correction."""

    hashes: NDArray[np.uint32]  # CRC-32, ascending

    def holds(self, word: str) -> bool:
        hashes, hashed = self.hashes.data, crc32(word.encode("utf-8", "surrogatepass"))
        at = bisect_left(hashes, hashed)
        return at < len(hashes) and hashes[at] == hashed


class Usage(NamedTuple):
    """How each word is used, apart from its spelling: blocks side by side, each of unit length or zero."""

    vectors: Bytes
    widths: NDArray[np.int64]  # of the output rows, the words next to it, and the teacher's vector


class NeighbourTable(NamedTuple):
    """A row for each family that is offered: its whitened vector, its usage, and what its count is worth."""

    words: Ids
    rows: Bytes
    bonuses: Floats
    whitening: Floats
    projection: Floats  # from a row to what FAISS holds of it
    codes: NDArray[np.uint8]  # the FAISS index; empty for a small table


class PairCounts(NamedTuple):
    """Word a was seen with seconds[starts[a]:starts[a + 1]], which ascend."""

    starts: Ids
    seconds: Ids
    counts: NDArray[np.uint16]
    shares: Floats  # so many pairs would be seen by chance: shares[a] * shares[b]
    least: NDArray[np.int64]  # one number; rarer pairs are left out


class Adjacent(PairCounts):
    """A word, and the word after it."""


class Nearby(PairCounts):
    """A family, and a commoner one within a few words of it."""


class TermWeights(NamedTuple):
    weights: Floats  # of each word in a query


class TextTable(NamedTuple):
    """What each word adds to a text's vector: scales[row] * rows[row]."""

    word_rows: Ids  # or -1
    rows: Bytes
    scales: Floats
    bridge: Floats  # from a word vector to an estimate of its row, and then the scale of a word that has none


class ClickSynonyms(NamedTuple):
    pairs: Ids  # rows of a shopper's word and the catalogue's, ascending
    scores: Floats
    queries: Ids  # how many different ones bear each pair out
    weights: Floats  # for each word, by how often the clicked documents hold it


class QueryLog(NamedTuple):
    queries: Vocabulary  # as they were meant, the commonest first; only those made of offered words
    counts: Floats
    word_shares: Floats  # of the log's words, shrunk towards zero if it is small


class Sample(NamedTuple):
    """Passages of the corpus as word ids, from which a job that goes on from this model counts again."""

    tokens: Ids


class WordHistory(NamedTuple):
    """For each word, what a job that goes on from this model must know beside its count."""

    absences: Ids  # the runs since it was last seen; -1 if the chain began with it
    full_counts: NDArray[np.int64]  # in the last whole corpus, before any text was added


class Waiting(NamedTuple):
    """Words that have no vector, and their counts so far, to which a later job adds. The latest first."""

    words: Vocabulary
    counts: NDArray[np.int64]


# The files of a part are called PREFIX_FIELD. A replica fetches none that begins with `base_`.
_PREFIXES: dict[Any, str] = {
    Forms: "forms",
    Lexicon: "lexicon",
    Codes: "codes",
    RareWords: "rare",
    RareHashes: "rare",
    Usage: "usage",
    NeighbourTable: "neighbours",
    Adjacent: "adjacent",
    Nearby: "nearby",
    TermWeights: "terms",
    TextTable: "texts",
    ClickSynonyms: "clicks",
    QueryLog: "log",
    Sample: "base_sample",
    WordHistory: "base_history",
    Waiting: "base_waiting",
}
_OF_A_VOCABULARY = ("text", "starts", "keys")
P = TypeVar("P", bound=tuple[Any, ...])


class Parts:
    """Immutable, and keyed by each part's class."""

    def __init__(self, *parts: Any) -> None:
        self._parts = {type(part): part for part in parts}
        for _, array in self.arrays():
            array.flags.writeable = False  # as when mapped from a file, so Numba compiles each function once

    def __getitem__(self, kind: type[P]) -> P:
        return self._parts[kind]

    def __contains__(self, kind: type) -> bool:
        return kind in self._parts

    def get(self, kind: type[P]) -> P | None:
        return self._parts.get(kind)

    def plus(self, *parts: Any) -> "Parts":
        return Parts(*self._parts.values(), *parts)

    def without(self, kind: type) -> "Parts":
        return Parts(*(part for each, part in self._parts.items() if each is not kind))

    def arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        for kind, part in self._parts.items():
            for field, value in part._asdict().items():
                name = f"{_PREFIXES[kind]}_{field}"
                if isinstance(value, Vocabulary):
                    yield from ((f"{name}_{each}", getattr(value, each)) for each in _OF_A_VOCABULARY)
                else:
                    yield name, value

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> "Parts":
        def value(name: str) -> Any:
            if f"{name}_text" in arrays:
                return Vocabulary(*(arrays[f"{name}_{each}"] for each in _OF_A_VOCABULARY))
            return arrays.get(name)

        found = (
            (kind, [value(f"{prefix}_{field}") for field in kind._fields])
            for kind, prefix in _PREFIXES.items()
        )
        return cls(*(kind(*values) for kind, values in found if values[0] is not None))
