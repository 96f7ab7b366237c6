"""What the gate remembers of the versions that led to the live one. Each version stores it for the next."""

from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nearword.evaluation.word_changes import arrivals
from nearword.model.stored import StoredModel

_RUNS = 14  # of each kind
_JUMP = 1.25  # a size so much larger than any other may have been a fault
_NEWCOMER_RUNS, _MOST_NEWCOMERS = 200, 500  # long enough for a season of nights


class Run(NamedTuple):
    """The text that one job read."""

    is_continued: bool
    tokens: int  # with each document counted once
    repeated_share: float  # of its documents, the copies of the commonest


@dataclass(frozen=True)
class Recent:
    runs: list[Run] = field(default_factory=list)  # the latest last
    newcomers: dict[str, int] = field(default_factory=dict)  # prominent words, and the runs since they came

    @classmethod
    def of(cls, stored: dict[str, Any] | None, live: StoredModel, new: StoredModel) -> "Recent":
        """`stored` is what `after` gave for the live version, if it was compared with any."""
        if stored:
            return cls([Run(*run) for run in stored["runs"]], stored["newcomers"])
        run = run_of(live) or _earlier_release_run(live, new)
        return cls([run] if run else [])

    def usual_tokens(self, is_continued: bool) -> int | None:
        """Whole corpora are compared with the largest. The text for a `base` varies, as weekdays do."""
        sizes = sorted(run.tokens for run in self.runs if run.is_continued == is_continued)
        if not sizes:
            return None
        return int(np.quantile(sizes, 0.25) if is_continued else min(sizes[-1], _JUMP * sizes[-2:][0]))

    def after(self, new: StoredModel, live: StoredModel, has_shrunk: bool) -> dict[str, Any]:
        """For the new version. If it `has_shrunk` and goes live all the same, its size is the usual one."""
        runs = []
        if run := run_of(new):
            alike = [each for each in self.runs if each.is_continued == run.is_continued and not has_shrunk]
            runs = [each for each in self.runs if each.is_continued != run.is_continued]
            runs += [*alike, run][-_RUNS:]
        newcomers = dict.fromkeys(arrivals(new, live), 0)
        newcomers |= {word: age + 1 for word, age in self.newcomers.items() if age < _NEWCOMER_RUNS}
        return asdict(Recent(runs, dict(islice(newcomers.items(), _MOST_NEWCOMERS))))


def run_of(model: StoredModel) -> Run | None:
    """None for an import, and for a version of a release that did not look for repeats."""
    corpus = model.origin.get("corpus", {})
    if not (repeats := corpus.get("repeats")):
        return None
    return Run(
        model.is_continued, repeats["distinct_tokens"], round(repeats["most_copies"] / corpus["documents"], 4)
    )


def _earlier_release_run(live: StoredModel, new: StoredModel) -> Run | None:
    """Its text is taken to have had the new text's repeats, as far as its word counts allow."""
    before, now, run = live.origin.get("corpus"), new.origin.get("corpus"), run_of(new)
    if not (before and now and run):
        return None
    counts = np.append(live.counts, 0)[live.words.find_all(now["repeats"]["sample"])]
    share = min(run.repeated_share, counts.min(initial=before["documents"]) / before["documents"])
    return Run(live.is_continued, before["tokens"] * run.tokens // now["tokens"], round(float(share), 4))
