"""Text to words. A model stores its tokeniser, and queries pass through the same one."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterator
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from nearword.errors import InvalidInput, NotFound
from nearword.options import TokenizerKind
from nearword.text import plain, rules_1, rules_2

PHRASE_WORDS = 4  # the most words in a phrase
_RULES = {1: rules_1, 2: rules_2}  # by revision
_GRAPHEME = regex.compile(r"\X")
# Normalising a run of marks, or cutting a run of flags into graphemes, takes quadratic time.
_PILES = regex.compile(
    r"(?<=[\p{M}\p{Cf}\uff9e\uff9f]{30})[\p{M}\p{Cf}\uff9e\uff9f]+|\p{Regional_Indicator}{30,}"
)
_MAY_HOLD_A_PILE = re.compile("[^ -\xacА-я가-힣][^ -\xacА-я가-힣]{29}").search  # many times as quick
PIECE = re.compile(r"[^ \t-\r]+")  # what stands between white space
pieces = PIECE.findall


class Span(NamedTuple):
    token: str
    start: int  # in code points of the original text
    end: int


@dataclass(frozen=True)
class Tokenizer:
    kind: TokenizerKind = "words"
    lowercase: bool = True
    revision: int = max(_RULES)

    def normalized(self, text: str) -> str:
        return text if self.kind == "whitespace" else _RULES[self.revision].normalized(text, self.lowercase)

    def spaced(self, text: str) -> str:
        """The text's tokens, with white space between them and its line ends kept.

        No token may depend on anything beyond the white space around it: the encoder tokenises each
        distinct run of other characters only once.
        """
        return self._spaced(self.normalized(text))

    def spaced_lines(self, lines: bytes) -> bytes:
        """`spaced`, quicker, for many short lines of UTF-8 that each have their line end."""
        return lines if self.kind == "whitespace" else plain.spaced_lines(lines, self.lowercase, self.spaced)

    def split(self, text: str) -> list[str]:
        return pieces(self.spaced(tamed(text)))

    def spans(self, text: str, phrases: Collection[str] = ()) -> list[Span]:
        """The tokens of `split` and where they stand. The longest match in `phrases` is one token."""
        single, joined, at = list(self._located(tamed(text))), [], 0
        if not phrases:
            return single
        tokens = [span.token for span in single]
        while at < len(single):
            ends = range(min(at + PHRASE_WORDS, len(single)), at + 1, -1)
            end = next((end for end in ends if " ".join(tokens[at:end]) in phrases), at + 1)
            joined.append(Span(" ".join(tokens[at:end]), single[at].start, single[end - 1].end))
            at = end
        return joined

    def query_word(self, query: str, vocabulary: Container[str]) -> str:
        """The one token that a query stands for."""
        tokens = self.split(query)
        if len(tokens) == 1:
            return tokens[0]
        # Out of context, a Chinese word may split; and other tools write a phrase as `New_York`.
        for whole in (" ".join(tokens), self.normalized(query).strip(), "_".join(tokens)):
            if whole in vocabulary:
                return whole
        if not tokens:
            raise NotFound("unknown_word", f"{query!r} holds no word.")
        raise InvalidInput(
            "several_words",
            f"{query!r} is {len(tokens)} words and no phrase of this model. Use GET /expand for a "
            "search query, or POST /v1/embeddings for the vector of a text.",
        )

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tokenizer":
        tokenizer = cls(**stored)
        if tokenizer.revision not in _RULES:
            raise InvalidInput(
                "newer_model",
                f"The model's tokeniser has revision {tokenizer.revision} and this release knows up to "
                f"{max(_RULES)}. Upgrade nearword.",
            )
        return tokenizer

    def _spaced(self, normal: str) -> str:
        return normal if self.kind == "whitespace" else _RULES[self.revision].spaced(normal)

    def _located(self, text: str) -> Iterator[Span]:
        normal, end = self.normalized(text), 0
        if normal != text and not (
            len(normal) == len(text) == len(text.casefold()) and unicodedata.is_normalized("NFKC", text)
        ):
            yield from self._located_by_grapheme(text)
            return
        for token in pieces(self._spaced(normal)):  # every character has kept its place
            start = normal.index(token, end)
            yield Span(token, start, end := start + len(token))

    def _located_by_grapheme(self, text: str) -> Iterator[Span]:
        """Once decomposed, a text is the sum of its graphemes."""
        parts, sources, at = [], list[tuple[int, int]](), 0
        for grapheme in _GRAPHEME.finditer(text):
            parts.append(_searchable(self, grapheme[0]))
            sources += [grapheme.span()] * len(parts[-1])
        searched = "".join(parts)
        for token in self.split(text):
            letters = _decomposed(token)
            start = searched.find(letters[0], at)
            at = min(start + len(letters), len(searched))
            yield Span(token, sources[start][0], sources[at - 1][1])


@lru_cache(1 << 12)
def _searchable(tokenizer: Tokenizer, grapheme: str) -> str:
    return _decomposed(tokenizer.normalized(grapheme))


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def tamed(text: str) -> str:
    """The text at its own length, without piles of marks, or half surrogate pairs, which JSON can carry."""
    if text.isascii():
        return text
    text = text.encode(errors="replace").decode()
    return _PILES.sub(lambda pile: " " * len(pile[0]), text) if _MAY_HOLD_A_PILE(text) else text
