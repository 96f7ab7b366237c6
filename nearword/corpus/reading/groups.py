"""Joins the documents that share a key, wherever in the corpus they stand."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from nearword.corpus.reading.fields import Documents
from nearword.errors import TooLarge

_BATCH_BYTES = 1 << 18
_JOINED = "SELECT key, group_concat(text, ' ') FROM (SELECT * FROM parts ORDER BY key, rowid) GROUP BY key"


def grouped(batches: Iterable[Documents], longest: int) -> Iterator[Documents]:
    """SQLite sorts them in a temporary file, so memory does not grow with the corpus."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE parts (key TEXT, text TEXT)")
        for texts, keys in batches:
            database.executemany(
                "INSERT INTO parts VALUES (?, ?)", zip(_safe(keys), _safe(texts), strict=True)
            )
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(longest, 2**31 - 1))
        batch, size = Documents([], []), 0
        try:
            for key, text in database.execute(_JOINED):
                batch.keys.append(key)
                batch.texts.append(text)
                if (size := size + len(text)) > _BATCH_BYTES:
                    yield batch
                    batch, size = Documents([], []), 0
        except sqlite3.DataError as error:
            cause = f"One value of `group_by` makes a document longer than the limit of {longest:,}."
            raise TooLarge("record_too_large", cause) from error
        if batch.texts:
            yield batch


def _safe(texts: list[str]) -> list[str]:
    """JSON can carry half a surrogate pair, which UTF-8 cannot."""
    return texts if "".join(texts).isascii() else [text.encode(errors="replace").decode() for text in texts]
