"""Reads judged queries, or clicks, with the documents that they are about."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from nearword.corpus.reading.columns import (
    CLICK_COUNT,
    DOCUMENT_ID,
    GRADE,
    QUERY,
    QUERY_ID,
    YES_OR_NO,
    read_columns,
    read_count,
)
from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.errors import InvalidInput, TooLarge
from nearword.text.secrets import without_secrets

_MOST_ROWS = 2_000_000
_JUDGMENTS = {"query": QUERY, "query_id": QUERY_ID, "id": DOCUMENT_ID, "grade": GRADE, "count": CLICK_COUNT}
_HEADERLESS = (["query", "id"], ["query", "id", "grade"], ["query_id", "", "id", "grade"])
_GRADE_NAMES = {"exact": 2, "substitute": 1, "partial": 1, "complement": 0, "irrelevant": 0, "relevant": 1}
_GRADE_NAMES |= {"not relevant": 0, **YES_OR_NO}
_TOPIC = re.compile(r"<num>\D*(\d+).*?<title>(?:\s*Topic:)?([^<]*)", re.DOTALL | re.IGNORECASE)


def read_search_set(
    judgments: Sequence[CorpusFile],
    documents: Sequence[CorpusFile],
    queries: Sequence[CorpusFile],
    reader: Reader,
) -> dict[str, Any]:
    """Returns `kind`, `rows` of a query, an id and a grade, and the `documents` by id."""
    if not (judgments and documents):
        raise _bad("Send both the `judgments` and the `documents` that they are about")
    rows = _rows(judgments, _query_texts(queries, reader), reader)
    texts, size, most = dict[str, str](), 0, reader.limits.record_bytes
    for id, text in reader.documents(documents):
        if id is None:
            raise _bad(f"Document {len(texts) + 1:,} has no id. Send records, and name their `id_field`")
        if (size := size + len(text)) > most:
            raise TooLarge(
                "upload_too_large", f"The documents may hold up to {most:,} characters. Send a part."
            )
        texts[id] = f"{texts[id]} {text}" if id in texts else text
    if not any(id in texts and grade > 0 for _, id, grade in rows):
        seen = (
            f"They begin with {without_secrets(rows[0][1][:40])!r}, "
            f"and the documents with {without_secrets(next(iter(texts), '')[:40])!r}. "
            if rows
            else ""
        )
        raise _bad(f"No judgment above 0 names the id of a document. {seen}Check `id_field`")
    return {"kind": "search", "rows": rows, "documents": texts}


def _rows(files: Sequence[CorpusFile], texts: dict[str, str], reader: Reader) -> list[list[Any]]:
    grades, clicks, number = dict[tuple[str, str], float](), Counter[tuple[str, str]](), 0
    required, encoding = ["query|query_id", "id"], reader.options.encoding
    for batch in read_columns(
        files, _JUDGMENTS, required, reader.limits, headerless=_HEADERLESS, encoding=encoding
    ):
        has_grades = any(batch["grade"])
        for query, query_id, id, grade, count in zip(*batch.values(), strict=True):
            number += 1
            if not (text := texts.get(query_id.strip() or query.strip(), query).strip()):
                if query_id:
                    raise _bad(f"Judgment {number:,} names its query by an id that no file of `queries` has")
                continue
            if not id.strip():  # such as a row of totals
                continue
            if has_grades:
                grades[text, id.strip()] = _number(grade, number)
            else:
                clicks[text, id.strip()] += read_count(count) or int(_number(count, number))
        if len(grades) + len(clicks) > _MOST_ROWS:
            raise TooLarge("upload_too_large", f"A set may hold up to {_MOST_ROWS:,} judgments. Send a part.")
    # One click is grade 1, and each doubling adds one.
    grades |= {pair: count.bit_length() for pair, count in clicks.items()}
    return [[query, id, grade] for (query, id), grade in grades.items()]


def _query_texts(files: Sequence[CorpusFile], reader: Reader) -> dict[str, str]:
    texts: dict[str, str] = {}
    for file in files:
        if topics := _topics(file, reader):
            texts |= {str(int(number)): " ".join(title.split()) for number, title in _TOPIC.findall(topics)}
            continue
        columns = {"id": (*QUERY_ID, "id"), "text": (*QUERY, "text", "title")}
        for batch in read_columns(
            [file], columns, ["id", "text"], reader.limits, encoding=reader.options.encoding
        ):
            texts |= dict(zip(map(str.strip, batch["id"]), batch["text"], strict=True))
    return texts


def _topics(file: CorpusFile, reader: Reader) -> str:
    """The text of a file of TREC's topics, or "" for any other."""
    with file.path.open("rb") as opened:
        if not re.match(rb"(?i)(\xef\xbb\xbf)?\s*<top>", head := opened.read(1024)):
            return ""
        data = head + opened.read(reader.limits.record_bytes)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(reader.options.encoding or "utf-8", "replace")


def _number(cell: str, row: int) -> float:
    try:
        if math.isfinite(value := float(_GRADE_NAMES.get(cell.strip().lower(), cell.replace(",", ".")))):
            return value
    except ValueError:
        pass
    raise _bad(f"Judgment {row:,} has {cell[:12]!r} where a number should be")


def _bad(cause: str) -> InvalidInput:
    return InvalidInput("bad_evaluation_set", f"{cause}.")
