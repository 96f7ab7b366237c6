"""How a new version differs from the live one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.lookups import Model
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary

_COMPARED = 1000
_LISTED = 20


def compare(new: StoredModel, live: StoredModel, aligned: bool) -> dict[str, Any]:
    """The change report, without scores."""
    in_new = new.words.find_all(live.words)
    lost, kept = np.flatnonzero(in_new < 0), np.flatnonzero(in_new >= 0)
    gained = np.setdiff1d(np.arange(len(new.words)), in_new[kept])
    common = kept[:_COMPARED]
    report = {
        "aligned": aligned,
        "tokens": {"before": _tokens(live), "after": _tokens(new)},
        "words_gained": _listing(new.words, gained),
        "words_lost": _listing(live.words, lost)
        | {
            "share_of_text": round(float(live.counts[lost].sum() / max(1, live.counts.sum())), 4),
            "share_of_common_words": round(float(np.mean(in_new[: _common_words(live)] < 0)), 4),
        },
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
            for at in np.argsort(cosines)[:_LISTED]
        ]
    return report


def rule_changes(new: Model, live: Model) -> dict[str, Any]:
    """The pairs that the default synonym rules gain and lose."""
    now, before = (dict.fromkeys(pair[:2] for pair in model.synonyms()) for model in (new, live))
    changed = {
        "added": [pair for pair in now if pair not in before],
        "dropped": [pair for pair in before if pair not in now],
    }
    return {name: {"count": len(pairs), "commonest": pairs[:_LISTED]} for name, pairs in changed.items()}


def _common_words(model: StoredModel) -> int:
    """How many are well above the least count. The others come and go with any change of text."""
    return max(1, int(np.count_nonzero(model.counts >= min(3 * model.counts[-1] + 2, model.counts[0] // 2))))


def _tokens(model: StoredModel) -> int | None:
    """All the text that it learnt from; None if that is not known."""
    tokens: int | None = model.origin.get("tokens_learnt")
    return tokens


def _listing(words: Vocabulary, ids: NDArray[np.intp]) -> dict[str, Any]:
    return {"count": len(ids), "commonest": words.take(ids[:_LISTED].tolist())}


def _neighbour_overlap(
    new: StoredModel, live: StoredModel, in_new: NDArray[np.intp], words: NDArray[np.intp]
) -> float:
    before = in_new[live.index.search(live.units[words], 11)[0][:, 1:]]
    after = new.index.search(new.units[in_new[words]], 11)[0][:, 1:]
    shared = (before[:, :, None] == after[:, None, :]).any(axis=2)
    return round(float(shared.sum() / max(1, shared.size)), 4)
