"""The words that a new version gains and loses, and how much of the text they stand for."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.corpus.encoding.interner import BREAK
from nearword.corpus.encoding.sample import LONGEST_PASSAGE
from nearword.embeddings import Counts
from nearword.model.parts import OFFERED, Lexicon, Sample, WordHistory
from nearword.model.stored import StoredModel

LISTED = 20
_FALL = 10  # a word has vanished if it is so many times rarer than the text's size explains
# A word is prominent if so many documents hold it. Others come and go with single articles.
_FEWEST_DOCUMENTS, _LEAST_SHARE = 10, 0.003
_MOST_PROMINENT = 10_000
_SHORT_DOCUMENT = 25  # tokens; such a document seldom holds a word twice

Places = NDArray[np.intp]


def ids_in(new: StoredModel, live: StoredModel) -> Places:
    """Each of the live version's words' id in the new one, or -1."""
    in_new = new.words.find_all(live.words)
    if live.is_imported and not new.is_imported:  # whose tokeniser may fold case
        missing = np.flatnonzero(in_new < 0)
        in_new[missing] = new.words.find_all(
            list(map(new.tokenizer.normalized, live.words.take(missing.tolist())))
        )
    return in_new


def word_changes(
    new: StoredModel, live: StoredModel, in_new: Places, newcomers: Collection[str]
) -> dict[str, Any]:
    """`newcomers` came lately, as a season's words do, so they may go again."""
    is_text = not (
        new.is_imported or live.is_imported
    )  # an import's counts are guessed, or of another corpus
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
    elif is_text:  # an earlier release counted every copy
        now = now + new.origin["corpus"]["skipped"].get("repeated_document", 0)
    is_common = expected[:-1] >= least
    return {
        "words_gained": _listing(new, is_gained[:-1]),
        "words_lost": _listing(live, is_lost)
        | {
            "share_of_text": round(float(before[is_lost & is_common].sum() / total), 4),
            "share_of_common_words": round(float(np.sum(is_lost & is_common) / max(1, is_common.sum())), 4),
        },
        "words_vanished": _prominent(live, _FALL * now < expected[:-1]) if is_text else None,
        "words_arrived": _prominent(new, _have_arrived(new, live)) if is_text else None,
    }


def arrivals(new: StoredModel, live: StoredModel) -> list[str]:
    """The words that are prominent now and were not, the commonest first."""
    if new.is_imported or live.is_imported:
        return []
    least = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * new.origin["corpus"]["documents"])
    return new.words.take(np.flatnonzero(_have_arrived(new, live) & (new.counts >= least)).tolist())


def _have_arrived(new: StoredModel, live: StoredModel) -> NDArray[np.bool_]:
    counts = new.counts[:_MOST_PROMINENT]
    before = np.append(live.counts, 0)[live.words.find_all(new.words[:_MOST_PROMINENT])]
    found = _FALL * before < counts * min(1, live.total_count / new.total_count)
    return np.pad(found, (0, len(new.words) - len(found)))


def _counts_to_keep(live: StoredModel, new: StoredModel) -> Counts:
    """A rebuild need not hold the text that runs with `base` added."""
    if not (live.is_continued and (history := live.parts.get(WordHistory))) or new.is_continued:
        return live.counts
    return np.pad(history.full_counts, (0, len(live.words) - len(history.full_counts)))


def _listing(model: StoredModel, chosen: NDArray[np.bool_]) -> dict[str, Any]:
    ids = np.flatnonzero(chosen)
    return {"count": len(ids), "commonest": model.words.take(ids[:LISTED].tolist())}


def _prominent(model: StoredModel, chosen: NDArray[np.bool_]) -> dict[str, Any]:
    """Those of the chosen words that many documents hold: the share that hold any, and that hold the
    commonest.
    """
    corpus = model.origin["corpus"]
    length = corpus["tokens"] / corpus["documents"]
    fewest = _FEWEST_DOCUMENTS * max(1, length / LONGEST_PASSAGE)
    chosen = chosen & (model.counts >= fewest)
    chosen[[at for at in np.flatnonzero(chosen).tolist() if " " in model.words[at]]] = False  # its words tell
    if chosen.any() and (sample := model.parts.get(Sample)):
        places, ends = (
            np.flatnonzero(np.append(chosen, False)[sample.tokens]),
            np.flatnonzero(sample.tokens == BREAK),
        )
        passages, words = np.divmod(
            np.unique(np.searchsorted(ends, places) << 32 | sample.tokens[places]), 1 << 32
        )
        total, found_in = len(ends), np.bincount(words, minlength=len(chosen))
        chosen &= found_in >= max(fewest, _LEAST_SHARE * total)
        holding = len(np.unique(passages[chosen[words]]))
    else:
        total, found_in = model.total_count / length, model.counts
        chosen &= (found_in >= _LEAST_SHARE * total) & (length <= _SHORT_DOCUMENT)
        holding = total * (1 - np.prod(1 - np.minimum(1, found_in[chosen] / total)))
    shown = np.flatnonzero(chosen & (model.parts[Lexicon].status == OFFERED))
    return {
        "share_of_documents": round(float(holding / total), 4),
        "largest_share": round(float(min(1, found_in[chosen].max(initial=0) / total)), 4),
        "commonest": model.words.take(shown[:LISTED].tolist()),
    }
