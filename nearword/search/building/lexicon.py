"""Decides which words are offered, and indexes the ways in which codes are written."""

from collections.abc import Iterable
from itertools import chain, filterfalse

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.linalg import pair_products
from nearword.model.parts import HIDDEN, OFFERED, UNFIT, Codes, Lexicon, RareHashes, RareWords, Sample, Usage
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.search.building.usage import usage_cosines
from nearword.search.spelling.speller import Speller
from nearword.text.codes import code_key
from nearword.text.forms import MOST_WORDS, Forms
from nearword.text.letters import has_digit
from nearword.text.secrets import looks_secret

_FEWEST_USES = 5  # of an identifier that is offered
_FAR_COMMONER = 10  # times; a word is at least this much commoner than its misspelling
_LANGUAGE_GAP = 2.0  # and in the language at large, so many Zipf units
_MOST_TYPO_ZIPF = 3.1
_LEAST_USAGE, _LEAST_COSINE = 0.35, 0.6
_LEAST_SPREAD = 0.8
_LEAST_CONFIDENCE = 0.9


def lexicon_of(stored: StoredModel) -> Lexicon:
    words, status = stored.words[:], np.full(len(stored.words), OFFERED, np.int8)
    zipfs, misspellings = np.zeros(len(words), np.float32), np.zeros((0, 2), np.int32)
    if not stored.is_of_items:
        zipfs = stored.languages.zipfs(words)
        if stored.has_tokenizer:  # or its counts are unknown, or of another corpus
            status[(stored.counts < _FEWEST_USES) & np.fromiter(map(has_digit, words), bool)] = UNFIT
        misspellings = _misspellings(stored, words, zipfs)
        status[misspellings[:, 0]] = UNFIT
        if stored.tokenizer.kind == "words" or not stored.has_tokenizer:
            status[np.fromiter(map(looks_secret, words), bool)] = HIDDEN
    status[(stored.counts == 0) | (stored.lengths == 0)] = HIDDEN
    return Lexicon(status, zipfs, misspellings)


def _misspellings(stored: StoredModel, words: list[str], zipfs: Floats) -> Ids:
    """Words that the language lacks, with a far commoner near spelling that is used as they are."""
    speller, usage, size = Speller(stored, zipfs), stored.parts[Usage], min(stored.held, MOST_WORDS)
    belows = np.searchsorted(-stored.counts[:size], -_FAR_COMMONER * stored.counts[:size], "right")
    suspects = [
        at
        for at in np.flatnonzero((zipfs[:size] < _MOST_TYPO_ZIPF) & (belows > 0)).tolist()
        if words[at].isalpha()
    ]
    pairs = speller.near_pairs(suspects, belows[suspects])
    # With n-grams, near spellings have close vectors whatever they mean.
    if stored.ngrams and usage.widths[0]:
        is_alike = usage_cosines(usage, pairs) >= _LEAST_USAGE
    else:
        is_alike = pair_products(stored.floats, pairs) >= _LEAST_COSINE
    families, (typed, meant) = stored.parts[Forms].families, pairs.T
    is_rarer = (zipfs[typed] == 0) | (zipfs[typed] <= zipfs[meant] - _LANGUAGE_GAP)
    found = []
    for at, other in pairs[is_alike & is_rarer & (families[typed] != families[meant])].tolist():
        if words[at][1:] == words[other]:  # `avanity` is a brand; people seldom slip before a word begins
            continue
        guess, retyped = (way(words[at], int(belows[at])) for way in (speller.guess, speller.in_other_layout))
        if (guess and guess.id == other and guess.confidence >= _LEAST_CONFIDENCE) or (
            retyped and retyped.id == other
        ):
            found.append((at, other))
    pairs = np.unique(np.array(found, np.int32).reshape(-1, 2), axis=0)
    return pairs[_is_scattered(stored, pairs[:, 0])]


def _is_scattered(stored: StoredModel, ids: Ids) -> NDArray[np.bool_]:
    """A slip turns up here and there, while a rare term, such as `clavinet`, recurs in its passage."""
    if not (sample := stored.parts.get(Sample)):
        return np.ones(len(ids), bool)
    places = np.flatnonzero(np.isin(sample.tokens, ids, kind="table"))
    passages, words = np.flatnonzero(sample.tokens == BREAK).searchsorted(places), sample.tokens[places]
    once = np.unique(np.column_stack([words, passages]), axis=0)[:, 0]
    uses, found_in = (np.bincount(each, minlength=len(stored.words))[ids] for each in (words, once))
    return found_in >= _LEAST_SPREAD * uses


def rare_words(words: Iterable[str], rare: Iterable[str]) -> RareWords:
    known = dict.fromkeys(words)
    parts = (part for word in known if "-" in word for part in word.split("-") if part.isalpha())
    return RareWords(Vocabulary.of(list(filterfalse(known.__contains__, dict.fromkeys(chain(rare, parts))))))


def rare_hashes(stored: StoredModel) -> RareHashes:
    rare = stored.parts.get(RareWords)
    return RareHashes(rare.words.hashes() if rare else np.zeros(0, np.uint32))


def codes_of(stored: StoredModel) -> Codes:
    status, rare = stored.parts[Lexicon].status[:MOST_WORDS], stored.parts.get(RareWords)
    spellings: dict[str, list[str]] = {}
    shown = stored.words.take(np.flatnonzero(status != HIDDEN).tolist())
    for word in () if stored.is_of_items else chain(shown, filter(has_digit, rare.words if rare else ())):
        if not (word.isalpha() or word.isdigit() or " " in word or "'" in word):
            spellings.setdefault(code_key(word), []).append(word)
    return Codes(Vocabulary.of(list(spellings)), Vocabulary.of(list(map("\n".join, spellings.values()))))
