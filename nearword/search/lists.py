"""The operator's lists, which overrule the model."""

from collections.abc import Iterable, Mapping
from typing import Any

from nearword.choices import ListName, check_choice
from nearword.errors import InvalidInput
from nearword.model.stored import StoredModel
from nearword.text.forms import Forms


def checked_term(term: object) -> str:
    if not (isinstance(term, str) and term.strip().isprintable() and any(map(str.isalnum, term))):
        raise ValueError("a term needs a letter or a digit, and may hold no line end or control character")
    return term


def checked_list(name: str, entries: object) -> list[Any]:
    check_choice("lists", name, ListName)
    try:
        if name in ("protect", "block"):
            return list(map(checked_term, _several(entries)))
        pairs = [list(map(checked_term, _several(pair))) for pair in _several(entries)]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError("a pair needs two terms")
    except ValueError as error:
        raise InvalidInput("invalid_request", f"In `{name}`, {error}.") from error
    return pairs


def _several(given: object) -> Iterable[object]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"{given!r:.60} stands where a list should")
    return given


class Lists:
    """Terms are compared as the model's tokeniser reads them, with a space between their words."""

    def __init__(self, stored: StoredModel, lists: Mapping[str, Any]) -> None:
        self._stored, self._families = stored, stored.parts[Forms].families.data
        self.blocked = set(map(self.key, lists.get("block", ())))
        self._blocked_lengths = {term.count(" ") + 1 for term in self.blocked}  # in words
        self.corrections = {self.key(typed): meant for typed, meant in lists.get("corrections", ())}
        self._rejected = {self._pair(self.key(a), self.key(b)) for a, b in lists.get("reject", ())}
        self.removes = bool(self.blocked or self._rejected)
        self.accepted: dict[str, list[str]] = {}
        self.as_written: dict[str, str] = {}
        for word, other in lists.get("accept", ()):
            if self.allows(key := self.key(word), self.key(other)):
                self.accepted.setdefault(key, []).append(other)
                self.as_written.setdefault(key, word)
        self.protected = {*map(self.key, lists.get("protect", ())), *self.accepted}
        terms = [*self.protected, *self.corrections]
        self.longest = max((term.count(" ") + 1 for term in terms), default=0)  # in words

    def key(self, term: str) -> str:
        return " ".join(self._stored.tokenizer.split(term)) or term

    def allows(self, word: str, offered: str) -> bool:
        """Whether `offered` may be shown for `word`. A rejected pair takes its words' other forms along."""
        if not self.removes:
            return True
        words = offered.split()
        for length in self._blocked_lengths:
            if any(" ".join(words[at : at + length]) in self.blocked for at in range(len(words))):
                return False
        return self._pair(word, offered) not in self._rejected

    def allowed(self, word: str, offered: Iterable[str]) -> list[str]:
        return [each for each in offered if self.allows(word, each)]

    def _pair(self, a: str, b: str) -> frozenset[str | int]:
        first, second = self._family(a), self._family(b)
        return frozenset((a, b) if first == second else (first, second))

    def _family(self, word: str) -> str | int:
        at = self._stored.words.find(word)
        return word if at is None else self._families[at]
