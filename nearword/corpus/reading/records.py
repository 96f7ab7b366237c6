"""Records of any format, a batch at a time, and the values that a dotted path finds in them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from numbers import Integral
from typing import Any, NamedTuple

from nearword.text.secrets import without_secrets

OWN = ""  # the field of a record that is only a value, and of an XML element's own text
_MOST_KEYS = 1000  # with more, an object's keys are data and not the names of fields
_MOST_LISTED = 50
_WHOLE_NUMBER = re.compile(r"(?<!\S)(\d+)\.0(?!\S)")


class Unreadable(Exception):
    """Says what is wrong with a file, in words that follow its name."""


class RecordTooLarge(Exception):
    """Holds the line on which the record begins."""


class Batch(NamedTuple):
    size: int
    names: Collection[str]
    column: Callable[[str], list[Any]]  # each record's value; it is made only when asked for

    def at(self, path: str) -> list[Any]:
        """Each record's value at the path, or None. A path passes through arrays."""
        found = None
        for name in sorted((n for n in self.names if rest_of(path, n) is not None), key=lambda n: n != path):
            values = self.column(name)
            if rest := rest_of(path, name):
                values = _inside(values, rest)
            if found is not None:
                values = [new if old is None else old for old, new in zip(found, values, strict=True)]
            found = values
        return [None] * self.size if found is None else found

    def leaves(self, wanted: Callable[[str], bool], above: str = "") -> Iterator[tuple[str, list[Any]]]:
        """Each wanted path, with the values and the arrays of values that are there and are not empty."""
        for name in islice(self.names, _MOST_KEYS):
            if wanted(path := f"{above}.{name}" if above and name != OWN else above or name):
                values = [value for value in self.column(name) if value or value == 0]
                objects = list(_objects(values)) if {dict, list} & set(map(type, values)) else []
                if plain := [value for value in values if not any(_objects([value]))] if objects else values:
                    yield path, plain
                if len((inner := batch_of(objects)).names) <= _MOST_KEYS:
                    yield from inner.leaves(wanted, path)


def batch_of(records: list[Any]) -> Batch:
    if set(map(type, records)) != {dict}:
        records = [record if type(record) is dict else {OWN: record} for record in records]
    names = dict.fromkeys(chain.from_iterable(records))
    return Batch(len(records), names, lambda name: [record.get(name) for record in records])


def batch_of_rows(rows: list[list[str]], names: list[str]) -> Batch:
    places = {name: at for at, name in enumerate(names)}
    return Batch(len(rows), names, lambda name: [row[at] for at in [places[name]] for row in rows])


def folded(name: str) -> str:
    return name.strip().casefold().lstrip("@")


def squeezed(name: str) -> str:
    """One spelling for `Search term`, `search_term` and `searchTerm`."""
    return "".join(filter(str.isalnum, name.casefold()))


@lru_cache(1 << 12)
def rest_of(path: str, name: Any) -> str | None:
    """What is left of a path inside the key `name`, or None if it does not go through that key.

    A key may hold dots itself, differ from the path in case, and have a prefix, as `g:title` has.
    """
    if name == OWN:
        return path
    wanted, key = f"{folded(path)}.", f"{folded(str(name))}."
    starts = (start for start in (key, key.rpartition(":")[2]) if wanted.startswith(start))
    return next((wanted[len(start) : -1] for start in starts), None)


def texts_of(values: list[Any], deep: bool = True) -> list[str]:
    """A text for each value, without space around it. `deep` takes the strings inside objects too."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return list(map(str.strip, values))
    if kinds == {int}:
        return list(map(str, values))
    return [
        "" if value is None else (value if type(value) is str else " ".join(strings_in(value, deep))).strip()
        for value in values
    ]


def strings_in(value: Any, deep: bool = True) -> Iterator[str]:
    """The strings in a value. Numbers count too, unless they only stand in an object beside its text."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        try:
            yield value.decode()
        except UnicodeDecodeError as error:
            raise Unreadable("has binary values that are not UTF-8 text in a field that is read") from error
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, deep)
    elif isinstance(value, dict):
        for item in [value[OWN]] if OWN in value else value.values() if deep else []:
            if not isinstance(item, int | float | Decimal):
                yield from strings_in(item)
    elif isinstance(value, Integral) and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, float | Decimal) and value == value:  # not NaN
        yield str(int(value) if float(value).is_integer() else value)


def as_ids(texts: list[str]) -> list[str]:
    """In a column that has gaps, pandas writes 101 as 101.0."""
    return [_WHOLE_NUMBER.sub(r"\1", text) for text in texts] if ".0" in "".join(texts) else texts


def listed(names: Iterable[str]) -> str:
    shown = [repr(without_secrets(name[:1000])[:100]) for name in names]
    return ", ".join(shown[:_MOST_LISTED]) + " and more" * (len(shown) > _MOST_LISTED)


def _inside(values: list[Any], path: str) -> list[Any]:
    found = batch_of([value if type(value) is dict else {} for value in values]).at(path)
    if list in set(map(type, values)):
        return [_inside(v, path) if type(v) is list else f for v, f in zip(values, found, strict=True)]
    return found


def _objects(values: list[Any]) -> Iterator[dict[str, Any]]:
    for value in values:
        if type(value) is dict:
            yield value
        elif type(value) is list:
            yield from _objects(value)
