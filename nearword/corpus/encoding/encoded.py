"""A corpus as word ids in a file, from which training reads spans."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class EncodedCorpus:
    path: Path  # int32 indexes into `words`, with BREAK after each document
    words: list[str]  # the commonest first
    counts: NDArray[np.int64]
    documents: int
    tokens: int  # as read, before rare words were left out
    skipped: dict[str, int] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)
    rare: list[str] = field(default_factory=list)  # words that were left out, up to a bound

    def summary(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "tokens": self.tokens,
            "vocabulary": len(self.words),
            "skipped": self.skipped,
            "sample": self.sample,
        }
