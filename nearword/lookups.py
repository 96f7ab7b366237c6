"""The questions that a model answers."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nearword.arrays import Floats
from nearword.choices import AnalogyMethod, Resolve, Source, check_choice
from nearword.errors import InvalidInput, NearwordError
from nearword.limits import Limits
from nearword.model.analogies import analogies
from nearword.model.stored import StoredModel
from nearword.progress import never_cancelled
from nearword.search.building.missing_parts import with_missing_parts
from nearword.search.completion import Completion, complete
from nearword.search.correction.corrector import Corrector
from nearword.search.expansion import MIN_SCORE, RELATED, Expander, Expansion
from nearword.search.lists import Lists, checked_list
from nearword.search.lookup_tables import LookupTables
from nearword.search.resolve import Resolved, Resolver
from nearword.search.similar import Filters, Scored, Similar, SimilarWords, cosine
from nearword.search.synonyms import Pair, Selection, any_word, choose_pairs


class _WordAndScore(NamedTuple):
    word: str
    score: float


class Neighbour(_WordAndScore):
    """Unpacks as `word, score`."""

    source: Source = "corpus"


class Model:
    """Word vectors, ready to be asked. Safe to share between threads.

    Methods that take a word also take `resolve`: for an unseen word, `auto` tries spelling and n-grams,
    `subword` n-grams only, and `exact` nothing. They raise `NearwordError` if the word gets no vector.
    """

    def __init__(self, stored: StoredModel, limits: Limits | None = None) -> None:
        self.stored, self.limits = with_missing_parts(stored), limits or Limits()
        self.tables = LookupTables(self.stored, self.limits)
        self._use_lists({})

    @classmethod
    def open(cls, folder: str | Path, limits: Limits | None = None, training: bool = True) -> "Model":
        """Maps a saved model into memory. Without `training` it needs fewer files, and cannot be a `base`."""
        return cls(StoredModel.open(Path(folder), training), limits)

    def save(self, folder: str | Path) -> None:
        """Writes the model, without its lists.

        Args:
            folder: Where to. It must not exist yet.
        """
        self.stored.write(Path(folder))

    def with_lists(self, lists: Mapping[str, Any]) -> "Model":
        """Overrules the model, as the service's lists do.

        Args:
            lists: Any of `protect` and `block`, which hold words, and `accept`, `reject` and `corrections`,
                which hold pairs.

        Returns:
            A model that shares this one's memory, and has these lists in place of any others.
        """
        listed = copy(self)
        listed._use_lists({name: checked_list(name, entries) for name, entries in lists.items()})
        return listed

    def resolve(self, word: str, resolve: Resolve = "auto") -> Resolved:
        """Says how a word gets its vector.

        Returns:
            Its `match`, the word that it is `resolved` to, and the `confidence` in that.
        """
        return self.resolver.resolve(word, resolve)

    def vector(self, word: str, *, normalize: bool = True, resolve: Resolve = "auto") -> Floats:
        """Gives a word's vector.

        Args:
            normalize: Whether to scale it to unit length.

        Returns:
            A new float32 array.
        """
        return self.resolver.resolve(word, resolve).vector(normalize)

    def similarity(self, a: str, b: str, *, resolve: Resolve = "auto") -> float:
        """Compares two words.

        Returns:
            The cosine between their vectors.
        """
        return cosine(self.resolve(a, resolve).unit, self.resolve(b, resolve).unit)

    def similar(
        self,
        word: str,
        k: int = 10,
        *,
        raw: bool | None = None,
        min_count: int = 0,
        min_score: float = -math.inf,
        resolve: Resolve = "auto",
    ) -> list[Neighbour]:
        """Finds other words that are used as this one is, one for each family of forms.

        Args:
            k: The most words to give.
            raw: Rank every word by its plain cosine instead. That is the default for imports and items.
            min_count: The fewest uses in the corpus.
            min_score: The least score.

        Returns:
            Words and scores, the best first. A misspelling's correction comes before them.
        """
        found = self.neighbours([self.resolve(word, resolve)], Filters(k, raw, min_count, min_score))
        return _neighbours(found[0].results)

    def forms(self, word: str, k: int = 10, *, resolve: Resolve = "auto") -> list[Neighbour]:
        """Finds a word's other forms, such as `cars` for `car`.

        Returns:
            Up to k of them with their cosines, the nearest first.
        """
        return _neighbours(self.neighbours([self.resolve(word, resolve)], Filters(k, raw=False))[0].forms)

    def neighbours(self, words: Sequence[Resolved], filters: Filters) -> list[Similar]:
        """`similar` and `forms` for many words that `resolve` gave, which is quicker than one by one."""
        self._check_k(filters.k)
        return self._similar.of(words, filters)

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: AnalogyMethod = "add", resolve: Resolve = "auto"
    ) -> list[Neighbour]:
        """Finds the words that stand to c as b stands to a.

        Args:
            k: The most words to give.
            method: `add` scores by the cosine with b - a + c, and `mul` by 3CosMul.

        Returns:
            Words and scores, the best first, without the three that were given.
        """
        self._check_k(k)
        check_choice("method", method, AnalogyMethod)
        given = [self.resolve(word, resolve) for word in (a, b, c)]
        units = np.array([word.unit for word in given])
        left_out = np.array([[-1 if word.id is None else word.id for word in given]])
        found = self._similar.shown(
            lambda _, k: analogies(self.stored.index, units, k + 3, method), [""], left_out, Filters(k)
        )
        return _neighbours(found[0])

    def expand(
        self, query: str, k: int = RELATED, min_score: float = MIN_SCORE, min_confidence: float = 0
    ) -> Expansion:
        """Reads a search query as it was meant.

        Args:
            k: The most related words for each term.
            min_score: The least cosine of a form, or of a word on the same topic.
            min_confidence: A correction that is less likely than this is only listed as an alternative.

        Returns:
            A list of the terms, which also has `corrected`, `confidence`, `alternatives` and `drop`.
        """
        self._check_k(k or 1)
        return self._expander.expand(self._checked(query), k, min_score, min_confidence)

    def complete(self, query: str, k: int = 10) -> list[Completion]:
        """Suggests how a half-typed query goes on.

        Returns:
            Up to k texts and their scores, the best first.
        """
        self._check_k(k)
        tables = self.tables
        return complete(
            self._checked(query), k, tables.words, tables.prefixes, tables.context, self.corrector, self.lists
        )

    def embed(self, texts: Sequence[str]) -> Floats:
        """Gives texts their vectors.

        Args:
            texts: None may be empty.

        Returns:
            A float32 row of unit length for each.
        """
        return self.tables.embedder.embed(texts).vectors

    def synonyms(
        self,
        usable: Callable[[str], bool] = any_word,
        cancelled: Callable[[], bool] = never_cancelled,
        **selection: Any,
    ) -> list[Pair]:
        """Proposes synonym rules.

        Args:
            usable: May refuse a word, such as one that the engine would drop.
            cancelled: Ends a long search early, with an incomplete result.
            selection: `kind`, `min_score`, `min_count`, `mutual`, `k` and `limit`, as over HTTP.

        Returns:
            Pairs of a `word` and its `synonym`, with their `kind`, `score`, counts and `source`.
        """
        return choose_pairs(self.tables.proposals, self.lists, Selection(**selection), usable, cancelled)

    def warm_up(self) -> None:
        """First calls load compiled code and fill tables, which no request should wait for."""
        words = self.stored.words
        misspelt = next((word + word[-1] for word in words[:1000] if word.isalpha() and len(word) > 3), "x")
        samples = [words[0], misspelt, "nearwrod", *self.stored.languages.commonest(1)]
        for word in samples:
            for raw in (False, True):
                with suppress(NearwordError):
                    self.similar(word, 1, raw=raw)
        with suppress(NearwordError):
            self.similar(words[0], 1, raw=True, min_count=int(self.stored.counts[0]))
        self.tables.context.warm_up()
        self.tables.relations.warm_up()
        with suppress(NearwordError):
            self.expand(query := " ".join([*samples, "12in", words[0] + misspelt]))
            self.complete(f"{words[0]} {misspelt}")
            self.embed([query])

    def _use_lists(self, given: Mapping[str, Any]) -> None:
        tables = self.tables
        self.lists = lists = Lists(self.stored, given)
        self.resolver = Resolver(tables.words, lists, self.limits)
        self.corrector = Corrector(tables.words, tables.readings, tables.context, lists, self.resolver)
        self._similar = SimilarWords(tables, lists)
        self._expander = Expander(
            tables.words, tables.context, tables.relations, tables.sizes, lists, self.resolver, self.corrector
        )

    def _checked(self, query: str) -> str:
        if len(query) > (most := self.limits.query_characters):
            raise InvalidInput("query_too_long", f"A query may have up to {most:,} characters.")
        return query

    def _check_k(self, k: int) -> None:
        if not 1 <= k <= self.limits.k:
            raise InvalidInput("invalid_request", f"`k` is {k}; it must be from 1 to {self.limits.k:,}.")


def _neighbours(scored: list[Scored]) -> list[Neighbour]:
    found = [Neighbour(word, score) for word, score, _ in scored]
    for neighbour, (_, _, source) in zip(found, scored, strict=True):
        if source != "corpus":
            neighbour.source = source
    return found
