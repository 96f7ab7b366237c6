"""Vectors of texts: the sum of what their words add, whatever their order."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Ids, Places
from nearword.corpus.encoding.interner import BREAK, scan
from nearword.corpus.encoding.segments import Segment, in_pieces
from nearword.errors import InvalidInput, TooLarge
from nearword.intrinsics import prefetch
from nearword.jit import compiled
from nearword.limits import Limits
from nearword.linalg import unit_rows
from nearword.model.parts import TextTable
from nearword.packing import codes_and_steps, steps_of
from nearword.row_ops import add_row, dot
from nearword.search.caching import cached
from nearword.search.resolve import Resolved, Resolver
from nearword.search.words import Words
from nearword.text.codes import code_key
from nearword.text.tokenizer import tamed

_HALF_WEIGHT_AT = 1e-3  # a word's share of the corpus (smooth inverse frequency: Arora et al. 2017)
_GUESSED_SHARE = 0.6  # of a new word's row, that comes from its n-grams and not from its spelling
_IN_PHRASE = "\x1f"
_PARTS = re.compile("[-_]").split


class TextVectors(NamedTuple):
    vectors: Floats
    known: Floats  # for each text, the share of its words that the model knows
    tokens: int


class _Unseen(NamedTuple):
    """What stands in for the tokens that are not in the vocabulary."""

    rows: Floats
    known: Floats  # how much of each
    words: list[int]  # that add their rows to
    owners: list[int]  # these tokens'

    def add(self, token: int, words: list[int], share: float) -> None:
        self.words.extend(words)
        self.owners.extend([token] * len(words))
        self.known[token] = share


class TextEmbedder:
    """Sums the rows of a `TextTable`; without one, word vectors, the common ones weighted down."""

    def __init__(self, words: Words, resolver: Resolver, limits: Limits) -> None:
        self._words, self._stored, self._resolver, self._limits = words, words.stored, resolver, limits
        self._table = self._stored.parts.get(TextTable)
        self._stored_rows = self._table.rows if self._table else codes_and_steps(self._stored.units)[0]
        self._respelt = cached(self._find_respelt)

    def embed(self, texts: Sequence[str]) -> TextVectors:
        self._check(texts)
        stored = self._stored
        if joins_phrases := bool(stored.phrases) and not self._table and stored.has_tokenizer:
            spans = map(self._words.spans, texts)
            texts = [
                " ".join(span.token.replace(" ", _IN_PHRASE) for span in each) or text
                for each, text in zip(spans, texts, strict=True)
            ]
        spaced = stored.tokenizer.spaced_lines if stored.has_tokenizer else self._spaced_import
        lines = tamed("".join([text.replace("\n", " ") + "\n" for text in texts]))
        segment = Segment()
        sequence = segment.encode(next(in_pieces([scan(lines.encode())], bytes if joins_phrases else spaced)))
        tokens = segment.words.lines().decode().split("\n")[:-1]
        if joins_phrases:
            tokens = [token.replace(_IN_PHRASE, " ") for token in tokens]
        rows, damps_repeats = self._rows(tokens), self._table is not None
        vectors, shares = _pool(sequence, self._stored_rows, *rows, len(texts), damps_repeats)
        if len(empty := np.flatnonzero(~vectors.any(axis=1))):
            vectors[empty] = hashed_rows([texts[at].strip() for at in empty.tolist()], vectors.shape[1])
        return TextVectors(vectors, shares, len(sequence) - len(texts))

    def _check(self, texts: Sequence[str]) -> None:
        limits = self._limits
        if isinstance(texts, str):
            raise InvalidInput("invalid_request", "Give a list of texts, not one string.")
        if len(texts) > limits.batch or sum(map(len, texts)) > limits.batch_characters:
            raise TooLarge(
                "batch_too_large",
                f"A batch may hold up to {limits.batch:,} texts and {limits.batch_characters:,} characters. "
                "Split it.",
            )
        if not all(texts):
            empty = ", ".join(f"`input[{at}]`" for at, text in enumerate(texts) if not text)
            raise InvalidInput("empty_text", f"An empty text has no vector: {empty}.")

    def _spaced_import(self, pieces: bytes) -> bytes:
        found = pieces.decode().split("\n")[:-1]
        for at in np.flatnonzero(self._stored.words.find_all(found) < 0).tolist():
            found[at] = " ".join(span.token for span in self._words.imported_spans(found[at]))
        return "".join([piece + "\n" for piece in found]).encode()

    def _rows(self, tokens: list[str]) -> tuple[Places, Floats, Floats, Floats]:
        """Each token's row and its scale, the rows that had to be made, and how much of each token is known.

        A row below zero is one that was made: row ~n is the nth.
        """
        ids = self._words.all_known(tokens)
        (rows, scales), known = self._stored_places(np.maximum(ids, 0)), (ids >= 0).astype(np.float32)
        unseen, rare = np.flatnonzero(ids < 0), np.flatnonzero((ids >= 0) & (rows < 0))
        made, known[unseen] = self._unseen_rows([tokens[at] for at in unseen.tolist()])
        if len(rare):
            made, unseen = np.vstack([made, self._word_rows(ids[rare])]), np.append(unseen, rare)
        rows[unseen] = ~np.arange(len(unseen))
        return rows, scales, made, known

    def _stored_places(self, ids: Places) -> tuple[Places, Floats]:
        """Each word's row, or -1 if it is too rare to have one, and its scale."""
        if table := self._table:
            rows = table.word_rows[ids].astype(np.intp)
            return rows, table.scales[rows]
        half_weight_at = _HALF_WEIGHT_AT * self._stored.total_count
        weights = (half_weight_at / (half_weight_at + self._stored.counts[ids])).astype(np.float32)
        return ids, weights * steps_of(self._stored.units, ids)

    def _unseen_rows(self, names: list[str]) -> tuple[Floats, Floats]:
        """What each adds, and how much of it is known."""
        keys = list(map(code_key, names))
        spelt = _rows_of_keys(keys, self._stored_rows.shape[1])
        spelt *= self._table.bridge[-1, 0] if self._table else 1
        unseen = _Unseen(spelt, np.zeros(len(names), np.float32), [], [])
        if not self._stored.is_of_items:
            short = [at for at, name in enumerate(names) if len(name) <= self._limits.token_bytes]
            self._read_words(unseen, {at: names[at] for at in short if names[at].isalpha()})
            self._read_codes(unseen, {at: names[at] for at in short if not names[at].isalpha()}, keys)
        if unseen.words:
            spelt[unseen.known == 1] = 0
            _add_rows(spelt, np.array(unseen.owners), self._word_rows(np.array(unseen.words)))
        return spelt, unseen.known

    def _read_words(self, unseen: _Unseen, names: dict[int, str]) -> None:
        """A word is a slip for a known one, or else has what its n-grams say."""
        rare, guessed, units = list[int](), list[int](), list[Floats]()
        for at, name in names.items():
            if self._words.is_rare(name):
                rare.append(at)
            elif (found := self._respelt(name)) and found.id is not None:
                unseen.add(at, [found.id], 1)
            elif found:
                guessed.append(at)
                units.append(found.unit)
        if rare and self._stored.ngrams:
            sums = self._stored.ngrams.sums([names[at] for at in rare])[0].astype(np.float32)
            has_rows = np.flatnonzero(sums.any(axis=1))
            guessed += [rare[at] for at in has_rows.tolist()]
            units += list(unit_rows(sums[has_rows]))
        if guessed and self._table:
            unseen.rows[guessed] *= 1 - _GUESSED_SHARE
            unseen.rows[guessed] += _GUESSED_SHARE * self._bridged(np.array(units))
        elif guessed:
            unseen.rows[guessed] = units

    def _read_codes(self, unseen: _Unseen, names: dict[int, str], keys: list[str]) -> None:
        """A code is a known one that is written otherwise, or else has those of its parts that are known."""
        if not names:
            return
        parts = list(map(_PARTS, names.values()))
        spellings = self._words.first_spellings([keys[at] for at in names])
        ids = iter(self._words.all_known([*chain.from_iterable(parts), *spellings]).tolist())
        found = [[word for word in islice(ids, len(each)) if word >= 0] for each in parts]
        for at, each, words, whole in zip(names, parts, found, ids, strict=True):
            if whole >= 0:
                unseen.add(at, [whole], 1)
            elif words:
                unseen.add(at, words, len(words) / len(each))

    def _word_rows(self, ids: NDArray[np.intp]) -> Floats:
        stored, table, (places, scales) = self._stored, self._table, self._stored_places(ids)
        rows: Floats = self._stored_rows[places] * scales[:, None]
        if table and len(rare := np.flatnonzero(places < 0)):
            spelt = hashed_rows(stored.words.take(ids[rare].tolist()), rows.shape[1]) * table.bridge[-1, 0]
            rows[rare] = (1 - _GUESSED_SHARE) * spelt + _GUESSED_SHARE * self._bridged(
                stored.units[ids[rare]]
            )
        return rows

    def _bridged(self, units: Floats) -> Floats:
        assert self._table
        # One row at a time, so that no vector depends on what else is in its batch.
        return unit_rows(np.matmul(units[:, None], self._table.bridge[:-1])[:, 0]) * self._table.bridge[-1, 0]

    def _find_respelt(self, token: str) -> Resolved | None:
        return self._resolver.find(token, token, "auto")


def hashed_rows(tokens: Sequence[str], width: int) -> Floats:
    """A fixed unit vector for each token, nearly at right angles to any other.

    Stored vectors depend on this.
    """
    return _rows_of_keys(list(map(code_key, tokens)), width)


def _rows_of_keys(keys: list[str], width: int) -> Floats:
    return _signs(np.array([crc32(key.encode("utf-8", "replace")) for key in keys], np.uint64), width)


@compiled()
def _signs(seeds: NDArray[np.uint64], width: int) -> Floats:
    rows, size = np.empty((len(seeds), width), np.float32), np.float32(max(width, 1) ** -0.5)
    for at, bits in enumerate(seeds):
        for first in range(0, width, 32):
            bits = (bits ^ bits >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(
                0x9E3779B97F4A7C15
            )
            bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x94D049BB133111EB)
            for bit in range(min(32, width - first)):
                rows[at, first + bit] = size if bits >> np.uint64(32 + bit) & np.uint64(1) else -size
    return rows


@compiled()
def _add_rows(rows: Floats, owners: NDArray[np.intp], added: Floats) -> None:
    for at, owner in enumerate(owners):
        add_row(rows[owner], 1, added[at])


@compiled(fastmath=True)
def _pool(
    sequence: Ids,
    table: NDArray[Any],
    rows: Places,
    scales: Floats,
    made: Floats,
    known: Floats,
    texts: int,
    damps_repeats: bool,
) -> tuple[Floats, Floats]:
    """`sequence` holds the texts' tokens, with a BREAK after each text. See `_rows` for the rest."""
    vectors, shares = np.zeros((texts, table.shape[1]), np.float32), np.zeros(texts, np.float32)
    total = np.empty(table.shape[1], np.float32)
    times, start, text = np.zeros(len(rows), np.int32), 0, 0
    for end, token in enumerate(sequence):
        if token != BREAK:
            times[token] += 1
            prefetch(table, rows[token] * table.shape[1])
            shares[text] += known[token]
            continue
        total[:] = 0
        for word in sequence[start:end]:
            count = float(times[word])
            weight, times[word] = 1 + np.log(count) if damps_repeats and count > 1 else count, 0
            if count and rows[word] >= 0:
                add_row(total, weight * scales[word], table[rows[word]])
            elif count:
                add_row(total, weight, made[~rows[word]])
        add_row(vectors[text], 1 / max(np.sqrt(dot(total, total)), 1e-20), total)
        shares[text] /= max(end - start, 1)
        start, text = end + 1, text + 1
    return vectors, shares
