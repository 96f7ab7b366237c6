"""Reads similarity, analogy and misspelling files, as they are published and as spreadsheets save them."""

import io
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mode
from typing import Any, NamedTuple

from nearword.corpus.reading.archives import HEAD_BYTES
from nearword.corpus.reading.columns import DOCUMENT_ID, GRADE, QUERY, QUERY_ID
from nearword.corpus.reading.contents import encoding_of
from nearword.corpus.reading.records import Unreadable, squeezed
from nearword.corpus.reading.table_layout import find_layout
from nearword.corpus.reading.table_records import RowReader
from nearword.errors import InvalidInput
from nearword.evaluation.scores import Kind

_QUERY, _DOCUMENT, _GRADE = (set(map(squeezed, names)) for names in (QUERY + QUERY_ID, DOCUMENT_ID, GRADE))
_WORD = re.compile(r"(?:word|w|term)([1-4a-d])")
_TYPO = re.compile(r"typos?|misspell(ings?|ed)(word)?|misspelt|wrong|error|incorrect|query|source|original")
_INTENDED = re.compile(r"(correct(ed|ion)?|intended|right|expected|target)(word|query|spelling)?")
_RATING = re.compile(r"sim|similarity|relatedness|rating|score|gold|simlex999|(human)?(mean|average)(score)?")
_ROW_NUMBER = {"", "id", "index", "no", "pairid", "unnamed0"}
_COMMENT = re.compile(r"^[ \t]*[#:](?!\d|[,;|\t]).*", re.MULTILINE)
_SHAPES = {
    "similarity": "two words and a rating",
    "analogy": "four words",
    "typos": "a misspelling and the intended word",
    "corrections": "a query and its correction",
    "search": "judgments, which are sent as `judgments`",
}
_JUDGMENTS = "it grades the results of searches. Send it as `judgments`, with the `documents`"


class _Line(NamedTuple):
    number: int
    cells: list[str]


class _Columns(NamedTuple):
    kind: Kind
    places: list[int]  # of the words, and then of the rating


@dataclass
class _Table:
    header: list[str]  # squeezed, and empty if there is none
    lines: list[_Line]
    width: int

    def column(self, at: int) -> list[str]:
        return [cells[at] for _, cells in self.lines[:1000] if at < len(cells) and cells[at]]

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        return [at for at, name in enumerate(self.header) if pattern.fullmatch(name)]


def read_evaluation_set(data: bytes, name: str, kind: Kind | None = None) -> dict[str, Any]:
    """Returns `kind` and `rows`."""
    try:
        table = _table(_text(data))
        columns = _columns(table, "typos" if kind == "corrections" else kind)
        rows = [_row(line, columns, table) for line in table.lines]
        are_queries = columns.kind == "typos" and 2 * sum(" " in row[0] for row in rows) > len(rows)
        found = (
            "corrections"
            if columns.kind == "typos" and (kind == "corrections" or (are_queries and not kind))
            else columns.kind
        )
        if kind and kind != found:
            raise Unreadable(f"its lines hold {_SHAPES[found]}, and not {_SHAPES[kind]}")
        return {"kind": found, "rows": rows}
    except Unreadable as error:
        cause = re.sub("^has ", "it has ", str(error))
        raise InvalidInput("bad_evaluation_set", f"{name} cannot be used: {cause}.") from error


def _text(data: bytes) -> str:
    if data.startswith((b"PK\3\4", b"\x1f\x8b")):
        raise Unreadable("it is a workbook or is compressed. Send it as CSV")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read()
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start} is not UTF-8. Save the file as UTF-8") from error


def _table(text: str) -> _Table:
    plain = _COMMENT.sub("", text)
    delimiter = find_layout(plain[:HEAD_BYTES], (), several_columns=True).delimiter
    if not (lines := _lines(plain, delimiter)):
        raise Unreadable(f"no line holds {', or '.join(list(_SHAPES.values())[:3])}")
    width = mode([len(cells) for _, cells in reversed(lines) if len(cells) > 1] or [1])
    start = next((at for at in range(len(lines[:20])) if _is_header(at, lines)), None)
    if start is None:
        while len(lines) > 1 and _is_title(lines[0], lines[1], width, delimiter):
            del lines[0]
        return _Table([], lines, width)
    header, lines = lines[start], lines[start + 1 :]
    if squeezed(header.cells[0]) == "query":  # which may begin with #
        lines = [line for line in _lines(text, delimiter) if line.number > header.number and line.cells[1:]]
    if not header.cells[0]:  # pandas numbers empty rows too
        lines = [line for line in lines if line.cells[1:]]
    if not (lines := [line for line in lines if line.cells != header.cells]):
        raise Unreadable("it has a header and no rows")
    return _Table(list(map(squeezed, header.cells)), lines, max(width, len(header.cells)))


def _lines(text: str, delimiter: str) -> list[_Line]:
    reader = RowReader(io.StringIO(text), delimiter, len(text))
    lines = [
        _Line(at, list(map(str.strip, row))) for block in reader.blocks() for at, row in reader.rows(block)
    ]
    for _, cells in lines:
        while not cells[-1]:
            cells.pop()
    return lines


def _is_header(at: int, lines: list[_Line]) -> bool:
    """Only by its names: a first row that merely lacks a rating is broken."""
    cells, below = lines[at].cells, [cell for line in lines[at + 1 : at + 4] for cell in line.cells]
    if len(cells) < 2 or (at and len(lines[at - 1].cells) == len(cells)):
        return False
    names, known = list(map(squeezed, cells)), set(map(squeezed, cells))
    names_numbers = not any(map(_is_number, cells)) and any(map(_is_number, below))
    stems = [name[:-1] for name in names if name[:-1].isalpha() and name[-1] in "12"]  # as in `слово 1`
    return bool(
        sum(bool(_WORD.fullmatch(name)) for name in names) > 1
        or (names[:3] == ["a", "b", "c"] and len(names) > 3)
        or (any(map(_TYPO.fullmatch, names)) and any(map(_INTENDED.fullmatch, names)))
        or (len(names) == 2 and known & {"typo", "misspelling", "query"} and names[0][:3] != names[1][:3])
        or (known & _QUERY and known & _DOCUMENT)
        or (
            names_numbers
            and (not names[0] or known & (_QUERY | _GRADE) or any(map(_RATING.fullmatch, names)))
        )
        or (names_numbers and len(stems) == 2 and stems[0] == stems[1])
    )


def _is_title(line: _Line, following: _Line, width: int, delimiter: str) -> bool:
    """And not a broken row, which has too few cells or the wrong separator."""
    words, spaced = len(" ".join(line.cells).split()), delimiter == " "
    if following.number > line.number + 1:
        return len(line.cells) != width if spaced else len(line.cells) == 1
    return len(line.cells) == 1 and 1 < words != width


def _columns(table: _Table, kind: Kind | None) -> _Columns:
    names, typo, intended = set(table.header), table.headed(_TYPO), table.headed(_INTENDED)
    if typo and intended:
        return _Columns("typos", [typo[0], intended[0]])
    if names & _QUERY and names & (_DOCUMENT | _GRADE) and not table.headed(_WORD):
        raise Unreadable(_JUDGMENTS)
    places = [at for at in range(table.width) if table.column(at) and not _counts_rows(table, at)]
    if kind == "analogy" and len(places) == 4:  # whose words may be numbers
        return _Columns(kind, places)
    numbers = [at for at in places if _mostly(table.column(at), _is_number)]
    words = [at for at in places if at not in numbers]
    if named := sorted(table.headed(_WORD), key=table.header.__getitem__):
        if len(named) > 2:
            return _checked("analogy", (named + intended)[:4], table)
        words, numbers = named, [at for at in numbers if at not in named]
    elif kind != "similarity" and _are_judgments(table, words, numbers):
        raise Unreadable(_JUDGMENTS)
    if not numbers and len(places) == 2 and (typo or not table.header):
        return _checked("typos", sorted(words, key=lambda at: at not in typo), table)
    if not numbers:
        return _checked("analogy", _without_labels(table, words, 4), table)
    rating = table.headed(_RATING)[:1] or numbers
    if len(rating) > 1:
        raise Unreadable("it has several columns of numbers. In a header, call the right one `rating`")
    return _checked("similarity", _without_labels(table, words, 2) + rating, table)


def _checked(kind: Kind, places: list[int], table: _Table) -> _Columns:
    if len(places) != {"typos": 2, "similarity": 3, "analogy": 4}[kind]:
        shapes = ", or ".join(_SHAPES.values())
        raise Unreadable(f"it has {table.width} columns, and no line holds just {shapes}")
    return _Columns(kind, places)


def _counts_rows(table: _Table, at: int) -> bool:
    """As the first column does that pandas writes."""
    column = table.column(at)
    if at or not all(map(str.isdecimal, column)):
        return False
    if table.header:
        return table.header[0] in _ROW_NUMBER
    counts_up = column in ([str(first + row) for row in range(len(column))] for first in (0, 1))
    return counts_up and (table.width > 3 or len(column) > 10)


def _are_judgments(table: _Table, words: list[int], numbers: list[int]) -> bool:
    """Without a header: whole grades come last, after a document's id. TREC's have a constant second."""
    last = table.width - 1
    if table.header or table.width not in (3, 4) or last not in numbers:
        return False
    is_trec = table.width == 4 and (1 in numbers or set(table.column(1)) == {"Q0"})
    has_ids = _mostly(table.column(last - 1), lambda cell: re.search(r"\d", cell)) and table.width == 3
    return (is_trec or has_ids) and all(re.fullmatch(r"-?\d+", cell) for cell in table.column(last))


def _without_labels(table: _Table, words: list[int], count: int) -> list[int]:
    """Columns such as a part of speech or a relation are short, in capitals, or have few values."""

    def wordiness(at: int) -> tuple[bool, int]:
        column = table.column(at)
        return not _mostly(column, lambda cell: len(cell) == 1 or cell.isupper()), len(set(column))

    return sorted(sorted(words, key=wordiness, reverse=True)[:count])


def _mostly(cells: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)


def _row(line: _Line, columns: _Columns, table: _Table) -> list[Any]:
    row: list[Any] = [line.cells[at] if at < len(line.cells) else "" for at in columns.places]
    if columns.kind != "typos":
        row = [unicodedata.normalize("NFKC", cell) for cell in row]
    if columns.kind == "similarity":
        row[2] = _number(row[2])
    if "" in row or None in row or len(line.cells) > table.width:
        is_first = line is table.lines[0] and not table.header
        advice = ". If it is a title or a header, begin it with #" * is_first
        raise Unreadable(
            f"line {line.number} does not hold {_SHAPES[columns.kind]}, as the others do{advice}"
        )
    return row


def _is_number(cell: str) -> bool:
    return _number(cell) is not None


def _number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
