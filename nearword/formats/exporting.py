"""Writes a stored model as one file."""

import re
from collections.abc import Iterator

from nearword.choices import ExportFormat, check_choice
from nearword.formats import compact, fasttext, word2vec
from nearword.model.stored import StoredModel

SUFFIXES: dict[ExportFormat, str] = {
    "fasttext": ".bin",
    "word2vec": ".vec",
    "word2vec-binary": ".w2v.bin",
    "compact": ".nearword",
}


def export_model(stored: StoredModel, format: ExportFormat) -> Iterator[bytes]:
    """The file, in blocks of a few megabytes."""
    check_choice("format", format, ExportFormat, "invalid_option")
    if format == "compact":
        return compact.write(stored)
    if format == "fasttext":
        return fasttext.write(stored, _spelt_without("\0", stored))
    return word2vec.write(stored, _spelt_without("[\0\t-\r ]", stored), binary=format == "word2vec-binary")


def _spelt_without(separators: str, stored: StoredModel) -> list[str]:
    """The words, with `_` for each character that would end one in the file, and still distinct."""
    words, separator, respelt = list(stored.words), re.compile(separators), set[str]()
    for at, word in enumerate(words):
        if separator.search(word):
            word = separator.sub("_", word)
            while word in stored.words or word in respelt:
                word += "_"
            respelt.add(word)
            words[at] = word
    return words
