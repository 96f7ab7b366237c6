"""Decides whether a new version is fit to replace the live one."""

import math
from typing import Any

from nearword.evaluation.scores import Score

_LEAST_CORPUS_KEPT = 0.5
_MOST_TEXT_LOST = 0.2
_MOST_COMMON_WORDS_LOST = 0.3
_SCORE_MARGIN = 0.02


def objections(report: dict[str, Any]) -> list[str]:
    """Why the gate holds a version back; empty if it does not."""
    found = []
    before, after = report["tokens"]["before"], report["tokens"]["after"]
    if before and after and after < _LEAST_CORPUS_KEPT * before:
        found.append(f"The corpus shrank from {before:,} tokens to {after:,}.")
    lost = report["words_lost"]
    if lost["share_of_text"] > _MOST_TEXT_LOST or lost["share_of_common_words"] > _MOST_COMMON_WORDS_LOST:
        found.append(
            f"It lacks {lost['count']:,} of the live version's words: {lost['share_of_common_words']:.0%} of "
            f"the common ones, and {lost['share_of_text']:.0%} of that version's text."
        )
    for name, scores in report["scores"].items():
        if fall := _fall(scores["before"], scores["after"]):
            found.append(f"On {name}, {fall}.")
    return found


def _fall(before: Score, after: Score) -> str | None:
    """A fall that is too large to come from the seed alone, which moves small sets more."""
    if before["score"] is None:
        return None
    if after["used"] < 0.8 * before["used"]:
        return f"the rows it can answer fell from {before['used']:,} to {after['used']:,}"
    if (after["score"] or 0) < before["score"] - max(_SCORE_MARGIN, 0.75 / math.sqrt(before["used"])):
        return f"the score fell from {before['score']} to {after['score']}"
    return None
