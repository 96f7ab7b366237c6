"""Text to words. A model stores its tokeniser, and queries pass through the same one."""

import unicodedata
from collections.abc import Container
from dataclasses import asdict, dataclass
from typing import Any, Literal

import regex

from nearword.errors import InvalidInput, NotFound

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+"
_JOINER = r"(?:['_-]|(?<=\d)\.(?=\d))"
_WORD_OR_NEWLINE = regex.compile(rf"{_LETTERS}(?:{_JOINER}{_LETTERS})*+|\n")


@dataclass(frozen=True)
class Tokenizer:
    kind: Literal["words", "whitespace"] = "words"
    lowercase: bool = True

    def spaced(self, text: str) -> str:
        """The text's tokens, with white space between them and its line ends kept.

        No token may depend on anything beyond the white space around it: the encoder tokenises each
        distinct run of other characters only once.
        """
        if self.kind == "whitespace":
            return text
        text = unicodedata.normalize("NFKC", text)
        if self.lowercase:
            text = text.casefold()
        text = text.replace("ё", "е").replace("’", "'")
        return " ".join(_WORD_OR_NEWLINE.findall(text))

    def split(self, text: str) -> list[str]:
        return [token.decode() for token in self.spaced(text).encode(errors="replace").split()]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tokenizer":
        return cls(**stored)

    def query_word(self, query: str, vocabulary: Container[str]) -> str:
        """The one token that a query stands for."""
        tokens = self.split(query)
        if len(tokens) == 1:
            return tokens[0]
        if not tokens:
            raise NotFound("unknown_word", f"{query!r} holds no word.")
        if (phrase := " ".join(tokens)) in vocabulary:
            return phrase
        raise InvalidInput(
            "several_words",
            f"{query!r} is {len(tokens)} words and no phrase of this model. Use GET /expand for a "
            "search query, or POST /v1/embeddings for the vector of a text.",
        )
