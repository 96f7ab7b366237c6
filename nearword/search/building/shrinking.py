"""Makes a large model smaller for the replicas that fetch and map it, once all its tables are built."""

from dataclasses import replace

from nearword.model.index.search import Index
from nearword.model.parts import RareWords
from nearword.model.stored import PACKED_FROM, StoredModel
from nearword.packing import PackedRows, first_rows
from nearword.search.words import SMALL_CORPUS


def shrunk(stored: StoredModel) -> StoredModel:
    if stored.is_imported:  # it must give its file's own numbers
        return stored
    if stored.total_count > SMALL_CORPUS:
        stored = replace(stored, parts=stored.parts.without(RareWords))
    return with_packed_vectors(stored) if stored.floats.nbytes > PACKED_FROM else stored


def with_packed_vectors(stored: StoredModel) -> StoredModel:
    units, index = PackedRows.at_16_bits(stored.floats), stored.index
    return replace(
        stored, units=units, index=Index(first_rows(units, stored.held), index.codes, index.tuning)
    )
