"""Training options with every default chosen, to suit the algorithm and the corpus."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from nearword.limits import usable_cores
from nearword.options import Algorithm, Boundaries, Combine, Device, LossName, Options, TokenizerKind, Vectors

_NEGATIVES = {300_000: 5, 2_000_000: 11, 50_000_000: 11, 200_000_000: 5}  # for fastText, by tokens


@dataclass(frozen=True, kw_only=True)
class ResolvedOptions:
    """`Options` says what each means."""

    algorithm: Algorithm
    loss: LossName
    dim: int
    items: bool
    window: int
    shrink_window: bool
    boundaries: Boundaries
    combine: Combine
    vectors: Vectors
    whiten: bool
    blend_forms: bool
    negative: int
    sample: float
    lr: float
    epochs: int
    min_count: int
    min_n: int
    max_n: int
    buckets: int
    jamo: bool
    tokenizer: TokenizerKind
    lowercase: bool
    phrases: bool
    text_dim: int
    teacher: str | None
    seed: int
    threads: int
    device: Device

    @property
    def subwords(self) -> bool:
        return self.algorithm.startswith("fasttext")

    @property
    def cbow(self) -> bool:
        return self.algorithm.endswith("cbow")

    def as_dict(self) -> dict[str, Any]:
        """Those that take effect."""
        unused = Options(algorithm=self.algorithm, loss=self.loss, tokenizer=self.tokenizer).without_effect()
        return {
            name: value for name, value in asdict(self).items() if name not in unused and value is not None
        }


def for_corpus(asked: Options, tokens: int, vocabulary: int, korean: bool = False) -> ResolvedOptions:
    if asked.items:
        asked = replace(asked, algorithm=asked.algorithm or "skipgram", tokenizer="whitespace")
    window = asked.window or (20 if asked.items else 5)  # all of a basket belongs together
    min_n = min(3, asked.max_n or 3)
    passes = 8 * (16_000_000 / tokens) ** 0.4  # as many as measure best at the lowest rate
    epochs = asked.epochs or max(5, min(30, round(passes)))
    refine = tokens >= 100_000  # with less text, output rows and weak directions are all noise
    # Input rows alone find an item's substitutes; output rows add what it is bought with.
    vectors = asked.vectors or ("both" if refine or asked.items else "input")
    defaults: dict[str, Any] = {
        "algorithm": "fasttext",
        "dim": 100,
        "items": False,
        "window": window,
        "tokenizer": "words",
        "phrases": False,
        "combine": "mean",
        "vectors": vectors,
        # Unseen words lie along the strongest directions, which a small corpus cannot spare.
        "whiten": tokens >= 7_000_000
        if asked.subwords
        else refine and not (asked.items and tokens < 1_000_000),
        "blend_forms": asked.subwords and vectors == "both",
        "negative": round(by_size(_NEGATIVES, tokens)) if asked.subwords and not asked.cbow else 5,
        "sample": float(f"{max(2e-4 if asked.subwords else 1e-3, 1 / vocabulary):.2g}"),
        "lr": _default_rate(asked, window, passes / epochs, vocabulary),
        "epochs": epochs,
        "min_count": asked.min_count_for(tokens),
        "min_n": min_n,
        "max_n": max(6, asked.min_n or min_n),
        "buckets": 2_000_000,
        "jamo": korean,
        "lowercase": True,
        "text_dim": 384 if asked.teacher else 256,
        "teacher": None,
        # Threads that keep meeting on the same few rows overwrite each other's updates.
        "threads": min(usable_cores(), 1 + vocabulary // 200),
    }
    return ResolvedOptions(**defaults | asked.as_dict())


def by_size(values: Mapping[int, float], tokens: int) -> float:
    """Runs smoothly between the values given for some sizes, so that a little more text changes little."""
    return float(np.interp(math.log(tokens), np.log(list(values)), list(values.values())))


def _default_rate(asked: Options, window: int, shortfall: float, vocabulary: int) -> float:
    """`shortfall` is how many times fewer epochs are run than the corpus could use."""
    rate = (0.0125 if asked.algorithm == "skipgram" else 0.025) * min(2, max(1, shortfall))
    context = window + 1 if asked.shrink_window else 2 * window
    if asked.cbow:
        # With few words, a window holds each many times, and each copy takes the whole gradient.
        rate /= 1 + 2 * context / math.sqrt(vocabulary)
    if asked.combine == "sum":
        # A sum of n rows moves n times as far as their mean does, while output rows do not.
        rate /= math.sqrt((20 if asked.subwords else 1) * (context if asked.cbow else 1))
    return float(f"{rate:.2g}")
