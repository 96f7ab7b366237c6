"""Reads a query log and clicks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from nearword.corpus.reading.columns import (
    CLICK_COUNT,
    COUNT,
    DOCUMENT_ID,
    QUERY,
    Columns,
    read_columns,
    read_count,
)
from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.errors import InvalidInput
from nearword.search.building.log_statistics import MOST_QUERIES
from nearword.text.secrets import replace_secrets

K = TypeVar("K", bound=Hashable)
_MOST_CLICKS = 500_000  # different pairs of a query and a document
_start = itemgetter(slice(400))  # of a document, which says what it is
_TEXT = ("text", "title", "product title", "product name", "name", "document")
_LEAST_TOTAL, _FEWEST_SUMMED = 50, 3  # below these, a count may equal the sum of those before it by chance


@dataclass(frozen=True)
class Logs:
    """The commonest rows of each. They are read before training, so that a bad file fails the job at once."""

    queries: Counter[str] = field(default_factory=Counter)
    clicks: Counter[tuple[str, str]] = field(default_factory=Counter)  # by query and start of the document
    report: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        queries: Sequence[CorpusFile],
        clicks: Sequence[CorpusFile],
        reader: Reader,
        corpus: Sequence[CorpusFile],
    ) -> "Logs | None":
        """`corpus` is read as by `reader`, for the documents that clicks name by id."""
        if not (queries or clicks):
            return None
        progress = reader.progress
        reader = Reader(reader.options, reader.limits, lambda phase, done, **facts: progress("reading", 0))
        read = partial(
            read_columns, limits=reader.limits, encoding=reader.options.encoding, progress=reader.progress
        )
        report = dict[str, Any]()
        asked, clicked = Counter[str](), Counter[tuple[str, str]]()
        if queries:
            batches = read(queries, {"query": QUERY, "count": COUNT}, ["query"])
            asked, rows = _counted(batches, lambda batch: batch["query"], MOST_QUERIES, "queries")
            del asked[""]
            if not any(letter.isalpha() for query in asked for letter in query):
                raise InvalidInput("bad_queries", "The query log holds no words. Check its `query` column.")
            report["queries"] = {"rows": rows, "kept": len(asked)}
        if clicks:
            columns = {"query": QUERY, "id": DOCUMENT_ID, "count": CLICK_COUNT, "text": _TEXT}
            batches = read(clicks, columns, ["query", "id|text"])
            keyed, rows = _counted(
                batches,
                lambda batch: zip(batch["query"], batch["id"], map(_start, batch["text"]), strict=True),
                _MOST_CLICKS,
                "clicks",
            )
            wanted = {id.strip() for _, id, text in keyed if not text}
            documents = reader.documents(corpus) if wanted else ()
            texts = {id: _start(text) for id, text in documents if id in wanted}
            for (query, id, text), count in keyed.items():
                if (text := text or texts.get(id.strip(), "")) and query.strip():
                    clicked[query, text] += count
            unknown = sorted(wanted - texts.keys())
            if not clicked:
                raise InvalidInput(
                    "bad_clicks",
                    "No click has a query and names a document of the corpus. Name the records' id with "
                    "`id_field`, or give the clicks a `text` column.",
                )
            examples = [replace_secrets(id[:100], "[secret]")[0] for id in unknown[:5]]
            report["clicks"] = {
                "rows": rows,
                "kept": len(clicked),
                "unknown_ids": len(unknown),
                "unknown_id_examples": examples,
            }
        return cls(asked, clicked, report)


def _counted(
    batches: Iterable[Columns], keys: Callable[[Columns], Iterable[K]], most: int, part: str
) -> tuple[Counter[K], int]:
    """The commonest keys, and the number of rows. Whenever there are too many keys, the rarer half goes."""
    counts, rows, total = Counter[K](), 0, 0
    for batch in batches:
        if any(batch["count"]):
            for number, (key, cell) in enumerate(zip(keys(batch), batch["count"], strict=True), rows + 1):
                count = _number(cell, number, part)
                # A spreadsheet's `Total` row, in whatever language, would be the commonest query.
                is_last = number == rows + len(batch["count"])
                if not (is_last and count == total > _LEAST_TOTAL and number > _FEWEST_SUMMED):
                    counts[key] += count
                    total += count
        else:
            counts.update(keys(batch))
        rows += len(batch["count"])
        if len(counts) > 2 * most:
            counts = Counter(dict(counts.most_common(most)))
    return Counter(dict((+counts).most_common(most))), rows


def _number(cell: str, row: int, part: str) -> int:
    if (count := read_count(cell)) is not None:
        return count
    raise InvalidInput(
        f"bad_{part}", f"Row {row:,} of the {part} has the count {cell[:12]!r}, which is no whole number."
    )
