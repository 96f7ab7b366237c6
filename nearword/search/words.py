"""What a model knows of a spelling, as lookups ask it. It does not depend on the operator's lists."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from nearword.arrays import Places
from nearword.model.parts import HIDDEN, OFFERED, Codes, Lexicon, RareHashes, RareWords
from nearword.model.stored import StoredModel
from nearword.search.caching import cached
from nearword.search.spelling.speller import Speller
from nearword.text.codes import code_key
from nearword.text.languages import LISTED_ZIPF
from nearword.text.tokenizer import PIECE, Span, Tokenizer, tamed

SMALL_CORPUS = 3_000_000  # tokens; in a larger one, many rare words are themselves misspelt
_RECENT = 1 << 12
_CASED_WORDS = Tokenizer("words", lowercase=False)


class Words:
    def __init__(self, stored: StoredModel) -> None:
        self.stored, lexicon = stored, stored.parts[Lexicon]
        self.status, self.counts, self._lengths = lexicon.status.data, stored.counts.data, stored.lengths.data
        self.speller = Speller(stored, lexicon.zipfs)
        self.near, self.is_rare = cached(self._near), stored.parts[RareHashes].holds
        self._find = lru_cache(_RECENT)(stored.words.find)  # a query asks about each of its words many times
        self._codes, self._rare = stored.parts[Codes], stored.parts.get(RareWords)

    def known(self, token: str) -> int | None:
        at = self._find(token)
        return at if at is not None and self._lengths[at] else None

    def all_known(self, tokens: Sequence[str]) -> Places:
        """-1 for each that is not."""
        ids = self.stored.words.find_all(tokens)
        ids[self.stored.lengths[ids] == 0] = -1
        return ids

    def held(self, token: str) -> int | None:
        """Its id, if the corpus holds it and it may be shown."""
        at = self._find(token)
        return at if at is not None and self.status[at] != HIDDEN else None

    def offered(self, token: str) -> int | None:
        at = self._find(token)
        return at if at is not None and self.status[at] == OFFERED else None

    def count(self, token: str) -> int:
        """In the corpus; 1 for any word that was too rare to learn."""
        at = self.held(token)
        return int(self.is_rare(token)) if at is None else self.counts[at]

    def spellings(self, text: str) -> list[str]:
        """The corpus's words that differ from the text only in hyphens, dots and spaces."""
        return self._spellings(key := code_key(text), self._codes.keys.find(key))

    def first_spellings(self, keys: list[str]) -> list[str]:
        """For each `code_key`, the first of its `spellings`, or ""."""
        places, ids = (each.find_all(keys).tolist() for each in (self._codes.keys, self.stored.words))
        return [
            next(iter(self._spellings(key, None if at < 0 else at)), "") if max(at, word) >= 0 else ""
            for key, at, word in zip(keys, places, ids, strict=True)
        ]

    def _spellings(self, key: str, at: int | None) -> list[str]:
        found = [] if at is None else self._codes.spellings[at].split("\n")
        return [key, *found] if key not in found and self.held(key) is not None else found

    def spans(self, text: str) -> list[Span]:
        """A text's tokens. An import has no tokeniser of its own, so its vocabulary decides."""
        if self.stored.has_tokenizer:
            return self.stored.tokenizer.spans(text, self.stored.phrases)
        return [
            Span(token, piece.start() + start, piece.start() + end)
            for piece in PIECE.finditer(tamed(text))
            for token, start, end in self.imported_spans(piece[0])
        ]

    def imported_spans(self, piece: str) -> list[Span]:
        words = self.stored.words
        if piece in words:
            return [Span(piece, 0, len(piece))]
        return [
            Span(next(filter(words.__contains__, (token, token.lower(), token.title())), token), start, end)
            for token, start, end in _CASED_WORDS.spans(piece)
        ]

    def form_of(self, token: str) -> int | None:
        """A word of the corpus with the stem of a word that it lacks."""
        ids = [at for _, at, _ in self.near(token)]
        own, *stems = self.stored.languages.stems([token, *self.stored.words.take(ids)])
        return next((at for at, stem in zip(ids, stems, strict=True) if own and stem == own), None)

    def near_rare(self, token: str) -> list[tuple[float, str, int]]:
        """As `near`, among the words of the language that a small corpus holds too seldom to learn."""
        if not self._rare_speller:
            return []
        words, speller = self._rare_speller
        return [
            (odds, words[at], edits) for odds, at, edits in speller.odds(token, most_edits=2)[:2] if edits
        ]

    @cached_property
    def _rare_speller(self) -> tuple[list[str], Speller] | None:
        if not self._rare or self.stored.total_count > SMALL_CORPUS:
            return None
        zipfs, words = self.stored.languages.zipfs, list(filter(str.isalpha, self._rare.words))
        words = [word for word, zipf in zip(words, zipfs(words), strict=True) if zipf > LISTED_ZIPF]
        return (words, self.speller.among(words)) if words else None

    def _near(
        self, token: str, below: int | None = None, most_edits: int = 3
    ) -> list[tuple[float, int, int]]:
        """`Speller.odds`, among the words that are offered."""
        odds = [] if self.stored.is_of_items else self.speller.odds(token, below, most_edits)
        return [each for each in odds if self.status[each[1]] == OFFERED]
