"""Decides whether a new version is fit to replace the live one. Each rule reads the report of `compare`."""

import math
from typing import Any

from nearword.evaluation.scores import Score
from nearword.text.secrets import without_secrets

Report = dict[str, Any]

_LEAST_CORPUS_KEPT, _LEAST_CONTINUED_TEXT = 0.75, 0.5  # of the usual size
_MOST_REPEATED = 0.25  # the rise in the share of documents that are one text
_MANY_COPIES, _MOST_REPEATED_IF_MANY = 1000, 0.1
_MOST_TEXT_LOST = 0.2
_MOST_COMMON_WORDS_LOST = 0.3
_MOST_DOCUMENTS_LOST = 0.06
_MOST_FLOODED = 0.3  # of the documents, by one word
_NO_ORDER = 0.03
_CHANCE, _SKILLED = 0.06, 0.15  # context scores
_LEAST_SCORE_KEPT = 0.6  # the new version's on the new text, as a share of the live one's
_LEAST_SCORE_CARRIED = 0.85  # and the other way round
_SAME_KIND, _SAME_SUBJECTS = 0.3, 0.5  # of `text_overlap`
_SCORE_MARGIN = 0.02
_QUOTED_WORDS = 10


def objections(report: Report) -> list[str]:
    """Why the gate holds a version back; empty if it does not."""
    flood = _repeated(report) or _flooded(report)
    loss = _lost_words(report) or _vanished_words(report)
    quality = _disordered(report) or _unrelated(report) or _poorly_trained(report)
    found = [reason for reason in (flood, shrinkage(report), loss, quality) if reason]
    for name, scores in report["scores"].items():
        if fall := _fall(scores["before"], scores["after"]):
            found.append(f"On {name}, {fall}.")
    return found


def shrinkage(report: Report) -> str | None:
    if not (size := report["size"]):
        return None
    usual, now = size["usual"], size["now"]
    if report["is_continued"] and now < _LEAST_CONTINUED_TEXT * usual:
        return f"The new text shrank to {now:,} tokens, where recent runs with `base` added {usual:,}."
    if not report["is_continued"] and now < _LEAST_CORPUS_KEPT * usual:
        return f"The corpus shrank to {now:,} tokens, where recent live versions had {usual:,}."
    return None


def _repeated(report: Report) -> str | None:
    if not (repeats := report["repeats"]):
        return None
    most = _MOST_REPEATED_IF_MANY if repeats["copies"] >= _MANY_COPIES else _MOST_REPEATED
    if repeats["after"] - repeats["before"] <= most:
        return None
    return (
        f"One document is repeated {repeats['copies']:,} times, which is {repeats['after']:.0%} of all "
        f"documents{_quoted(repeats['sample'], ' ')}."
    )


def _flooded(report: Report) -> str | None:
    """As by an error line with a time or an id in it. What a `base` run adds may well be on one subject."""
    arrived = report["words_arrived"]
    if not arrived or report["is_continued"] or arrived["largest_share"] <= _MOST_FLOODED:
        return None
    return (
        f"Words that were rare or absent are now repeated in {arrived['share_of_documents']:.0%} of the "
        f"documents{_quoted(arrived['commonest'])}."
    )


def _lost_words(report: Report) -> str | None:
    lost = report["words_lost"]
    if lost["share_of_text"] <= _MOST_TEXT_LOST and lost["share_of_common_words"] <= _MOST_COMMON_WORDS_LOST:
        return None
    return (
        f"It lacks {lost['count']:,} of the live version's words: {lost['share_of_common_words']:.0%} of "
        f"the common ones, and {lost['share_of_text']:.0%} of that version's text."
    )


def _vanished_words(report: Report) -> str | None:
    """A part of the corpus is gone, and nothing has taken its place."""
    vanished, arrived = report["words_vanished"], report["words_arrived"]
    if not vanished or vanished["share_of_documents"] - arrived["share_of_documents"] <= _MOST_DOCUMENTS_LOST:
        return None
    return (
        f"Words that {vanished['share_of_documents']:.0%} of the live version's documents held have "
        f"vanished{_quoted(vanished['commonest'])}."
    )


def _disordered(report: Report) -> str | None:
    """Text of another kind or language may have less order, so it must have the live version's words."""
    scores = report["self_scores"]
    if not (order := scores["word_order"]) or scores["text_overlap"] < _SAME_KIND:
        return None
    if not order["after"] < _NO_ORDER < (order["before"] or 0) / 2:
        return None
    return (
        f"The text looks shuffled: its score for word order fell from {order['before']} to {order['after']}."
    )


def _unrelated(report: Report) -> str | None:
    """Within one narrow subject every word goes with every other, so the subjects must be the same."""
    scores = report["self_scores"]
    order, old, new = scores["word_order"], scores["old_text"], scores["new_text"]
    if not new or scores["text_overlap"] < _SAME_SUBJECTS:
        return None
    if old:  # unless the new version finds more in its text, in which case the live one is at fault
        is_shuffled = new["before"] < _CHANCE and max(_SKILLED, new["after"]) < old["before"]
    else:  # an earlier release kept no text
        has_no_order = order and order["before"] is None and order["after"] < _NO_ORDER
        is_shuffled = has_no_order and new["before"] < _LEAST_SCORE_CARRIED * new["after"] - _SCORE_MARGIN
    if not is_shuffled:
        return None
    return (
        "The text looks shuffled: at telling which of its words stand together, the live version scores "
        f"only {new['before']}."
    )


def _poorly_trained(report: Report) -> str | None:
    """Trained on the new text alone, it should do as well there as the live one. Others must beat chance."""
    scores = report["self_scores"]
    judged = scores["new_text"] or scores["old_text"]
    if not judged or judged["before"] < _SKILLED:
        return None
    has_seen_it = report["is_from_scratch"] and scores["new_text"]
    if judged["after"] >= (_LEAST_SCORE_KEPT * judged["before"] if has_seen_it else _CHANCE):
        return None
    return (
        f"Its vectors are poorly trained: at telling which words go together it scores {judged['after']}, "
        f"and the live version {judged['before']}."
    )


def _quoted(words: list[str], between: str = ", ") -> str:
    """Deleting a model takes what stands between these marks out of its jobs."""
    return f": “{without_secrets(between.join(words[:_QUOTED_WORDS]))}”" if words else ""


def _fall(before: Score, after: Score) -> str | None:
    """A fall that is too large to come from the seed alone, which moves small sets more."""
    if before["score"] is None:
        return None
    if after["used"] < 0.8 * before["used"]:
        return f"the rows it can answer fell from {before['used']:,} to {after['used']:,}"
    if (after["score"] or 0) < before["score"] - max(_SCORE_MARGIN, 0.75 / math.sqrt(before["used"])):
        return f"the score fell from {before['score']} to {after['score']}"
    return None
