"""Weighs the near spellings of a word against each other, and against its being a word of its own.

A small network scores each reading from its FEATURES, and a softmax over the scores gives probabilities.
`benchmarks/fit_speller.py` fits the weights.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Counts, Floats, Ids
from nearword.jit import compiled, read_only
from nearword.model.index.spelling import EDITS, ID, LENGTH, LONGEST, START, SpellingIndex, near
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.search.spelling import slips
from nearword.search.spelling.affixes import Affixes
from nearword.text.languages import REAL_WORD_ZIPF
from nearword.text.letter_model import surprises
from nearword.text.letters import TRAITS, Letters, Spellings, encode, fold, has_digit, retyped

Features = NDArray[np.float64]

_OF_A_CANDIDATE = ("edits", "edits per letter", "log share", "oddness", "zipf", "zipf over the typed")
_OF_THE_TYPED = (
    "listed",
    "absent from a thorough list",
    "typed zipf",
    "usual ending",
    "usual beginning",
    "korean",
    "log vocabulary",
)
_OF_THE_LETTERS = ("length", "typed oddness", "oddness per letter", "oddest letter", "new word")
FEATURES = (*slips.NAMES, *_OF_A_CANDIDATE, *_OF_THE_TYPED, *_OF_THE_LETTERS)
WEIGHTS_FILE = files(__package__) / "weights.json"
_SLIPS, _FEATURES = len(slips.NAMES), len(FEATURES)
_TYPED, _LETTERS = FEATURES.index(_OF_THE_TYPED[0]), FEATURES.index(_OF_THE_LETTERS[0])
_OTHER_CASE = 2.0  # taken from the score of a word whose first letter has the other case
_OTHER_LAYOUT = math.log(0.1)  # the prior odds of the wrong layout against a new word
_GIBBERISH = 3.7  # surprise per letter; letters drawn at random from 26 have at least log(27) = 3.3
_GIBBERISH_BEYOND_ASCII = 4.5  # larger alphabets have rarer letters, in real words too


class Guess(NamedTuple):
    id: int
    confidence: float  # that this word is meant
    new_word: float  # the probability that no word of the vocabulary is

    @property
    def is_likely(self) -> bool:
        return self.confidence > self.new_word


class Speller:
    def __init__(self, stored: StoredModel, zipfs: Floats) -> None:
        self._words, self._counts, self._index = stored.words, stored.counts, stored.spelling
        self._stored, self._languages, self._zipfs = stored, stored.languages, read_only(zipfs)
        self._log_total, self._cased = math.log(stored.total_count), stored.tokenizer.normalized("A") == "A"

    def among(self, rare: list[str]) -> "Speller":
        """One that offers these words, which the corpus holds once or twice, in place of the model's."""
        other = Speller(self._stored, self._languages.zipfs(rare))
        other._words, other._counts = Vocabulary.of(rare), read_only(np.ones(len(rare), np.int64))
        other._index = SpellingIndex.of(rare)._replace(
            ngram_places=self._index.ngram_places, ngram_counts=self._index.ngram_counts
        )
        other._affixes = self._affixes
        return other

    def guess(self, token: str, below: int | None = None) -> Guess | None:
        """The likeliest word that the token misspells. For a known token, only ids under `below` count."""
        return best_guess(self.odds(token, below))

    def odds(self, token: str, below: int | None = None, most_edits: int = 3) -> list[tuple[float, int, int]]:
        """Each near spelling's log odds against a new word, its id and its edits; the likeliest first."""
        found, features = self.readings(token, below, most_edits)
        if not len(found):
            return []
        odds, ids = _log_odds(features, *_network()).tolist(), found[:, ID].tolist()
        if self._cased:
            differ = (word[0].isupper() != token[0].isupper() for word in self._words.take(ids))
            odds = [each - _OTHER_CASE * differs for each, differs in zip(odds, differ, strict=True)]
        return sorted(zip(odds, ids, found[:, EDITS].tolist(), strict=True), reverse=True)

    def readings(self, token: str, below: int | None = None, most_edits: int = 3) -> tuple[Counts, Features]:
        """What `near` finds, with a row of FEATURES for each and a last row for a new word."""
        typed = encode(fold(token))
        if has_digit(token) or not 0 < len(typed) <= LONGEST:
            return np.empty((0, 4), np.int64), np.empty(0)
        reach = min(most_edits, (len(typed) > 2) + (len(typed) > 3) + (len(typed) > 6))
        if not len(found := near(self._index, typed, reach, self._bound(below))):
            return found, np.empty(0)
        zipf = self._languages.zipf(token)
        facts = (
            float(zipf > 0),
            float(not zipf and self._languages.is_thorough(token)),
            zipf,
            *self._affixes.fit(token),
            float("가" <= token[0] <= "힣"),
            math.log(self._stored.held),
        )
        tables = self._index, self._counts, self._zipfs, TRAITS
        return found, _describe_all(typed, found, facts, self._log_total, int(below is not None), *tables)

    def near_pairs(self, ids: Sequence[int], belows: Counts) -> Ids:
        """Rows of one of these words, and a word under its bound that it might misspell or be the keys of."""
        words = self._words.take(ids)
        pairs = _near_pairs(self._index, *Spellings.of(words), np.array(ids, np.int64), belows)
        if self._is_latin:
            return pairs
        guesses = zip(ids, map(self.in_other_layout, words, belows.tolist()), strict=True)
        return np.vstack([pairs, *(np.array([at, guess.id], np.int32) for at, guess in guesses if guess)])

    def in_other_layout(self, query: str, below: int | None = None) -> Guess | None:
        """The commonest word that the query's keystrokes give in another keyboard layout."""
        if has_digit(query) or not self.may_be_retyped(query):
            return None
        found = [
            at
            for folded in retyped(query)
            if 1 < len(folded) <= LONGEST
            for at in near(self._index, encode(folded), 0, self._bound(below))[:, ID].tolist()
            if fold(self._words[at]) == folded
        ]
        if not found:
            return None
        # Bayes' rule: the keystrokes come from that word, or from a word of their own.
        odd = min(self.oddness(query), (9 - (self._languages.zipf(query) or -99)) * math.log(10))
        log_odds = math.log(max(self._counts[min(found)], 1)) - self._log_total + odd + _OTHER_LAYOUT
        confidence = 1 / (1 + math.exp(-log_odds))
        return Guess(min(found), confidence, 1 - confidence)

    def may_be_retyped(self, text: str) -> bool:
        return not (text.isascii() and self._is_latin)

    def oddness(self, token: str) -> float:
        """-log P of the spelling, among the vocabulary's."""
        return float(
            surprises(self._index.ngram_places, self._index.ngram_counts, encode(fold(token)), 0).sum()
        )

    def is_gibberish(self, token: str) -> bool:
        """Whether the token is no more like the vocabulary's words than letters drawn at random are."""
        folded = fold(token)
        most = _GIBBERISH if folded.isascii() else _GIBBERISH_BEYOND_ASCII
        return self.oddness(token) / (len(folded) + 1) > most and self._languages.zipf(token) < REAL_WORD_ZIPF

    @cached_property
    def _affixes(self) -> Affixes:
        words = self._stored.words
        zipf = self._languages.zipf  # a lambda that held `self` would make a cycle
        return Affixes(words, lambda word: zipf(word) >= REAL_WORD_ZIPF or word in words)

    @cached_property
    def _is_latin(self) -> bool:
        return max("".join(self._words[:5000])) < "Ѐ"

    def _bound(self, below: int | None) -> int:
        return len(self._index.ids) if below is None else below


def best_guess(odds: Sequence[tuple[float, int, int]]) -> Guess | None:
    """From what `Speller.odds` gives, or a part of it."""
    if not odds:
        return None
    top = max(odds[0][0], 0)
    total = math.exp(-top) + sum(math.exp(each[0] - top) for each in odds)
    return Guess(odds[0][1], math.exp(odds[0][0] - top) / total, math.exp(-top) / total)


@cache
def _network() -> tuple[Features, Features, Features]:
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    return (
        np.array([weights[name] for name in FEATURES]),
        np.array(weights["bias"]),
        np.array(weights["output"]),
    )


@compiled(fastmath=True)
def _log_odds(features: Features, weights: Features, bias: Features, output: Features) -> Features:
    """The first hidden unit is linear, and the others are rectified."""
    scores, hidden = np.zeros(len(features)), np.empty(len(bias))
    for at, row in enumerate(features):
        hidden[:] = bias
        for feature, value in enumerate(row):
            for unit in range(len(bias) if value else 0):
                hidden[unit] += value * weights[feature, unit]
        for unit in range(len(bias)):
            scores[at] += output[unit] * (max(hidden[unit], 0) if unit else hidden[unit])
    return scores[:-1] - scores[-1]


@compiled()
def _describe_all(
    typed: Letters,
    found: NDArray[np.int64],
    facts: tuple[float, ...],
    log_total: float,
    own: int,
    index: SpellingIndex,
    counts: Counts,
    zipfs: Floats,
    traits: slips.Traits,
) -> Features:
    features, odd = (
        np.zeros((len(found) + 1, _FEATURES)),
        surprises(index.ngram_places, index.ngram_counts, typed, own),
    )
    for column, fact in enumerate(facts):
        features[:, _TYPED + column] = fact
    for column, fact in enumerate((float(len(typed)), odd.sum(), odd.mean(), odd.max())):
        features[:, _LETTERS + column] = fact
    features[-1, -1] = 1
    for at in range(len(found)):
        word = index.letters[found[at, START] : found[at, START] + found[at, LENGTH]]
        slips.describe(typed, word, traits, features[at])
        edits, zipf = float(found[at, EDITS]), np.float64(zipfs[found[at, ID]])
        share = np.log(max(counts[found[at, ID]], 1)) - log_total
        oddness = surprises(index.ngram_places, index.ngram_counts, word, 1).sum()
        for column, fact in enumerate((edits, edits / len(typed), share, oddness, zipf, zipf - facts[2])):
            features[at, _SLIPS + column] = fact
    return features


@compiled()
def _near_pairs(index: SpellingIndex, letters: Letters, ends: Counts, ids: Counts, belows: Counts) -> Ids:
    pairs, count, start = np.empty((3 * len(ids), 2), np.int32), 0, 0
    for at, end in enumerate(ends):
        if 4 < end - start <= LONGEST:
            for other in near(index, letters[start:end], 1 + (end - start > 8), belows[at])[:3, ID]:
                pairs[count, 0], pairs[count, 1] = ids[at], other
                count += 1
        start = end + 1
    return pairs[:count]
