"""Vectors of texts: the mean of their words' vectors, with frequent words weighted down."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from nearword.embeddings import Floats, sum_rows
from nearword.errors import InvalidInput, TooLarge
from nearword.limits import Limits
from nearword.model.stored import StoredModel
from nearword.search.resolve import Resolver
from nearword.text.tokenizer import pieces

_HALF_WEIGHT_AT = 1e-3  # a word's share of the corpus (smooth inverse frequency: Arora et al. 2017)


class Pooled(NamedTuple):
    vectors: Floats
    tokens: int


def pool(stored: StoredModel, resolver: Resolver, limits: Limits, texts: Sequence[str]) -> Pooled:
    if isinstance(texts, str):
        raise InvalidInput("invalid_request", "Give a list of texts, not one string.")
    if len(texts) > limits.batch or sum(map(len, texts)) > limits.batch_characters:
        raise TooLarge(
            "batch_too_large",
            f"A batch may hold up to {limits.batch:,} texts and {limits.batch_characters:,} characters. "
            "Split it.",
        )
    half_weight_at = _HALF_WEIGHT_AT * stored.total_count
    units, counts = list[Floats](), list[int]()

    @cache
    def row(word: str, token: str) -> int:
        found = resolver.find(word, token, "auto") if len(token) <= limits.token_bytes else None
        if found is None:
            return -1
        units.append(found.unit)
        counts.append(0 if found.id is None else stored.counts[found.id])
        return len(units) - 1

    @cache
    def rows(piece: str) -> list[int]:
        return [
            row(piece[start:end], token)
            for token, start, end in stored.tokenizer.spans(piece, stored.phrases)
        ]

    members, starts = list[int](), [0]
    for text in texts:
        # Only a phrase reaches across white space.
        members += chain.from_iterable(map(rows, [text] if stored.phrases else pieces(text)))
        starts.append(len(members))
    table = np.array(units, np.float32).reshape(-1, stored.units.shape[1])
    table *= (half_weight_at / (half_weight_at + np.array(counts)))[:, None]
    sums = sum_rows(table, np.array(starts), np.array(members, np.intp))
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    if not lengths.all():
        at = int(lengths.argmin())
        raise InvalidInput(
            "no_known_word", f"`input[{at}]` holds no word that the model knows: {texts[at][:80]!r}."
        )
    return Pooled((sums / lengths).astype(np.float32), len(members))
