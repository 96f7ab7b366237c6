"""Options that every back end must get right. The GPU's benchmark uses them too."""

from typing import Any

ALGORITHMS = ["skipgram", "cbow", "fasttext", "fasttext-cbow"]

# Each must recover planted clusters.
HARD: dict[str, dict[str, Any]] = {
    "defaults": {},
    "wide window": {"window": 20},
    "many negatives": {"negative": 15},
    "both": {"window": 20, "negative": 15, "shrink_window": False},
    "nothing subsampled": {"window": 20, "sample": 0},
    "padded": {"boundaries": "pad"},
    "concatenated": {"boundaries": "concatenate"},
    "both tables": {"vectors": "both"},
}

# With each, one step must agree with the reference.
STEPS: list[dict[str, Any]] = [
    *({"algorithm": algorithm} for algorithm in ALGORITHMS),
    *({"algorithm": algorithm, "combine": "sum", "dim": 12} for algorithm in ALGORITHMS[1:]),
    *({"algorithm": algorithm, "boundaries": "pad", "window": 2, "dim": 12} for algorithm in ALGORITHMS),
    {"algorithm": "skipgram", "window": 7, "negative": 7, "dim": 12},
    {"algorithm": "cbow", "window": 20, "negative": 1, "dim": 12},
    {"algorithm": "fasttext", "dim": 150, "min_n": 1, "buckets": 20},
    {"algorithm": "cbow", "dim": 300},
]

# The same at the limits, which takes the interpreter many minutes.
EXTREME_STEPS: list[dict[str, Any]] = [
    {"algorithm": algorithm, **options}
    for algorithm in ("fasttext", "fasttext-cbow")
    for options in ({"dim": 1}, {"dim": 4096}, {"window": 100}, {"negative": 100})
]


def with_softmax(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name != "negative"} | {"loss": "softmax"}
