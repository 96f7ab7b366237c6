"""How a new version differs from the live one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Ids
from nearword.evaluation.recent import Recent, run_of
from nearword.evaluation.self_scores import self_scores
from nearword.evaluation.word_changes import LISTED, ids_in, word_changes
from nearword.lookups import Model
from nearword.model.stored import StoredModel

_COMPARED = 1000


def compare(
    new: StoredModel, live: StoredModel, aligned: bool, recent: Recent, new_text: Ids | None
) -> dict[str, Any]:
    """The change report, without the scores of evaluation sets.

    `new_text` is a sample of what the job read.
    """
    in_new = ids_in(new, live)
    kept = np.flatnonzero(in_new >= 0)
    common = kept[:_COMPARED]
    report = {
        "aligned": aligned,
        "is_continued": new.is_continued,
        "is_from_scratch": not (new.is_imported or new.origin.get("base")),
        "tokens": {"before": _tokens(live), "after": _tokens(new)},
        "size": _size(new, recent),
        "repeats": _repeats(new, recent),
        **word_changes(new, live, in_new, recent.newcomers),
        "self_scores": self_scores(new, live, in_new, new_text),
        "neighbour_overlap": _neighbour_overlap(new, live, in_new, common) if len(common) else None,
        "mean_cosine": None,
        "moved_most": [],
    }
    if aligned:
        watched = kept[: 5 * _COMPARED]
        cosines = np.einsum("ij,ij->i", live.units[watched], new.units[in_new[watched]]).astype(float)
        report["mean_cosine"] = round(float(cosines.mean()), 4)
        report["moved_most"] = [
            {"word": live.words[watched[at]], "cosine": round(float(cosines[at]), 4)}
            for at in np.argsort(cosines)[:LISTED]
        ]
    return report


def rule_changes(new: Model, live: Model) -> dict[str, Any]:
    """The pairs that the default synonym rules gain and lose."""
    now, before = (dict.fromkeys(pair[:2] for pair in model.synonyms()) for model in (new, live))
    changed = {
        "added": [pair for pair in now if pair not in before],
        "dropped": [pair for pair in before if pair not in now],
    }
    return {name: {"count": len(pairs), "commonest": pairs[:LISTED]} for name, pairs in changed.items()}


def _size(new: StoredModel, recent: Recent) -> dict[str, int] | None:
    run, usual = run_of(new), recent.usual_tokens(new.is_continued)
    return {"usual": usual, "now": run.tokens} if run and usual else None


def _repeats(new: StoredModel, recent: Recent) -> dict[str, Any] | None:
    """Of the commonest document. None if training took every copy, as it does of baskets or a tiny corpus."""
    run, corpus = run_of(new), new.origin.get("corpus", {})
    if not (run and recent.runs and corpus["skipped"].get("repeated_document")):
        return None
    return {
        "before": max(each.repeated_share for each in recent.runs),
        "after": run.repeated_share,
        "copies": corpus["repeats"]["most_copies"],
        "sample": corpus["repeats"]["sample"],
    }


def _tokens(model: StoredModel) -> int | None:
    """All the text that it learnt from; None if that is not known."""
    tokens: int | None = model.origin.get("tokens_learnt")
    return tokens


def _neighbour_overlap(
    new: StoredModel, live: StoredModel, in_new: NDArray[np.intp], words: NDArray[np.intp]
) -> float:
    before = in_new[live.index.search(live.units[words], 11)[0][:, 1:]]
    after = new.index.search(new.units[in_new[words]], 11)[0][:, 1:]
    shared = (before[:, :, None] == after[:, None, :]).any(axis=2)
    return round(float(shared.sum() / max(1, shared.size)), 4)
