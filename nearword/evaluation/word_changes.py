"""The words that a new version gains and loses, and how much of the text they stand for."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Places
from nearword.corpus.encoding.interner import BREAK
from nearword.corpus.encoding.repeats import FEWEST_KEPT
from nearword.corpus.encoding.sample import LONGEST_PASSAGE
from nearword.model.parts import OFFERED, Lexicon, Sample, WordHistory
from nearword.model.stored import StoredModel

LISTED = 20
_FALL = 10  # a word has vanished if it is so many times rarer than the text's size explains
# A word is prominent if so many documents hold it. Others come and go with single articles.
_FEWEST_DOCUMENTS, _LEAST_SHARE = 10, 0.003
_MOST_SPLIT = 2000  # words
_SHORT_DOCUMENT = 25  # tokens; such a document seldom holds a word twice


def ids_in(new: StoredModel, live: StoredModel) -> Places:
    """Each of the live version's words' id in the new one, or -1."""
    in_new = new.words.find_all(live.words)
    if new.tokenizer != live.tokenizer:  # it may fold more, such as letter case
        missing = np.flatnonzero(in_new < 0)
        in_new[missing] = new.words.find_all(
            list(map(new.tokenizer.normalized, live.words.take(missing.tolist())))
        )
    return in_new


def word_changes(
    new: StoredModel, live: StoredModel, in_new: Places, newcomers: Collection[str]
) -> dict[str, Any]:
    """`newcomers` came lately, as a season's words do, so they may go again."""
    # An import's counts are guessed, or of another corpus.
    is_text = not (new.is_imported or live.is_imported)
    now, is_gained = np.append(new.counts, 0)[in_new], np.ones(len(new.words) + 1, bool)
    is_gained[in_new] = False
    is_lost = (in_new < 0) | (is_text & (now == 0) & (live.counts > 0))
    before = _counts_to_keep(live, new)
    total = max(1, before.sum())
    expected = np.append(before * (min(1, new.total_count / total) if is_text else 1), 0)
    # Words near the least count come and go with any change of text.
    least = live.counts[-1] if live.is_imported else live.origin["options"]["min_count"]
    least = max(1e-9, min(3 * least + 2, expected.max() / 2))
    expected[live.words.find_all(list(newcomers))] = 0
    if repeats := live.origin.get("corpus", {}).get("repeats"):  # the loss of an error line is no loss
        np.subtract.at(expected, live.words.find_all(repeats["sample"]), repeats["most_copies"])
    elif is_text:  # an earlier release counted every copy, which may explain a word that is only rarer
        now = now + (now >= FEWEST_KEPT) * new.origin["corpus"]["skipped"].get("repeated_document", 0)
    is_common = expected[:-1] >= least
    return {
        "words_gained": _listing(new, is_gained[:-1]),
        "words_lost": _listing(live, is_lost)
        | {
            "share_of_text": round(float(before[is_lost & is_common].sum() / total), 4),
            "share_of_common_words": round(float(np.sum(is_lost & is_common) / max(1, is_common.sum())), 4),
        },
        "words_vanished": _prominent(live, _FALL * now < expected[:-1], new) if is_text else None,
        "words_arrived": _prominent(new, _have_arrived(new, live, in_new), live) if is_text else None,
    }


def arrivals(new: StoredModel, live: StoredModel) -> list[str]:
    """The words that are prominent now and were not, the commonest first."""
    if new.is_imported or live.is_imported:
        return []
    least = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * new.origin["corpus"]["documents"])
    have_arrived = _have_arrived(new, live, ids_in(new, live)) & (new.counts >= least)
    return new.words.take(np.flatnonzero(have_arrived).tolist())


def _have_arrived(new: StoredModel, live: StoredModel, in_new: Places) -> NDArray[np.bool_]:
    before = np.bincount(in_new + 1, live.counts, len(new.words) + 1)[1:]
    if new.tokenizer != live.tokenizer:  # `l` and `eau` are not new if there was `l'eau`
        for at in np.flatnonzero(in_new < 0)[:_MOST_SPLIT].tolist():
            parts = new.words.find_all(new.tokenizer.split(live.words[at]))
            before[parts[parts >= 0]] += live.counts[at]
    return _FALL * before < new.counts * min(1, live.total_count / new.total_count)


def _counts_to_keep(live: StoredModel, new: StoredModel) -> Counts:
    """A rebuild need not hold the text that runs with `base` added."""
    if not (live.is_continued and (history := live.parts.get(WordHistory))) or new.is_continued:
        return live.counts
    return np.pad(history.full_counts, (0, len(live.words) - len(history.full_counts)))


def _listing(model: StoredModel, chosen: NDArray[np.bool_]) -> dict[str, Any]:
    ids = np.flatnonzero(chosen)
    return {"count": len(ids), "commonest": model.words.take(ids[:LISTED].tolist())}


def _prominent(model: StoredModel, chosen: NDArray[np.bool_], other: StoredModel) -> dict[str, Any]:
    """The chosen words that many documents hold, and the share of documents with any, or the commonest."""
    corpus = model.origin["corpus"]
    length = corpus["tokens"] / corpus["documents"]
    fewest = _FEWEST_DOCUMENTS * max(1, length / LONGEST_PASSAGE)
    chosen = chosen & (model.counts >= fewest)
    # A phrase's own words tell, and another tokeniser may cut `1-1/2` in other places.
    ids, is_cut_alike = np.flatnonzero(chosen), model.tokenizer == other.tokenizer
    chosen[ids] = [
        " " not in word if is_cut_alike else word.isalpha() for word in model.words.take(ids.tolist())
    ]
    if chosen.any() and (sample := model.parts.get(Sample)):
        places = np.flatnonzero(np.append(chosen, False)[sample.tokens])
        ends = np.flatnonzero(sample.tokens == BREAK)
        keys = np.unique(np.searchsorted(ends, places) << 32 | sample.tokens[places])
        passages, words = np.divmod(keys, 1 << 32)
        total, found_in = len(ends), np.bincount(words, minlength=len(chosen))
        chosen &= found_in >= max(fewest, _LEAST_SHARE * total)
        holding = len(np.unique(passages[chosen[words]]))
    else:  # an earlier release kept no text, but counts say enough of short documents
        total, found_in = model.total_count / length, model.counts
        chosen &= (found_in >= _LEAST_SHARE * total) & (length <= _SHORT_DOCUMENT)
        holding = total * (1 - np.prod(1 - np.minimum(1, found_in[chosen] / total)))
    shown = np.flatnonzero(chosen & (model.parts[Lexicon].status == OFFERED))
    return {
        "share_of_documents": round(float(holding / total), 4),
        "largest_share": round(float(min(1, found_in[chosen].max(initial=0) / total)), 4),
        "commonest": model.words.take(shown[:LISTED].tolist()),
    }
