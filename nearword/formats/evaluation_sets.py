"""Reads similarity, analogy and misspelling files, as they are published and as spreadsheets save them."""

import csv
import math
from collections import Counter
from typing import Any

from nearword.errors import InvalidInput
from nearword.model.evaluation import Kind

_HEADINGS = {
    "typo",
    "typos",
    "misspelling",
    "misspelt",
    "misspelled",
    "wrong",
    "error",
    "word1",
    "word 1",
    "a",
}
_SHAPES = {
    "similarity": "two words and a rating",
    "analogy": "four words",
    "typos": "a misspelling and the intended word",
}


def read_evaluation_set(data: bytes, name: str, kind: Kind | None = None) -> dict[str, Any]:
    """Returns `kind` and `rows`. Lines above the first row that fits are taken as a title or a header."""
    try:
        lines = data.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise _bad(name, f"byte {error.start} is not UTF-8. Save the file as UTF-8") from error
    numbered = [
        (number, line) for number, line in enumerate(lines, 1) if not line.lstrip().startswith(("#", ":"))
    ]
    try:
        tables = [[(number, _cells(line, separator)) for number, line in numbered] for separator in "\t;,| "]
    except csv.Error as error:
        raise _bad(name, str(error)) from error
    tallies = [
        Counter(shape for _, cells in table if (shape := _kind(cells)) and kind in (None, shape))
        for table in tables
    ]
    table, tally = max(zip(tables, tallies, strict=True), key=lambda tried: max(tried[1].values(), default=0))
    if not tally:
        raise _bad(name, f"no line holds {_SHAPES[kind] if kind else ', or '.join(_SHAPES.values())}")
    kind = tally.most_common(1)[0][0]
    rows: list[list[Any]] = []
    for number, cells in table:
        if _kind(cells) == kind:
            if rows or kind == "similarity" or cells[0].lower() not in _HEADINGS:
                rows.append([*cells[:2], _number(cells[2])] if kind == "similarity" else cells)
        elif cells and rows:
            raise _bad(name, f"line {number} does not hold {_SHAPES[kind]}, as the lines before it do")
    if not rows:
        raise _bad(name, "it has a header and no rows")
    return {"kind": kind, "rows": rows}


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _kind(cells: list[str]) -> Kind | None:
    if len(cells) == 3 and _number(cells[2]) is not None:
        return "similarity"
    if len(cells) in (2, 4) and _number(cells[-1]) is None:
        return "typos" if len(cells) == 2 else "analogy"
    return None


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _bad(name: str, cause: str) -> InvalidInput:
    return InvalidInput("bad_evaluation_set", f"{name} cannot be used: {cause}.")
