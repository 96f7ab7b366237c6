"""Gives a query word its vector, and says how."""

from typing import Literal, NamedTuple

import numpy as np

from nearword.embeddings import Floats
from nearword.errors import InvalidInput, NotFound
from nearword.limits import Limits
from nearword.model.folder import StoredModel

Resolve = Literal["auto", "subword", "exact"]
Match = Literal["exact", "corrected", "subword"]


class Resolved(NamedTuple):
    word: str  # as it was asked
    match: Match
    resolved: str | None  # the vocabulary word that it stands for
    confidence: float | None  # that `resolved` is the word meant
    unit: Floats
    length: float
    id: int | None  # of `resolved`


class Resolver:
    def __init__(self, stored: StoredModel, limits: Limits) -> None:
        self._stored, self._limits = stored, limits

    def resolve(self, word: str, how: Resolve) -> Resolved:
        stored, token = self._stored, self._token(word)
        known = stored.words.find(token)
        if known is not None and stored.lengths[known]:
            return Resolved(
                word, "exact", token, 1.0, stored.units[known], float(stored.lengths[known]), known
            )
        vector = stored.ngrams.compose(token) if stored.ngrams and how != "exact" else None
        if vector is None:
            raise NotFound("unknown_word", f"The model has no vector for {word!r}.")
        length = float(np.linalg.norm(vector))
        return Resolved(word, "subword", None, None, vector / length, length, None)

    def _token(self, word: str) -> str:
        if len(word.encode(errors="replace")) > self._limits.token_bytes:
            raise InvalidInput("word_too_long", f"A word may have up to {self._limits.token_bytes:,} bytes.")
        return self._stored.tokenizer.query_word(word, self._stored.words)
