"""Reads a model file of any supported format."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.corpus.reading.archives import CorpusFile, Unpacker
from nearword.embeddings import Embeddings, TrainedTables
from nearword.errors import InvalidInput
from nearword.formats import compact, fasttext, word2vec
from nearword.formats.model_file import BLOCK_BYTES, Malformed, ModelFile, file_blocks, spooled
from nearword.limits import Limits
from nearword.progress import Progress
from nearword.search.building.unindexed import UnindexedModel
from nearword.text.tokenizer import Tokenizer


def import_model(file: CorpusFile, scratch: Path, limits: Limits, progress: Progress) -> UnindexedModel:
    """The large tables are mapped from nameless files in `scratch`, and outlive that folder."""
    skipped: Counter[str] = Counter()
    try:
        content = _read(file, scratch, limits, progress)
        ids = _distinct_words(content.words, limits, skipped)
        embeddings = _embeddings(content, ids, scratch)
    except Malformed as error:
        raise InvalidInput("bad_model_file", f"{file.name or 'The file'} {error}.") from error
    imported: dict[str, object] = {"file": file.name, "format": content.format, "skipped": dict(skipped)}
    imported |= {"has_tokenizer": True} if content.tokenizer else {}
    tokenizer = content.tokenizer or Tokenizer("whitespace", lowercase=False)
    return UnindexedModel(embeddings, tokenizer, content.origin | {"imported": imported})


def _read(file: CorpusFile, scratch: Path, limits: Limits, progress: Progress) -> ModelFile:
    """An archive may also hold notes, and the same model in another format: `model.bin` and `model.txt`."""
    content, name = None, ""
    unpacker = Unpacker(limits, lambda done: progress("importing", done), Counter(), "bad_model_file")
    for source in unpacker.sources([file]):
        preferred = next((format for format in (compact, fasttext) if format.recognises(source.head)), None)
        is_model = preferred or word2vec.recognises(source.head)
        if is_model and content and (source.name == name or _stem(source.name) != _stem(name)):
            raise Malformed(f"holds several models, {name} and {source.name}. Unpack it and send one")
        if preferred:  # to the .vec beside it
            content, name = preferred.read(source.stream, scratch, limits), source.name
        elif is_model and not content:
            content, name = word2vec.read(source, scratch, limits), source.name
        elif source.name == (file.name or "The file"):
            break
        else:
            while source.stream.read(BLOCK_BYTES):
                pass
        if source.stream.read(1):  # this also makes a decompressor check its checksum
            raise Malformed("is damaged: it goes on after its last table")
    if not content:
        raise Malformed(
            "is no fastText .bin, .vec, word2vec, GloVe or compact file, and holds none. A model that gensim "
            "pickled must be saved with save_word2vec_format or save_facebook_model first"
        )
    return content


def _stem(name: str) -> str:
    return re.sub(r"\.(bin|vec|txt)(\.\w+)?$", "", name)


def _distinct_words(words: list[bytes], limits: Limits, skipped: Counter[str]) -> dict[str, int]:
    """Each usable word's first row. Bytes that are not UTF-8 are spelt out, as in `caf\\xc3`."""
    ids: dict[str, int] = {}
    for at, word in enumerate(words):
        if not 0 < len(word) <= limits.token_bytes:
            skipped["long_token" if word else "empty_word"] += 1
        elif ids.setdefault(word.decode(errors="backslashreplace"), at) != at:
            skipped["duplicate_word"] += 1
    if not ids:
        raise Malformed("holds no usable words")
    return ids


def _embeddings(content: ModelFile, ids: dict[str, int], scratch: Path) -> Embeddings:
    kept = np.fromiter(ids.values(), np.intp, len(ids))
    vectors, trained = _compacted(content.vectors, kept), None
    size, dim = vectors.shape
    # Files list the commonest word first, so Zipf's law gives fair counts.
    counts = 10 * size // np.arange(1, size + 1) if content.counts is None else content.counts[kept]
    if content.outputs is not None:
        inputs = spooled((vectors[part] for part in file_blocks(size, dim)), dim, scratch)
        unchanged = np.eye(dim, dtype=np.float32)
        trained = TrainedTables(inputs, _compacted(content.outputs, kept), unchanged)
    return Embeddings(list(ids), counts, vectors, content.ngrams, trained)


def _compacted(table: Floats, kept: NDArray[np.intp]) -> Floats:
    """The rows `kept`, which ascend, moved up in place."""
    if len(kept) < len(table):
        for part in file_blocks(len(kept), table.shape[1]):
            table[part] = table[kept[part]]
    return table[: len(kept)]
