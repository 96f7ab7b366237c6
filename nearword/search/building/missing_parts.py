"""Makes the tables that need no corpus, so that earlier formats and imports answer every call."""

import numpy as np

from nearword.model.parts import Codes, Lexicon, NeighbourTable, RareHashes, Usage
from nearword.model.stored import StoredModel
from nearword.search.building.lexicon import codes_of, lexicon_of, rare_hashes
from nearword.search.building.neighbour_table import neighbour_table
from nearword.search.building.usage import forms_of, usage_of
from nearword.text.forms import Forms


def with_missing_parts(stored: StoredModel) -> StoredModel:
    for kind, build in (
        (Usage, _usage),
        (Forms, _forms),
        (Lexicon, lexicon_of),
        (Codes, codes_of),
        (RareHashes, rare_hashes),
        (NeighbourTable, neighbour_table),
    ):
        if kind not in stored.parts:
            stored = stored.plus(build(stored))
    return stored


def _usage(stored: StoredModel) -> Usage:
    return usage_of(stored.trained.outputs if stored.trained else None, stored.counts)


def _forms(stored: StoredModel) -> Forms:
    if stored.is_of_items:
        none = np.zeros(0, np.int32)
        return Forms(
            np.arange(len(stored.words), dtype=np.int32), none.reshape(0, 2), none.astype(np.float32), none
        )
    return forms_of(stored.words, stored.counts, stored.floats, stored.parts[Usage], stored.languages)
