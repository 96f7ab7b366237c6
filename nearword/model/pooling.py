"""Vectors of texts: the mean of their words' vectors, with frequent words weighted down."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from nearword.embeddings import Floats
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.model.folder import StoredModel
from nearword.model.resolve import Resolver

MOST_CHARACTERS = 1_000_000  # in all the texts of one call
_HALF_WEIGHT_AT = 1e-3  # a word's share of the corpus (smooth inverse frequency: Arora et al. 2017)


class Pooled(NamedTuple):
    vectors: Floats
    tokens: int


def pool(stored: StoredModel, resolver: Resolver, limits: Limits, texts: Sequence[str]) -> Pooled:
    if isinstance(texts, str):
        raise InvalidInput("invalid_request", "Give a list of texts, not one string.")
    if len(texts) > limits.batch or sum(map(len, texts)) > MOST_CHARACTERS:
        raise TooLarge(
            "batch_too_large",
            f"A batch may hold up to {limits.batch:,} texts and {MOST_CHARACTERS:,} characters. Split it.",
        )
    half_weight_at = _HALF_WEIGHT_AT * stored.total_count

    @cache
    def weighted(word: str, token: str) -> tuple[float, Floats] | None:
        found = resolver.find(word, token, "auto") if len(token) <= limits.token_bytes else None
        if found is None:
            return None
        count = 0 if found.id is None else int(stored.counts[found.id])
        return half_weight_at / (half_weight_at + count), found.unit

    vectors, tokens = np.zeros((len(texts), stored.units.shape[1]), np.float32), 0
    for at, text in enumerate(texts):
        spans = stored.tokenizer.spans(text, stored.words)
        for (word, token), times in Counter((text[start:end], token) for token, start, end in spans).items():
            if found := weighted(word, token):
                vectors[at] += times * found[0] * found[1]
        if not (length := np.linalg.norm(vectors[at])):
            raise InvalidInput(
                "no_known_word", f"`input[{at}]` holds no word that the model knows: {text[:80]!r}."
            )
        vectors[at] /= length
        tokens += len(spans)
    return Pooled(vectors, tokens)
