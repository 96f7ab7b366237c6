"""nearword's own small file: words at eight bits a number, and n-grams at four.

After the magic line come a line of JSON, the tables that it gives the sizes of, and a CRC-32 of all that.
"""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from operator import index
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.embeddings import NgramRows
from nearword.formats.model_file import (
    BLOCK_BYTES,
    Malformed,
    ModelFile,
    check_shape,
    check_size,
    file_blocks,
    read_exactly,
    spooled,
)
from nearword.limits import Limits
from nearword.linalg import as_bytes, unit_rows
from nearword.model.stored import StoredModel
from nearword.packing import PackedRows
from nearword.text.ngrams import NgramScheme
from nearword.text.tokenizer import Tokenizer

MAGIC = b"nearword compact 1\n"


def recognises(head: bytes) -> bool:
    return head.startswith(MAGIC[:-2])


def write(stored: StoredModel) -> Iterator[bytes]:
    crc = 0
    for block in _blocks(stored):
        crc = crc32(block, crc)
        yield block
    yield crc.to_bytes(4, "little")


def _blocks(stored: StoredModel) -> Iterator[bytes]:
    (size, dim), words = stored.index.vectors.shape, stored.words
    ngrams = stored.ngrams and stored.ngrams.packed(size)
    header = {
        "words": size,
        "dim": dim,
        "tokenizer": stored.tokenizer.as_dict() if stored.has_tokenizer else None,
        "items": stored.is_of_items,
        "ngrams": ngrams and asdict(ngrams.scheme),
        "ngram_rows": len(ngrams.buckets) if ngrams else 0,
    }
    yield MAGIC + json.dumps(header).encode() + b"\n"
    tables = [np.diff(words.starts[: size + 1]).astype("<u2"), words.text[: words.starts[size]]]
    tables += [stored.counts[:size].astype("<i8"), stored.lengths[:size].astype("<f4")]
    if ngrams and isinstance(ngrams.rows, PackedRows):
        tables += [ngrams.buckets.astype("<i4"), ngrams.rows.steps.astype("<f4"), ngrams.rows.codes]
    for flat in (table.reshape(-1).view(np.uint8) for table in tables):
        yield from (flat[at : at + BLOCK_BYTES].tobytes() for at in range(0, len(flat), BLOCK_BYTES))
    for units in map(stored.units.__getitem__, file_blocks(size, dim)):
        yield as_bytes(units / np.abs(units).max(axis=1, keepdims=True).clip(1e-9)).tobytes()


class _Tables:
    def __init__(self, stream: io.BufferedReader, head: bytes) -> None:
        self._stream, self.crc = stream, crc32(head)

    def read(self, kind: str, *shape: int) -> NDArray[Any]:
        """In blocks, so that a size that the file only claims is never allocated."""
        data, size = bytearray(), np.dtype(kind).itemsize * int(np.prod(shape))
        while len(data) < size:
            data += read_exactly(self._stream, min(BLOCK_BYTES, size - len(data)))
        self.crc = crc32(data, self.crc)
        return np.frombuffer(data, kind).reshape(shape)


def read(stream: io.BufferedReader, scratch: Path, limits: Limits) -> ModelFile:
    if stream.read(len(MAGIC)) != MAGIC:
        raise Malformed("is a compact file of a later release. Upgrade nearword")
    try:
        header = json.loads(line := stream.readline(1000))
        size, dim, rows = (int(header[name]) for name in ("words", "dim", "ngram_rows"))
        tokenizer = header["tokenizer"] and Tokenizer.from_dict(header["tokenizer"])
        scheme = header["ngrams"] and NgramScheme(**header["ngrams"])
        origin = {"options": {"items": True}} if header["items"] else {}
        if rows < 0 or (scheme and min(map(index, (scheme.min_n, scheme.max_n, scheme.buckets))) < 1):
            raise ValueError
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise Malformed("is damaged: its header cannot be read") from error
    check_shape(size, dim, limits)
    tables, ngrams = _Tables(stream, MAGIC + line), None
    ends = np.cumsum(tables.read("<u2", size), dtype=np.int64).tolist()
    text, counts, lengths = (
        tables.read("u1", ends[-1]).tobytes(),
        tables.read("<i8", size),
        tables.read("<f4", size, 1),
    )
    if scheme:
        check_size("buckets", max(rows, scheme.buckets), limits.buckets)
        check_size("characters in an n-gram", scheme.max_n, limits.max_n)
        buckets, steps = tables.read("<i4", rows), tables.read("<f4", rows)
        if not np.isfinite(steps).all():
            raise Malformed("has NaN or an infinite number among its n-grams")
        ngrams = NgramRows(scheme, buckets, PackedRows(tables.read("u1", rows, (dim + 1) // 2), steps, dim))
    blocks = (
        unit_rows(tables.read("i1", part.stop - part.start, dim)) * lengths[part]
        for part in file_blocks(size, dim)
    )
    vectors = spooled(blocks, dim, scratch)
    if tables.crc != int.from_bytes(read_exactly(stream, 4), "little"):
        raise Malformed("is damaged: it does not match its checksum")
    words = [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return ModelFile("compact", words, vectors, counts, ngrams, origin=origin, tokenizer=tokenizer)
