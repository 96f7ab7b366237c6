"""Reads similarity, analogy and misspelling files, as they are published and as spreadsheets save them."""

import csv
import math
import unicodedata
from collections import Counter
from itertools import dropwhile
from typing import Any

from nearword.errors import InvalidInput
from nearword.evaluation.scores import Kind

_TYPO_HEADINGS = {"typo", "typos", "misspelling", "misspelt", "misspelled", "wrong", "error"}
_WORD_HEADINGS = {"word1", "word 1", "a"}
_KINDS: dict[int, Kind] = {2: "typos", 3: "similarity", 4: "analogy"}  # by the number of columns
_SHAPES = {
    "similarity": "two words and a rating",
    "analogy": "four words",
    "typos": "a misspelling and the intended word",
}

Line = tuple[int, list[str]]  # its number and its cells


def read_evaluation_set(data: bytes, name: str, kind: Kind | None = None) -> dict[str, Any]:
    """Returns `kind` and `rows`."""
    try:
        lines = _table(unicodedata.normalize("NFKC", data.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise _bad(name, f"byte {error.start} is not UTF-8. Save the file as UTF-8") from error
    except csv.Error as error:
        raise _bad(name, str(error)) from error
    columns = _usual_width(lines)[0]
    found = _KINDS.get(columns)
    if found is None or kind not in (None, found):
        wanted = _SHAPES[kind] if kind else ", or ".join(_SHAPES.values())
        raise _bad(name, f"it has {columns} columns, and no line holds just {wanted}")
    lines = list(dropwhile(lambda line: len(line[1]) != columns, lines))  # a title
    first = [cell.lower() for cell in lines[0][1]]
    swapped = found == "typos" and first[1] in _TYPO_HEADINGS and first[0][:3] != first[1][:3]
    if (
        swapped
        or not _row(found, first)
        or (found != "similarity" and first[0] in _TYPO_HEADINGS | _WORD_HEADINGS)
    ):
        del lines[0]  # a header
    rows = []
    for number, cells in lines:
        if not (row := len(cells) == columns and _row(found, cells)):
            raise _bad(name, f"line {number} does not hold {_SHAPES[found]}, as its {columns} columns should")
        rows.append(row[::-1] if swapped else row)
    if not rows:
        raise _bad(name, "it has a header and no rows")
    return {"kind": found, "rows": rows}


def _table(text: str) -> list[Line]:
    """Split by the separator that gives the most lines of one width."""
    kept = [line for line in enumerate(text.splitlines(), 1) if not line[1].lstrip().startswith(("#", ":"))]
    tables = [
        [(number, cells) for number, line in kept if (cells := _cells(line, separator))]
        for separator in "\t;,|"
    ]
    best = max(tables, key=lambda lines: _usual_width(lines)[1])
    if 2 * _usual_width(best)[1] > len(best):
        return best
    return [(number, cells) for number, line in kept if (cells := _cells(line, " "))]


def _usual_width(lines: list[Line]) -> tuple[int, int]:
    """The commonest number of columns above one, and how many lines have it."""
    widths = Counter(len(cells) for _, cells in reversed(lines) if len(cells) > 1)
    return widths.most_common(1)[0] if widths else (len(lines[:1]), 0)


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _row(kind: Kind, cells: list[str]) -> list[Any] | None:
    rated = [at for at, cell in enumerate(cells) if _number(cell) is not None]
    if kind != "similarity":
        return None if len(rated) == 1 else cells  # a lone number is a rating or an id, not a word
    return [*cells[: rated[-1]], *cells[rated[-1] + 1 :], _number(cells[rated[-1]])] if rated else None


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _bad(name: str, cause: str) -> InvalidInput:
    return InvalidInput("bad_evaluation_set", f"{name} cannot be used: {cause}.")
