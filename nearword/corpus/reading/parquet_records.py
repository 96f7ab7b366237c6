"""Streams the rows of a Parquet file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from nearword.corpus.reading.records import Batch, Unreadable

_BATCH_BYTES, _MOST_ROWS = 1 << 22, 2048


def parquet_batches(file: IO[bytes]) -> Iterator[Batch]:
    import pyarrow.parquet as pq  # slow to load

    rows = 0
    with _explained(rows):
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        names = [column.name for column in table.schema_arrow if not _is_useless(str(column.type))]
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        row_bytes = max((group.total_byte_size // max(1, group.num_rows) for group in groups), default=0)
        size = min(_MOST_ROWS, 1 + _BATCH_BYTES // max(1, row_bytes))
        batches = table.iter_batches(size, columns=names, use_threads=False)
    while True:
        with _explained(rows):
            if (batch := next(batches, None)) is None:
                return
            yield Batch(len(batch), batch.schema.names, partial(_values, batch, rows))
        rows += len(batch)


def _is_useless(kind: str) -> bool:
    """As a vector is: a nested column with neither text nor ids."""
    return "<" in kind and not re.search(r": (\w*(string|binary)|u?int\d|dictionary)|^(map|dictionary)", kind)


def _values(batch: Any, rows_before: int, name: str) -> list[Any]:
    import pyarrow as pa

    with _explained(rows_before):
        column = batch.column(batch.schema.names.index(name))
        if pa.types.is_timestamp(column.type):  # without its zone, which this machine may not know
            column = column.cast(pa.timestamp(column.type.unit))
        if pa.types.is_temporal(column.type):
            column = column.cast(pa.string())
        # The option makes every type slower to convert.
        return column.to_pylist(maps_as_pydicts="lossy" if "map<" in str(column.type) else None)


@contextmanager
def _explained(rows: int) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Unreadable(
            f"is a Parquet file that is cut short or damaged after row {rows:,}: {error}"
        ) from error
