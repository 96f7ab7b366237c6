"""Finds the text in records: in the fields that the caller named, or in the one that is obvious."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from nearword.errors import InvalidInput

_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 1000, 1 << 20
_OBVIOUS_SHARE = 0.85
_MOST_LISTED = 50
# A gap between words, or a pair of characters in a script that has no gaps.
_PROSE = re.compile(r"[^\W\d]\W{0,2}\s[^\W\d]|[\u0e00-\u0eff\u3041-\u9fff]{2}")


class Unreadable(Exception):
    """Says what is wrong with a corpus file, in words that follow its name."""


class RecordTooLarge(Exception):
    """Holds the line on which the record begins."""


def folded(key: str) -> str:
    return key.strip().casefold()


def strings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each string inside a value, with its dotted path. Arrays add nothing to a path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings(item, f"{path}.{key}" if path else str(key))


@dataclass
class FieldPicker:
    """Serves all the files of one corpus, since a named field need not be in each of them."""

    named: tuple[str, ...]
    skipped: Counter[str]
    used: dict[str, None] = field(default_factory=dict)  # the fields that gave text, in order
    _seen: dict[str, None] = field(default_factory=dict)

    def texts(self, records: Iterable[Any], file: str) -> Iterator[str]:
        """One text for each record that has any."""
        records = iter(records)
        sample = list(_sample(records))
        spellings: dict[str, str] = {}
        held = [_by_path(record, spellings) for record in sample]
        seen = dict.fromkeys(spellings.values())
        self._seen |= seen
        if not sample:
            self.skipped["empty_file"] += 1
            return
        fields = self.named or (_obvious(held, file),)
        beside = {folded(path) for texts in held if fields[0] in texts for path in texts}
        found_any = False
        for number, record in enumerate(chain(sample, records), 1):
            parts = []
            for name in fields:
                if (text := _text_at(record, name)) and not text.isspace():
                    parts.append(text)
                    self.used[name] = None
            if parts:
                found_any = True
                yield " ".join(parts)
                continue
            self.skipped["no_text"] += 1
            for path, text in () if self.named else strings(record):
                if folded(path) not in beside and _PROSE.search(text):
                    cause = f"Record {number:,} of {file} has its text in {path!r}, not in {fields[0]!r}"
                    raise _unclear(cause, seen | {path: None})
        if not found_any:
            raise _missing(f"No record of {file} has text in {_listed(fields)}", seen)

    def check_all_used(self) -> None:
        if unused := [name for name in self.named if name not in self.used]:
            raise _missing(f"No record of the corpus has text in {_listed(unused)}", self._seen)


def _sample(records: Iterator[Any]) -> Iterator[Any]:
    size = 0
    for number, record in enumerate(records, 1):
        yield record
        size += sum(len(text) for _, text in strings(record))
        if number == _SAMPLE_RECORDS or size > _SAMPLE_CHARACTERS:
            return


def _by_path(record: Any, spellings: dict[str, str]) -> dict[str, str]:
    """The record's text under each path, spelt as it first was."""
    texts: dict[str, list[str]] = {}
    for path, text in strings(record):
        texts.setdefault(spellings.setdefault(folded(path), path), []).append(text)
    return {path: " ".join(parts) for path, parts in texts.items()}


def _obvious(sample: list[dict[str, str]], file: str) -> str:
    """The field called `text`, unless another is far longer; or the one that holds nearly all the prose."""
    prose: Counter[str] = Counter()
    for texts in sample:
        for path, text in texts.items():
            start = text[:1000]
            prose[path] += len(_PROSE.findall(start)) * len(text) // max(1, len(start))
    ranked = prose.most_common()
    called_text = [path for path, _ in ranked if folded(path).rpartition(".")[2] == "text"]
    if len(called_text) == 1 and 2 * prose[called_text[0]] >= ranked[0][1]:
        return called_text[0]
    if len(ranked) == 1 or (ranked and ranked[0][1] > _OBVIOUS_SHARE * prose.total()):
        return ranked[0][0]
    raise _unclear(f"It is not obvious which field of {file} holds the text", prose)


def _text_at(value: Any, path: str) -> str:
    """A key may hold dots itself, and differ from the path in case."""
    if isinstance(value, dict) and path in value:
        value, path = value[path], ""
    if not path:
        return value if isinstance(value, str) else " ".join(text for _, text in strings(value))
    if isinstance(value, list):
        found = [_text_at(item, path) for item in value]
    elif isinstance(value, dict):
        wanted = f"{folded(path)}."
        keys = ((key, f"{folded(str(key))}.") for key in value)
        found = [
            _text_at(value[key], wanted[len(start) : -1]) for key, start in keys if wanted.startswith(start)
        ]
    else:
        return ""
    return " ".join(filter(None, found))


def _unclear(cause: str, seen: Iterable[str]) -> InvalidInput:
    advice = "Name one or more with `field`, or say format=text if the file is plain text."
    return InvalidInput("ambiguous_field", f"{cause}. {_fields_seen(seen)} {advice}")


def _missing(cause: str, seen: Iterable[str]) -> InvalidInput:
    return InvalidInput("unknown_field", f"{cause}. {_fields_seen(seen)}")


def _fields_seen(seen: Iterable[str]) -> str:
    if names := _listed(filter(None, seen)):
        return f"The fields seen are {names}."
    return "No fields with text were seen."


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:100]) for name in names]
    return ", ".join(shown[:_MOST_LISTED]) + " and more" * (len(shown) > _MOST_LISTED)
