"""fastText's `.bin` files: settings, a dictionary, input rows for words and buckets, then output rows."""

import io
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearword.arrays import Floats
from nearword.embeddings import NgramRows
from nearword.formats.model_file import (
    FLORET,
    LONGEST_WORD,
    Malformed,
    ModelFile,
    check_shape,
    check_size,
    file_blocks,
    read_exactly,
    spooled,
    vector_blocks,
)
from nearword.limits import Limits
from nearword.model.stored import StoredModel
from nearword.text.ngrams import NgramScheme

MAGIC = struct.pack("<i", 793712314)
_HEADER = struct.Struct("<4s13id3i2q")
_OLDEST_HEADER = struct.Struct("<12id3iq")  # without the mark, the version and the pruned buckets
_FLORET_SETTINGS = re.compile(rb"(?s).{52}[\1\2]\0\0\0[\1-\4]\0\0\0")  # its mode and hashes follow max_n
_ENTRY = struct.Struct("<qb")  # after the word: its count, and whether it is a label
_MATRIX = struct.Struct("<?2q")  # whether it is quantised, rows, columns
_CBOW, _SKIPGRAM, _SUPERVISED = 1, 2, 3
_NEGATIVE_SAMPLING = 2
_MOST_TOKENS = 1 << 38  # of one word, so that counts can be added up


class _Header(NamedTuple):
    magic: bytes = MAGIC
    version: int = 12
    dim: int = 0
    window: int = 5
    epochs: int = 5
    min_count: int = 1
    negative: int = 5
    word_ngrams: int = 1
    loss: int = _NEGATIVE_SAMPLING
    model: int = _SKIPGRAM
    buckets: int = 0
    min_n: int = 0
    max_n: int = 0
    lr_update_rate: int = 100
    sample: float = 1e-4
    entries: int = 0
    words: int = 0
    labels: int = 0
    tokens: int = 0
    pruned_buckets: int = -1


def recognises(head: bytes) -> bool:
    """The oldest files have no mark, so their settings must be possible."""
    if head.startswith(MAGIC) or len(head) < _OLDEST_HEADER.size:
        return head.startswith(MAGIC)
    header = _oldest_header(head)
    return {header.loss, header.model} <= {1, 2, 3} and header.entries == header.words + header.labels


def read(stream: io.BufferedReader, scratch: Path, limits: Limits) -> ModelFile:
    header = _read_header(stream)
    check_size("words", header.entries, limits.vocabulary)
    words, counts = _dictionary(stream, header.entries)
    _refuse_other_kinds(stream, header)
    _check(header, limits)
    del words[header.words :], counts[header.words :]  # labels come last, and have no rows

    if _shape(stream, header) != (header.words + header.buckets, header.dim):
        raise Malformed("is damaged: its table does not have the size that its header gives")
    vectors = _table(stream, header.words, header.dim, scratch)
    rows = _table(stream, header.buckets, header.dim, scratch)
    output_rows, output_dim = _shape(stream, header)
    if output_dim != header.dim or output_rows < 0:
        raise Malformed("is damaged: its output table does not have the size that its header gives")
    outputs = _table(stream, output_rows, header.dim, scratch)
    if header.loss != _NEGATIVE_SAMPLING or output_rows != header.words:
        outputs = np.zeros_like(vectors)  # its rows stand for the nodes of a tree, not for words

    ngrams = None
    if header.buckets and header.max_n >= max(1, header.min_n):
        scheme = NgramScheme(max(1, header.min_n), header.max_n, header.buckets)
        ngrams = NgramRows(scheme, np.arange(header.buckets, dtype=np.int32), rows)
        for part in file_blocks(*vectors.shape):
            sums, sizes = ngrams.sums([word.decode(errors="surrogateescape") for word in words[part]])
            vectors[part] = (vectors[part] + sums) / (sizes[:, None] + 1)
    algorithms = ("fasttext-cbow", "fasttext") if ngrams else ("cbow", "skipgram")
    origin = {
        "options": {"algorithm": algorithms[header.model != _CBOW], "dim": header.dim},
        "tokens_learnt": max(header.tokens, 1),
    }
    return ModelFile("fasttext", words, vectors, np.clip(counts, 1, _MOST_TOKENS), ngrams, outputs, origin)


def write(stored: StoredModel, words: Sequence[str]) -> Iterator[bytes]:
    """`words` are the model's, as they are to be spelt."""
    size, dim = stored.units.shape
    # fastText would cut an unseen Korean word at syllables, and add up rows that belong to other n-grams.
    ngrams = stored.ngrams if stored.ngrams and not stored.ngrams.scheme.jamo else None
    header = _Header(dim=dim, entries=size, words=size, tokens=int(stored.counts.sum()))
    if "cbow" in stored.origin.get("options", {}).get("algorithm", ""):
        header = header._replace(model=_CBOW)
    if ngrams:
        scheme = ngrams.scheme
        header = header._replace(min_n=scheme.min_n, max_n=scheme.max_n, buckets=scheme.buckets)
    yield _HEADER.pack(*header)
    for part in file_blocks(size, dim):
        entries = zip(words[part], stored.counts[part].tolist(), strict=True)
        yield b"".join(word.encode() + b"\0" + _ENTRY.pack(count, 0) for word, count in entries)

    yield _MATRIX.pack(False, size + header.buckets, dim)
    for part, vectors in vector_blocks(stored):
        if ngrams:  # the word's own row takes up whatever its n-grams leave of its vector
            sums, sizes = ngrams.sums(words[part])
            vectors = (vectors * (sizes[:, None] + 1) - sums).astype(np.float32)
        yield vectors.tobytes()
    if ngrams:
        yield from _every_bucket(ngrams)

    yield _MATRIX.pack(False, size, dim)  # the trained output rows do not fit the published vectors
    for part in file_blocks(size, dim):
        yield bytes(4 * dim * (part.stop - part.start))


def _read_header(stream: io.BufferedReader) -> _Header:
    if not stream.peek().startswith(MAGIC):
        return _oldest_header(read_exactly(stream, _OLDEST_HEADER.size))
    if _FLORET_SETTINGS.match(data := read_exactly(stream, _HEADER.size)):
        raise Malformed(FLORET)
    header = _Header(*_HEADER.unpack(data))
    if header.version not in (11, 12):
        raise Malformed(f"is a fastText file of version {header.version}; versions up to 12 can be read")
    return header


def _oldest_header(data: bytes) -> _Header:
    return _Header(b"", 0, *_OLDEST_HEADER.unpack_from(data))


def _shape(stream: io.BufferedReader, header: _Header) -> tuple[int, ...]:
    flag = b"" if header.magic else b"\0"  # the oldest files do not say whether a table is quantised
    return _MATRIX.unpack(flag + read_exactly(stream, _MATRIX.size - len(flag)))[1:]


def _dictionary(stream: io.BufferedReader, entries: int) -> tuple[list[bytes], list[int]]:
    words, counts = list[bytes](), list[int]()
    while len(words) < entries:
        ready, at = stream.peek(), 0
        while len(words) < entries and at <= (end := ready.find(0, at)) < len(ready) - _ENTRY.size:
            words.append(ready[at:end])
            counts.append(_ENTRY.unpack_from(ready, end + 1)[0])
            at = end + 1 + _ENTRY.size
        stream.read(at)
        if len(words) < entries:  # this one lies across the end of the stream's buffer
            word = bytearray()
            while (byte := read_exactly(stream, 1)) != b"\0":
                word += byte
                if len(word) > LONGEST_WORD:
                    raise Malformed(f"is damaged: word {len(words) + 1:,} has no end")
            words.append(bytes(word))
            counts.append(_ENTRY.unpack(read_exactly(stream, _ENTRY.size))[0])
    return words, counts


def _refuse_other_kinds(stream: io.BufferedReader, header: _Header) -> None:
    if header.pruned_buckets >= 0 or (header.magic and stream.peek()[:1] == b"\1"):
        raise Malformed(
            "is a quantised fastText model (.ftz): a compressed classifier without whole word vectors. "
            "Import a skipgram or cbow .bin file"
        )
    if header.model == _SUPERVISED:
        raise Malformed(
            "is a supervised fastText model: a classifier, whose vectors are fitted to its labels. "
            "Import a skipgram or cbow .bin file"
        )


def _check(header: _Header, limits: Limits) -> None:
    if header.words > header.entries or min(header.buckets, header.min_n, header.max_n) < 0:
        raise Malformed("is damaged: its header holds impossible sizes")
    check_shape(header.words, header.dim, limits)
    check_size("buckets", header.buckets, limits.buckets)
    check_size("characters in an n-gram", header.max_n, limits.max_n)


def _table(stream: io.BufferedReader, rows: int, dim: int, scratch: Path) -> Floats:
    blocks = (read_exactly(stream, 4 * dim * (part.stop - part.start)) for part in file_blocks(rows, dim))
    return spooled((np.frombuffer(block, np.float32).reshape(-1, dim) for block in blocks), dim, scratch)


def _every_bucket(ngrams: NgramRows) -> Iterator[bytes]:
    dim = ngrams.rows.shape[1]
    for part in file_blocks(ngrams.scheme.buckets, dim):
        held = slice(*np.searchsorted(ngrams.buckets, np.array([part.start, part.stop], np.int32)))
        rows = np.zeros((part.stop - part.start, dim), np.float32)
        rows[ngrams.buckets[held] - part.start] = ngrams.rows[held]
        yield rows.tobytes()
