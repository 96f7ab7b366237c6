"""Weighs the near spellings of a word against each other, and against its being a word of its own.

Each reading gets a linear score, and a softmax over the scores gives probabilities.
`benchmarks/fit_speller.py` fits the weights.
"""

import json
import math
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.embeddings import Counts
from nearword.jit import compiled
from nearword.model.index.spelling import EDITS, ID, LENGTH, LONGEST, START, SpellingIndex, near
from nearword.model.vocabulary import Vocabulary
from nearword.search.spelling import slips
from nearword.text.letter_model import surprises
from nearword.text.letters import TRAITS, Letters, encode, fold, retyped
from nearword.text.stems import has_digit

Features = NDArray[np.float64]

_OF_A_CANDIDATE = (
    "no edit",
    "two edits or more",
    "edits per letter",
    "log share",
    "log share if rare",
    "oddness",
)
_OF_A_NEW_WORD = (
    "new word",
    "new word: length",
    "new word: oddness",
    "new word: oddness per letter",
    "new word: oddest letter",
    "new word: log vocabulary",
)
FEATURES = (*slips.NAMES, *_OF_A_CANDIDATE, *_OF_A_NEW_WORD)
WEIGHTS_FILE = files(__package__) / "weights.json"
_SLIPS, _FEATURES = len(slips.NAMES), len(FEATURES)
_RARE = math.log(1e-5)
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

    def doubted(self, odds: float) -> "Guess":
        """The guess if a word of its own is that many times likelier than usual."""
        total = 1 + (odds - 1) * self.new_word
        return Guess(self.id, self.confidence / total, odds * self.new_word / total)


class Speller:
    def __init__(self, words: Vocabulary, counts: Counts, index: SpellingIndex, cased: bool = False) -> None:
        self._words, self._counts, self._index, self._cased = words, counts, index, cased
        self._log_total = math.log(max(counts.sum(dtype=np.float64), 1))

    @cached_property
    def _weights(self) -> Features:
        weights = json.loads(WEIGHTS_FILE.read_bytes())
        return np.array([weights[name] for name in FEATURES])

    def guess(self, token: str, below: int | None = None) -> Guess | None:
        """The likeliest word that the token misspells. For a known token, only ids under `below` count."""
        ids, features = self.readings(token, below)
        if not ids:
            return None
        scores = features @ self._weights
        if self._cased:
            upper = token[0].isupper()
            scores[:-1] -= [_OTHER_CASE * (self._words[at][0].isupper() != upper) for at in ids]
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        best = int(chances[:-1].argmax())
        return Guess(ids[best], float(chances[best]), float(chances[-1]))

    def readings(self, token: str, below: int | None = None) -> tuple[list[int], Features]:
        """Candidates' ids, with a row of FEATURES for each and a last row for a new word."""
        typed, index = encode(fold(token)), self._index
        if has_digit(token) or not 0 < len(typed) <= LONGEST:
            return [], np.empty(0)
        reach = (len(typed) > 2) + (len(typed) > 4) + (len(typed) > 7)
        found = near(index, typed, reach, self._bound(below))
        if not len(found):
            return [], np.empty(0)
        shares = np.log(np.maximum(self._counts[found[:, ID]], 1)) - self._log_total
        features = _describe_all(index, typed, found, shares, TRAITS)
        odd = surprises(index.ngram_counts, typed, int(below is not None)).tolist()
        features[-1, -len(_OF_A_NEW_WORD) :] = (
            1,
            len(typed),
            sum(odd),
            sum(odd) / len(odd),
            max(odd),
            math.log(len(self._words)),
        )
        return found[:, ID].tolist(), features

    def in_other_layout(self, query: str, below: int | None = None) -> Guess | None:
        """The commonest word that the query's keystrokes give in another keyboard layout."""
        if has_digit(query):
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
        # Bayes' rule: the keystrokes come from that word, or from a new word that the letter model spells.
        at, odd = min(found), surprises(self._index.ngram_counts, encode(fold(query)), 0).sum()
        log_odds = math.log(max(self._counts[at], 1)) - self._log_total + odd + _OTHER_LAYOUT
        confidence = 1 / (1 + math.exp(-log_odds))
        return Guess(at, confidence, 1 - confidence)

    def is_gibberish(self, token: str) -> bool:
        """Whether the token is no more like the vocabulary's words than letters drawn at random are."""
        folded = fold(token)
        most = _GIBBERISH if folded.isascii() else _GIBBERISH_BEYOND_ASCII
        return bool(surprises(self._index.ngram_counts, encode(folded), 0).mean() > most)

    def _bound(self, below: int | None) -> int:
        return len(self._words) if below is None else below


@compiled()
def _describe_all(
    index: SpellingIndex, typed: Letters, found: NDArray[np.int64], shares: Features, traits: slips.Traits
) -> Features:
    features = np.zeros((len(found) + 1, _FEATURES))
    for at in range(len(found)):
        word = index.letters[found[at, START] : found[at, START] + found[at, LENGTH]]
        slips.describe(typed, word, traits, features[at])
        edits = found[at, EDITS]
        rest = (
            1.0 * (edits == 0),
            1.0 * (edits > 1),
            edits / len(typed),
            shares[at],
            min(shares[at], _RARE),
            surprises(index.ngram_counts, word, 1).sum(),
        )
        for column in range(len(rest)):
            features[at, _SLIPS + column] = rest[column]
    return features
