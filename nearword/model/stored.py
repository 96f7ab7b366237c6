"""What a stored model holds, and the names under which its folder keeps each part."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Floats
from nearword.embeddings import Embeddings, NgramRows, TrainedTables
from nearword.errors import InvalidInput
from nearword.jit import read_only
from nearword.limits import MIB
from nearword.linalg import lengths_of
from nearword.model.folder import Contents, read_folder, write_folder
from nearword.model.index.search import EXACT, Index, Tuning
from nearword.model.index.spelling import SpellingIndex
from nearword.model.parts import Parts, TextTable
from nearword.model.vocabulary import Vocabulary
from nearword.packing import PackedRows, Rows, first_rows
from nearword.parallel import together
from nearword.text.languages import Languages
from nearword.text.letter_model import halved
from nearword.text.ngrams import NgramScheme
from nearword.text.tokenizer import Tokenizer

PACKED_FROM = 16 * MIB
_TITLE_TOKENS = 25  # in a document, on average


@dataclass(frozen=True)
class StoredModel:
    words: Vocabulary
    counts: Counts
    units: Rows  # the words' vectors at unit length; packed only once every table is built
    lengths: Floats
    ngrams: NgramRows | None
    whole_ngrams: NgramRows | None  # if those are packed; only `base` needs these
    trained: TrainedTables | None
    index: Index
    spelling: SpellingIndex
    tokenizer: Tokenizer
    origin: dict[str, Any]  # how it was made: `options`, `corpus`, `losses`, or `imported`
    languages: Languages
    parts: Parts

    @classmethod
    def build(
        cls,
        embeddings: Embeddings,
        tokenizer: Tokenizer,
        origin: dict[str, Any],
        languages: Languages | None = None,
        parts: Parts | None = None,
    ) -> "StoredModel":
        """With exact search among the corpus's words. Others, whose count is 0, can only be asked for."""
        vectors, counts = embeddings.vectors, read_only(embeddings.counts)
        held = embeddings.words[: int(np.count_nonzero(counts))]
        lengths = lengths_of(vectors)
        _check_finite(lengths)
        units = read_only(np.divide(vectors, np.where(lengths > 0, lengths, 1)[:, None], dtype=np.float32))
        (words, spelling), (ngrams, whole) = together(
            lambda: (Vocabulary.of(embeddings.words), SpellingIndex.of(held)),
            lambda: _served_and_whole(embeddings, "imported" in origin),
        )
        return cls(
            words,
            counts,
            units,
            lengths,
            ngrams,
            whole,
            embeddings.trained,
            Index(units[: len(held)], None, EXACT),
            spelling,
            tokenizer,
            origin,
            languages or Languages.detect(held),
            parts or Parts(),
        )

    def plus(self, *parts: Any) -> "StoredModel":
        return replace(self, parts=self.parts.plus(*parts))

    @property
    def floats(self) -> Floats:
        """`units` as one array, which is a copy if they are packed."""
        return self.units[:]

    @property
    def held(self) -> int:
        """How many words the corpus holds. They come first."""
        return len(self.index.vectors)

    @cached_property
    def is_of_items(self) -> bool:
        return bool(self.origin.get("options", {}).get("items"))

    @cached_property
    def is_of_titles(self) -> bool:
        corpus = self.origin.get("corpus", {})
        return bool(corpus.get("tokens", 0) < _TITLE_TOKENS * corpus.get("documents", 0))

    @property
    def is_imported(self) -> bool:
        return "imported" in self.origin

    @property
    def is_continued(self) -> bool:
        """Whether its counts include a base's text. Earlier releases recorded only the base."""
        return bool(self.origin.get("tokens_inherited", self.origin.get("base")))

    @cached_property
    def has_tokenizer(self) -> bool:
        """Another tool's file says nothing of how its text was cut into words."""
        return not self.is_imported or "has_tokenizer" in self.origin["imported"]

    @property
    def text_dim(self) -> int:
        table = self.parts.get(TextTable)
        return (table.rows if table else self.units).shape[1]

    @cached_property
    def total_count(self) -> float:
        return max(float(self.counts.sum(dtype=np.float64)), 1)

    @cached_property
    def phrases(self) -> Collection[str]:
        """The words, or nothing if none of them is a phrase."""
        return self.words if ord(" ") in self.words.text else ()

    def describe(self) -> dict[str, Any]:
        return {
            "words": len(self.words),
            "dim": self.units.shape[1],
            "text_dim": self.text_dim,
            "languages": sorted(self.languages.codes.values()),
            "ngrams": self.ngrams and asdict(self.ngrams.scheme),
            "index": asdict(self.index.tuning),
            **self.origin,
        }

    def write(self, folder: Path) -> None:
        manifest = {
            "tokenizer": self.tokenizer.as_dict(),
            "ngrams": self.ngrams and asdict(self.ngrams.scheme),
            "index": asdict(self.index.tuning),
            "languages": self.languages.codes,
            "origin": self.origin,
        }
        write_folder(folder, Contents(manifest, self._arrays(), self.index.codes))

    @classmethod
    def open(cls, folder: Path, training: bool = True) -> "StoredModel":
        manifest, arrays, codes = read_folder(folder, training)
        ngrams, whole = (_ngrams(manifest, arrays, prefix) for prefix in ("ngram", "base_ngram"))
        trained = None
        prefix = "base" if manifest["format"] > 2 else "trained"
        if f"{prefix}_inputs" in arrays:
            trained = TrainedTables(
                *(arrays[f"{prefix}_{name}"] for name in ("inputs", "outputs", "restore"))
            )
        words = Vocabulary(arrays["word_text"], arrays["word_starts"], arrays["word_keys"])
        held, vectors, steps = len(arrays["spelling_ids"]), arrays["vectors"], arrays.get("vector_steps")
        units = vectors if steps is None else PackedRows(vectors, steps, vectors.shape[1])
        if manifest["format"] < 4:
            arrays["spelling_ngram_places"], arrays["spelling_ngram_counts"] = halved(
                arrays["spelling_ngram_counts"]
            )
        return cls(
            words,
            arrays["counts"],
            units,
            arrays["lengths"],
            ngrams,
            whole,
            trained,
            Index(first_rows(units, held), codes, Tuning(**manifest["index"])),
            SpellingIndex(*(arrays[f"spelling_{name}"] for name in SpellingIndex._fields)),
            Tokenizer.from_dict(manifest["tokenizer"]),
            manifest["origin"],
            Languages(manifest["languages"]) if "languages" in manifest else Languages.detect(words),
            Parts.of(arrays),
        )

    def _arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "word_text": self.words.text,
            "word_starts": self.words.starts,
            "word_keys": self.words.keys,
            "counts": self.counts,
            "lengths": self.lengths,
        }
        if isinstance(self.units, PackedRows):
            arrays |= {"vectors": self.units.codes, "vector_steps": self.units.steps}
        else:
            arrays["vectors"] = self.units
        arrays |= {f"spelling_{name}": array for name, array in self.spelling._asdict().items()}
        for prefix, ngrams in (("ngram", self.ngrams), ("base_ngram", self.whole_ngrams)):
            if ngrams and isinstance(rows := ngrams.rows, PackedRows):
                arrays |= {f"{prefix}_codes": rows.codes, f"{prefix}_steps": rows.steps}
            elif ngrams:
                arrays[f"{prefix}_rows"] = np.asarray(ngrams.rows)
            arrays |= {f"{prefix}_buckets": ngrams.buckets} if ngrams else {}
        if self.trained:
            arrays |= {f"base_{name}": table for name, table in vars(self.trained).items()}
        return arrays | dict(self.parts.arrays())


def _check_finite(numbers: Any) -> None:
    if not np.isfinite(numbers).all():
        raise InvalidInput("not_finite", "Some vectors hold NaN or infinite numbers.")


def _served_and_whole(embeddings: Embeddings, is_imported: bool) -> tuple[NgramRows | None, NgramRows | None]:
    """The second is None unless the first is packed."""
    ngrams = embeddings.ngrams
    if not (ngrams and isinstance(ngrams.rows, np.ndarray)):
        return ngrams, None
    _check_finite(ngrams.rows.sum(dtype=np.float64))
    if ngrams.rows.nbytes > PACKED_FROM and not is_imported:
        return ngrams.packed(len(embeddings.words)), ngrams
    return ngrams, None


def _ngrams(manifest: dict[str, Any], arrays: dict[str, NDArray[Any]], prefix: str) -> NgramRows | None:
    if f"{prefix}_buckets" not in arrays:
        return None
    rows: Rows | None = arrays.get(f"{prefix}_rows")
    if rows is None:
        rows = PackedRows(arrays[f"{prefix}_codes"], arrays[f"{prefix}_steps"], arrays["vectors"].shape[1])
    return NgramRows(NgramScheme(**manifest["ngrams"]), arrays[f"{prefix}_buckets"], rows)
