"""What the model file formats share: tables that grow on disk, and blocks of a stored model's vectors."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from nearword.arrays import Counts, Floats
from nearword.embeddings import NgramRows
from nearword.errors import TooLarge
from nearword.limits import Limits
from nearword.linalg import row_blocks
from nearword.model.stored import StoredModel
from nearword.text.tokenizer import Tokenizer

BLOCK_BYTES = 1 << 22
LONGEST_WORD = 1 << 16  # past this, the bytes are no word and the file is not what it seemed
FLORET = (
    "is a floret model, whose words are hashed in a way of its own. Import the .vec file that floret writes"
)


class Malformed(Exception):
    """Says what is wrong with a model file, in words that follow its name."""


@dataclass
class ModelFile:
    """A file's content, with its words as they were written."""

    format: str
    words: list[bytes]
    vectors: Floats
    counts: Counts | None = None
    ngrams: NgramRows | None = None
    outputs: Floats | None = None
    origin: dict[str, Any] = field(default_factory=dict)
    tokenizer: Tokenizer | None = None


def read_exactly(stream: io.BufferedReader, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise Malformed(f"is cut short: it ends at byte {stream.tell():,}")
    return data


def spooled(blocks: Iterator[Floats], dim: int, scratch: Path) -> Floats:
    """The blocks as one table, mapped from disk. So a size that a file only claims is never allocated."""
    rows = 0
    with TemporaryFile(dir=scratch) as file:
        for block in blocks:
            if not (finite := np.isfinite(block)).all():
                row = rows + int(finite.all(axis=1).argmin()) + 1
                raise Malformed(f"has NaN or an infinite number in vector {row:,}")
            file.write(np.ascontiguousarray(block).data)
            rows += len(block)
        file.flush()
        if not rows:
            return np.zeros((0, dim), np.float32)
        return np.asarray(np.memmap(file, np.float32, "r+", shape=(rows, dim)))


def file_blocks(rows: int, dim: int) -> Iterator[slice]:
    return row_blocks(rows, max(1, BLOCK_BYTES // (4 * max(dim, 64))))


def vector_blocks(stored: StoredModel) -> Iterator[tuple[slice, Floats]]:
    """The model's vectors at their own lengths."""
    for part in file_blocks(*stored.units.shape):
        yield part, stored.units[part] * stored.lengths[part, None]


def check_shape(words: int, dim: int, limits: Limits) -> None:
    if words < 1 or dim < 1:
        raise Malformed(f"holds no vectors: it declares {words:,} words of {dim:,} numbers")
    check_size("words", words, limits.vocabulary)
    check_size("numbers in a vector", dim, limits.dim)
    limits.check_memory(5 * words * dim, f"Importing {words:,} words of {dim:,} numbers")


def check_size(what: str, size: int, most: int) -> None:
    if size > most:
        raise TooLarge("model_too_large", f"The model has {size:,} {what}; the limit is {most:,}.")
