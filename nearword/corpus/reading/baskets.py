"""Finds the items in baskets, and tells baskets and order lines from text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import IO, Any

from nearword.corpus.reading.records import (
    Batch,
    RecordTooLarge,
    Unreadable,
    as_ids,
    batch_of,
    squeezed,
    strings_in,
)
from nearword.corpus.reading.table_layout import SAMPLE_ROWS, Layout

ADVICE = "If each line or record is a basket of items, say items=true"
_ORDER = re.compile(r"(order|invoice|basket|session|transaction|receipt|cart|user|customer)(id|no|number)?")
_NUMBERED = re.compile(r"(item|product|sku)\d+")
_MANY = re.compile(r"(items|products|skus)(ids?)?$|(item|product)ids$|^(basket|cart)$")
_ONE = (
    re.compile(r"(sku|stockcode|asin|(item|product|article)(id|code|no|number))$"),
    re.compile(r"(item|product|article)(name|description)?$"),
)
_BATCH_ROWS = 1000
_RARE = 10  # a separator is in doubt if so many baskets have only spaces for each that has it
_SEPARATORS = "\t;|,"
_NO_BASKET = re.compile(r"sep=.$|# |```")

Splitter = Callable[[str], list[str]]


def item_fields(paths: Iterable[str]) -> list[str]:
    """The fields whose names say that they hold the items, if that is clear."""
    names = {path: squeezed(path) for path in paths}
    if numbered := [path for path, name in names.items() if _NUMBERED.fullmatch(name)]:
        return numbered
    for kind in (_MANY, *_ONE):
        if found := [path for path, name in names.items() if kind.search(name)]:
            return found if len(found) == 1 else []
    return []


def names_one_item(path: str) -> bool:
    return any(kind.search(squeezed(path)) for kind in _ONE)


def order_field(samples: dict[str, list[str]]) -> str | None:
    """The field that says which order a row belongs to, if the rows seem to be order lines."""
    orders = (path for path in samples if _ORDER.fullmatch(squeezed(path)))
    return next((path for path in orders if len(set(samples[path])) < len(samples[path])), None)


def order_lines(order: str | None) -> Unreadable:
    named = f"group_by={order}" if order else "name the order's column, or its number, with `group_by`"
    return Unreadable(f"has one item in each row. To make a basket of each order, say items=true and {named}")


def has_item_header(layout: Layout) -> bool:
    """A first basket such as `whole milk,bread` looks like a header too."""
    names = map(squeezed, layout.header or [])
    return any(kind.fullmatch(name) for name in names for kind in (_ORDER, _NUMBERED, _MANY, *_ONE))


def looks_like_baskets(head: str) -> bool:
    """Lines such as `101,102,103`, which as text are one token, or lists of recurring names."""
    lines = [line.strip() for line in head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if line.strip()]
    numbers = [
        line for line in lines if re.fullmatch(r'[\w",-]+', line, re.ASCII) and re.search(r"\d,\d", line)
    ]
    if 2 * len(numbers) > len(lines):
        return True
    rows = [line.split(",") for line in lines if ", " not in line and len(line) < 2000]
    cells = list(chain.from_iterable(rows))
    uneven = len(set(map(len, rows))) > 2 and len(rows) == len(lines)
    return uneven and len(cells) > 2 * max(len(set(cells)), len(rows)) and len(set(lines)) > len(lines) // 2


def basket_lines(text: IO[str], head: str, longest: int) -> Iterator[Batch]:
    """Each line is a basket."""
    split, line = splitter(head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]), 1

    def baskets() -> Iterator[list[str]]:
        nonlocal line
        while read := text.readline(longest + 1):
            if len(read) > longest:
                raise RecordTooLarge(line)
            line += 1
            if not _NO_BASKET.match(read):
                yield split(read)

    return basket_rows(baskets())


def basket_rows(rows: Iterable[list[str]]) -> Iterator[Batch]:
    rows = (row for row in rows if "".join(row).strip())
    first = list(islice(rows, _BATCH_ROWS))
    if first and first[0][:3] == ["", "0", "1"]:  # pandas numbers the columns, and may number the rows
        first, rows = [row[1:] for row in first], (row[1:] for row in rows)
    if first and first[0] == [str(column) for column in range(max(map(len, first)))]:
        del first[0]
    _check_are_baskets(first)
    return map(batch_of, chain([first], iter(lambda: list(islice(rows, _BATCH_ROWS)), [])))


def splitter(values: list[Any]) -> Splitter:
    """For texts that each hold a basket: their commonest separator, or else white space."""
    sample = [value for value in values if type(value) is str]
    uses = Counter(each for text in sample for each in _SEPARATORS if each in text.strip())
    if not uses:
        return str.split
    separator = uses.most_common(1)[0][0]
    # As in `order7,A1 B2`. Names such as `whole milk` do not have a digit in each word.
    spaced = [words for text in sample for cell in text.split(separator) if len(words := cell.split()) > 1]
    ids_apart = 10 * sum(all(re.search(r"\d", word) for word in words) for words in spaced) > 9 * len(spaced)
    if not ids_apart and _is_stray(separator, sample):
        return str.split

    def split(text: str) -> list[str]:
        if (text := text.strip()).startswith("[") and text.endswith("]"):  # a list, as pandas writes it
            return [cell.strip("'\" ") for cell in text[1:-1].split(",")]
        cells = text.split(separator)
        if '"' in text:
            cells = next(
                csv.reader([" ".join(text.splitlines())], delimiter=separator, skipinitialspace=True)
            )
        return " ".join(cells).split() if ids_apart else cells

    return split


def basket_texts(values: list[Any], split: Splitter | None) -> list[str]:
    """Each value's items as tokens. Without `split`, a value that is one string is one item."""
    items = (split(v) if split and type(v) is str else strings_in(v) for v in values)
    return as_ids([" ".join(filter(None, map("_".join, map(str.split, basket)))) for basket in items])


def _is_stray(separator: str, sample: list[str]) -> bool:
    """Whether spaces part the items after all. Alone, `whole milk` may be one item or two."""
    separated = [text for text in sample if separator in text.strip()]
    spaced = [
        words
        for text in sample
        if separator not in text.strip() and len(words := tuple(text.split())) > 1 and text[0] not in '["'
    ]
    if len(spaced) < _RARE * len(separated):
        return False
    names = {tuple(cell.split()) for text in separated for cell in text.split(separator)} & set(spaced)
    # A few items make many baskets, and stand anywhere in them. The words of names do neither.
    firsts, others = {words[0] for words in spaced}, {word for words in spaced for word in words[1:]}
    mixes = len(set(spaced)) > len(firsts | others) and 2 * len(firsts & others) > len(firsts)
    if mixes and not names:
        return True
    if len(names) > (1 if mixes else 0):
        return False
    raise Unreadable(
        f"has {separator!r} in a few baskets and only spaces in most, so it is not clear which separates the "
        f"items. Put {separator!r} after every item, or write each basket as a list"
    )


def _check_are_baskets(rows: list[list[str]]) -> None:
    filled = ([cell.strip() for cell in row if cell.strip()] for row in rows[1:])  # the first may be a header
    rows = list(filter(None, filled))
    firsts, others = [row[0] for row in rows], {cell.lower() for row in rows for cell in row[1:]}
    if len(rows) > 2 and others and others <= {"0", "1", "true", "false"}:
        raise Unreadable("has a column for each item. Write each basket as a list of the items in it")
    # An order's number repeats from row to row, and is no item.
    repeats = 4 * sum(first == second for first, second in pairwise(firsts)) >= len(rows)
    are_items = 10 * sum(first.lower() in others for first in set(firsts)) >= len(set(firsts))
    if others and len(set(map(len, rows))) == 1 and repeats and not are_items:
        raise order_lines(None)
