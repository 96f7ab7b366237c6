"""Gives a query word its vector, and says how."""

from bisect import bisect_right
from operator import neg
from typing import NamedTuple

import numpy as np

from nearword.choices import Match, Resolve
from nearword.embeddings import Floats
from nearword.errors import InvalidInput, NotFound
from nearword.limits import Limits
from nearword.model.index.spelling import LONGEST
from nearword.model.stored import StoredModel
from nearword.search.spelling.forms import FAR_COMMONER, WordForms
from nearword.search.spelling.speller import Guess, Speller
from nearword.text.letters import fold
from nearword.text.stems import has_digit

_CLOSE = 0.5  # the least cosine between a word of the vocabulary and its correction
_KNOWN_WORD_ODDS = 4  # a word that recurs in the corpus is this much likelier to be meant than an unseen one
_SURE = 0.99  # past this confidence, other evidence could barely move the vector
_SHORTEST_STEM = 4


class Resolved(NamedTuple):
    word: str  # as it was asked
    match: Match
    resolved: str | None  # the vocabulary word that it stands for
    confidence: float | None  # that `resolved` is the word meant
    unit: Floats
    length: float
    id: int | None  # of `resolved`

    def vector(self, normalize: bool) -> Floats:
        return self.unit.copy() if normalize else self.unit * np.float32(self.length)


class Resolver:
    def __init__(self, stored: StoredModel, limits: Limits) -> None:
        self._stored, self._limits = stored, limits
        cased = stored.tokenizer.normalized("A") == "A"
        self._speller = Speller(stored.words, stored.counts, stored.spelling, cased)
        self.forms = WordForms(stored.words, stored.counts)

    def resolve(self, word: str, how: Resolve) -> Resolved:
        if len(word.encode(errors="replace")) > self._limits.token_bytes:
            raise InvalidInput("word_too_long", f"A word may have up to {self._limits.token_bytes:,} bytes.")
        if (known := self._known(word)) is not None:  # the vocabulary's own words need no normalising
            return self._as_word(word, "exact", known, 1.0)
        try:
            token = self._stored.tokenizer.query_word(word, self._stored.words)
        except (NotFound, InvalidInput):
            # Punctuation keys are letters in the Russian layout.
            if how == "auto" and (found := self.retyped(word)):
                return found
            raise
        if found := self.find(word, token, how):
            return found
        raise NotFound("unknown_word", f"The model has no vector for {word!r}.")

    def find(self, word: str, token: str, how: Resolve) -> Resolved | None:
        """`token` is what the tokeniser made of `word`."""
        known = self._known(token)
        if known is None and how == "auto":
            return self._guessed(word, token)
        if known is None:
            return self._composed(word, token) if how == "subword" else None
        # `,fu` gives the token `fu`, but may be the commoner word `баг`.
        if how == "auto" and len(word) > len(token) and (found := self.retyped(word, known)):
            return found
        return self._as_word(word, "exact", known, 1.0)

    def retyped(self, word: str, below: int | None = None) -> Resolved | None:
        """The word that the same keystrokes give in another keyboard layout, if its id is under `below`."""
        return self._corrected(word, self._speller.in_other_layout(word.strip(), below))

    def usual_spelling(self, word: str, at: int) -> Resolved | None:
        """What a word of the vocabulary misspells: a far commoner near spelling with a close vector."""
        counts, units, token = self._stored.counts.data, self._stored.units, self._stored.words[at]
        below = bisect_right(counts, -FAR_COMMONER * counts[at], hi=at, key=neg)
        for guess in (self._speller.guess(token, below), self._speller.in_other_layout(word, below)):
            if guess and units[guess.id] @ units[at] >= _CLOSE:
                found = self._corrected(word, guess.doubted(_KNOWN_WORD_ODDS))
                if found and not self.forms.are_forms(fold(token), fold(self._stored.words[guess.id])):
                    return found
        return None

    def _guessed(self, word: str, token: str) -> Resolved | None:
        guess = self._speller.guess(token)
        corrected = self._corrected(word, guess)
        if guess and corrected and guess.confidence > _SURE:
            return corrected
        retyped = self._speller.in_other_layout(word.strip())
        if retyped and retyped.is_likely and not (guess and guess.confidence > retyped.confidence):
            return self._corrected(word, retyped)
        composed = None if self._speller.is_gibberish(token) else self._composed(word, token)
        if composed is None:
            return corrected
        if guess and corrected:
            return _turned(corrected, guess.confidence * corrected.unit + guess.new_word * composed.unit)
        direction = composed.unit + self._pull(self._stem(token), composed.unit)
        if guess:
            direction += guess.confidence / guess.new_word * self._pull(guess.id, composed.unit)
        return _turned(composed, direction)

    def _pull(self, relative: int | None, composed: Floats) -> Floats:
        """A new word leans to a known one only as far as its n-grams already agree with it."""
        if relative is None:
            return np.zeros_like(composed)
        unit: Floats = self._stored.units[relative]
        return unit * max(float(unit @ composed), 0)

    def _stem(self, token: str) -> int | None:
        """The longest known word that is the larger, first part of the token."""
        if has_digit(token) or len(token) > LONGEST:
            return None
        ends = reversed(range(max(_SHORTEST_STEM, len(token) // 2 + 1), len(token)))
        return next((at for end in ends if (at := self._known(token[:end])) is not None), None)

    def _known(self, token: str) -> int | None:
        at = self._stored.words.find(token)
        return at if at is not None and self._stored.lengths[at] else None

    def _corrected(self, word: str, guess: Guess | None) -> Resolved | None:
        if guess and guess.is_likely and self._stored.lengths[guess.id]:
            return self._as_word(word, "corrected", guess.id, round(guess.confidence, 4))
        return None

    def _as_word(self, word: str, match: Match, at: int, confidence: float) -> Resolved:
        stored = self._stored
        return Resolved(
            word, match, stored.words[at], confidence, stored.units[at], float(stored.lengths[at]), at
        )

    def _composed(self, word: str, token: str) -> Resolved | None:
        vector = self._stored.ngrams.compose(token) if self._stored.ngrams else None
        if vector is None:
            return None
        length = float(np.linalg.norm(vector))
        return Resolved(word, "subword", None, None, vector / length, length, None)


def _turned(found: Resolved, direction: Floats) -> Resolved:
    return found._replace(unit=direction / np.linalg.norm(direction))
