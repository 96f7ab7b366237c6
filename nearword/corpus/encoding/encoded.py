"""A corpus as word ids in a file, from which training reads spans."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.repeats import Repeats


@dataclass(frozen=True)
class EncodedCorpus:
    path: Path  # int32 indexes into `words`, with BREAK after each document
    words: list[str]  # the commonest first
    counts: NDArray[np.int64]
    documents: int  # without the repeats that were dropped
    tokens: int  # likewise, but with rare words
    skipped: dict[str, int] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)
    rare: dict[str, int] = field(default_factory=dict)  # words that were left out, up to a bound
    repeats: Repeats | None = None  # if they were looked for
    min_count: int = 1

    def summary(self) -> dict[str, Any]:
        """Of the text as it was read."""
        repeats = self.repeats or Repeats(self.tokens)
        return {
            "documents": self.documents + repeats.dropped,
            "tokens": self.tokens + repeats.dropped_tokens,
            "vocabulary": len(self.words),
            "skipped": self.skipped,
            "sample": self.sample,
            "repeats": repeats.summary(),
        }
