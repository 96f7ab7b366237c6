"""word2vec's text and binary files. fastText's `.vec` is the first, and so is GloVe, but for its header."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import multimode

import numpy as np
import orjson

from nearword.arrays import Floats
from nearword.corpus.reading.archives import HEAD_BYTES, Source
from nearword.formats.model_file import (
    BLOCK_BYTES,
    FLORET,
    LONGEST_WORD,
    Malformed,
    ModelFile,
    check_shape,
    spooled,
    vector_blocks,
)
from nearword.limits import Limits
from nearword.model.stored import StoredModel

_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*\n")
_FLORET_HEADER = re.compile(rb"(\d+ ){6}< >\s")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf)", re.IGNORECASE)
_STRAY_NUMBER = re.compile(rb"\s[-+]?\d*\.\d{3,}(?:e[-+]?\d+)?$", re.IGNORECASE)
_MORE_WORDS = re.compile(rb"[^\0- ]{1,100} ")


def recognises(head: bytes) -> bool:
    head = head.removeprefix(codecs.BOM_UTF8)
    return bool(_HEADER.match(head) or _FLORET_HEADER.match(head)) or _usual_width(head) > 1


def read(source: Source, scratch: Path, limits: Limits) -> ModelFile:
    head = source.head.removeprefix(codecs.BOM_UTF8)
    if b"\n" not in head and b"\r" in head.strip() and b"\0" not in head:
        raise Malformed("ends its lines with CR alone; save it with LF or CRLF")
    if _FLORET_HEADER.match(head):
        raise Malformed(FLORET)
    header = _HEADER.match(head)
    body = head[header.end() if header else 0 :]
    source.stream.read(len(source.head) - len(body))
    width = _usual_width(body)
    declared, dim = map(int, header.groups()) if header else (1, width)
    check_shape(declared, dim, limits)

    words: list[bytes] = []
    binary = width != dim and not re.fullmatch(rb"[\t\n\r -~]*", body.partition(b" ")[2][: 4 * dim])
    if binary:
        blocks = _binary_rows(source.stream, dim, words)
    elif width == dim:
        blocks = _text_rows(source.stream, dim, words)
    else:
        raise Malformed(f"declares {dim:,} numbers for each word, but its lines have {width:,}")

    def bounded() -> Iterator[Floats]:
        for block in blocks:
            check_shape(max(1, len(words)), dim, limits)
            yield block

    vectors = spooled(bounded(), dim, scratch)
    if header and len(words) != declared:
        raise Malformed(f"is cut short or damaged: it declares {declared:,} words and holds {len(words):,}")
    return ModelFile("word2vec-binary" if binary else "word2vec" if header else "glove", words, vectors)


def write(stored: StoredModel, words: Sequence[str], binary: bool) -> Iterator[bytes]:
    """`words` are the model's, as they are to be spelt."""
    yield b"%d %d\n" % stored.units.shape
    for part, vectors in vector_blocks(stored):
        if binary:
            rows = [row.tobytes() for row in vectors]
        else:  # orjson writes the fewest digits that read back as the same float
            numbers = orjson.dumps(vectors, option=orjson.OPT_SERIALIZE_NUMPY)
            rows = numbers[2:-2].replace(b",", b" ").split(b"] [")
        yield b"".join(b"%s %s\n" % (word.encode(), row) for word, row in zip(words[part], rows, strict=True))


def _usual_width(body: bytes) -> int:
    """How many numbers end most of the first lines. A word may hold spaces, or be a number itself."""
    lines = body.split(b"\n")
    if len(body) > HEAD_BYTES // 2:
        del lines[max(1, len(lines) - 1) :]  # it may be cut
    widths = []
    for fields in [line.split() for line in lines if line.strip()][:20]:
        numbers = [bool(_NUMBER.fullmatch(field)) for field in reversed(fields[1:])]
        widths.append([*numbers, False].index(False))
    return min(multimode(widths), default=0)


def _text_rows(stream: io.BufferedReader, dim: int, words: list[bytes]) -> Iterator[Floats]:
    """Adds the words to `words` as it goes."""
    longest, rows = LONGEST_WORD + 64 * dim, list[bytes]()
    while line := stream.readline(longest):
        if line.isspace():
            continue
        word, _, numbers = line.rstrip().partition(b" ")
        if numbers.count(b" ") != dim - 1 or b"\t" in word or b"  " in numbers:
            word, *fields = (b"?" + line).rsplit(None, dim)  # the mark holds the place of an empty word
            word, numbers = word[1:], b" ".join(fields)
            if len(fields) < dim or _STRAY_NUMBER.search(word):
                raise Malformed(f"is cut short or damaged: entry {len(words) + 1:,} has not {dim:,} numbers")
        if len(line) == longest:
            raise Malformed(f"is damaged: entry {len(words) + 1:,} has no end")
        words.append(word)
        rows.append(numbers)
        if len(rows) * len(line) >= BLOCK_BYTES:
            yield _parsed(rows, len(words) - len(rows)).reshape(-1, dim)
            rows = []
    if rows:
        yield _parsed(rows, len(words) - len(rows)).reshape(-1, dim)


def _parsed(rows: list[bytes], before: int) -> Floats:
    import pyarrow as pa  # several times as fast as NumPy's parser, and slow to load
    import pyarrow.compute as pc

    fields = pc.split_pattern(pa.array(rows, pa.binary()), " ").flatten()
    try:
        return fields.cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid as error:
        bad = (at for at, row in enumerate(rows) if not all(map(_NUMBER.fullmatch, row.split(b" "))))
        raise Malformed(
            f"is damaged: entry {before + next(bad, 0) + 1:,} holds something that is no number"
        ) from error


def _binary_rows(stream: io.BufferedReader, dim: int, words: list[bytes]) -> Iterator[Floats]:
    """Adds the words to `words` as it goes. A line end may follow each entry."""
    size, data = 4 * dim, b""
    while True:
        more = stream.read(BLOCK_BYTES)
        data, at, rows = data + more, 0, []
        whole = len(data) - (2 * LONGEST_WORD + size) if more else len(data.rstrip(b"\r\n"))
        while at < whole:
            start = _vector_start(data, at, dim)
            if not start or start + size > len(data):
                raise Malformed(f"is cut short or damaged at entry {len(words) + 1:,}")
            words.append(data[at : start - 1].lstrip(b"\r\n"))
            rows.append(data[start : (at := start + size)])
        yield np.frombuffer(b"".join(rows), np.float32).reshape(-1, dim)
        data = data[at:]
        if not more:
            return


def _vector_start(data: bytes, entry: int, dim: int) -> int:
    """Where the word ends, or 0. gensim writes a phrase with its spaces, so the first may not be the end."""
    first = start = data.find(b" ", entry, entry + LONGEST_WORD) + 1
    while first and start - first < 1000 and (more := _MORE_WORDS.match(data, start)):
        if _plausible(data, start, dim):
            return start
        start = more.end()
    return start if start == first or _plausible(data, start, dim) else first


def _plausible(data: bytes, start: int, dim: int) -> bool:
    """Text and shifted bytes, read as floats, are huge or tiny."""
    exponents = np.frombuffer(data[start + 3 : start + 4 * dim : 4], np.uint8) & 0x7F
    return len(exponents) == dim and bool(
        ((exponents == 0) | ((exponents > 0x28) & (exponents < 0x48))).all()
    )
