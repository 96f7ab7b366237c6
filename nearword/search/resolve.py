"""Gives a query word its vector, and says how."""

from typing import NamedTuple, get_args

import numpy as np

from nearword.arrays import Floats
from nearword.choices import Match, Resolve, check_choice
from nearword.errors import InvalidInput, NotFound
from nearword.limits import Limits
from nearword.model.index.spelling import LONGEST
from nearword.model.parts import OFFERED
from nearword.search.lists import Lists
from nearword.search.spelling.speller import Guess, best_guess
from nearword.search.words import Words
from nearword.text.letters import has_digit

_SURE = 0.99  # past this confidence, other evidence could barely move the vector
_POSSIBLE = 0.05
_SHORTEST_STEM = 4
_WAYS = get_args(Resolve)


class Resolved(NamedTuple):
    word: str  # as it was asked
    match: Match
    resolved: str | None  # the vocabulary word that it stands for
    confidence: float | None  # that `resolved` is the word meant
    unit: Floats
    length: float
    id: int | None  # of `resolved`
    near: int | None = None  # for a new word, one that it may yet misspell

    def vector(self, normalize: bool) -> Floats:
        return self.unit.copy() if normalize else self.unit * np.float32(self.length)


class Resolver:
    def __init__(self, words: Words, lists: Lists, limits: Limits) -> None:
        self._words, self._lists, self._limits = words, lists, limits
        self._stored, self._speller, self._known = words.stored, words.speller, words.known

    def resolve(self, word: str, how: Resolve) -> Resolved:
        if how not in _WAYS:  # spares each lookup the call
            check_choice("resolve", how, Resolve)
        if len(word.encode(errors="replace")) > self._limits.token_bytes:
            raise InvalidInput("word_too_long", f"A word may have up to {self._limits.token_bytes:,} bytes.")
        if word not in self._lists.corrections and (known := self._known(word)) is not None:
            return self._as_word(word, "exact", known, 1.0)  # the vocabulary's own words need no normalising
        try:
            token = self._stored.tokenizer.query_word(word, self._stored.words)
        except (NotFound, InvalidInput):
            # Punctuation keys are letters in the Russian layout.
            if how == "auto" and (found := self._forced(word, self._lists.key(word)) or self.retyped(word)):
                return found
            raise
        if found := self.find(word, token, how):
            return found
        raise NotFound("unknown_word", f"The model has no vector for {word!r}.")

    def find(self, word: str, token: str, how: Resolve) -> Resolved | None:
        """`token` is what the tokeniser made of `word`."""
        if how == "auto" and (forced := self._forced(word, token)):
            return forced
        known = self._known(token)
        if known is None and how == "auto":
            return self._guessed(word, token) or self._as_accepted(word, token)
        if known is None:
            return self._composed(word, token) if how == "subword" else None
        # `,fu` gives the token `fu`, but may be the commoner word `баг`.
        if how == "auto" and len(word) > len(token) and (found := self.retyped(word, known)):
            return found
        return self._as_word(word, "exact", known, 1.0)

    def is_composable(self, token: str) -> bool:
        return self._composed(token, token) is not None and not self._speller.is_gibberish(token)

    def retyped(self, word: str, below: int | None = None) -> Resolved | None:
        """The word that the same keystrokes give in another keyboard layout, if its id is under `below`."""
        return self._corrected(word, self._in_other_layout(word, below))

    def _in_other_layout(self, word: str, below: int | None = None) -> Guess | None:
        guess = None if self._stored.is_of_items else self._speller.in_other_layout(word.strip(), below)
        is_offered = guess and self._words.status[guess.id] == OFFERED
        return guess if guess and is_offered and self._may_correct(self._lists.key(word), guess.id) else None

    def _may_correct(self, token: str, at: int) -> bool:
        lists = self._lists
        return token not in lists.protected and (
            not lists.removes or lists.allows(token, self._stored.words[at])
        )

    def _forced(self, word: str, token: str) -> Resolved | None:
        meant = self._lists.corrections.get(token)
        at = None if meant is None else self._known(self._lists.key(meant))
        return None if at is None else self._as_word(word, "corrected", at, 1.0)

    def _as_accepted(self, word: str, token: str) -> Resolved | None:
        """A word with no other evidence takes the vector of its accepted synonyms."""
        others = [
            each for term in self._lists.accepted.get(token, ()) for each in self._lists.key(term).split()
        ]
        if not (ids := [at for at in map(self._known, others) if at is not None]):
            return None
        return _turned(
            Resolved(word, "subword", None, None, self._stored.units[0], 1, None),
            self._stored.units[ids].sum(0),
        )

    def _guessed(self, word: str, token: str) -> Resolved | None:
        for at in map(self._known, self._words.spellings(token)):
            if at is not None and self._may_correct(token, at):
                return self._as_word(word, "corrected", at, 1.0)
        guess = best_guess([each for each in self._words.near(token) if self._may_correct(token, each[1])])
        corrected = self._corrected(word, guess)
        if guess and corrected and guess.confidence > _SURE:
            return corrected
        retyped = self._in_other_layout(word)
        if retyped and retyped.is_likely and not (guess and guess.confidence > retyped.confidence):
            return self._corrected(word, retyped)
        composed = self._composed(word, token)
        if composed is None or self._speller.is_gibberish(token):
            return corrected
        if guess and corrected:
            return _turned(corrected, guess.confidence * corrected.unit + guess.new_word * composed.unit)
        direction = composed.unit + self._pull(self._stem(token), composed.unit)
        if guess:
            direction += guess.confidence / guess.new_word * self._pull(guess.id, composed.unit)
        near = guess.id if guess and guess.confidence > _POSSIBLE else None
        return _turned(composed._replace(near=near), direction)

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

    def _corrected(self, word: str, guess: Guess | None) -> Resolved | None:
        if guess and guess.is_likely:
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
        length = float(np.sqrt(vector @ vector))
        return Resolved(word, "subword", None, None, vector / length, length, None)


def _turned(found: Resolved, direction: Floats) -> Resolved:
    return found._replace(unit=direction / np.linalg.norm(direction))
