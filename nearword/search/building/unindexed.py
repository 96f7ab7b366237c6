"""A model as training or an import leaves it, and the steps from there to one that can be stored."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from nearword.arrays import Floats, Ids
from nearword.embeddings import Embeddings, TrainedTables
from nearword.linalg import as_bytes, unit_rows
from nearword.model.index.codes import CLUSTERED_ABOVE
from nearword.model.index.tuning import build_index
from nearword.model.parts import Adjacent, Nearby, Parts, RareWords, Sample, TextTable, Usage
from nearword.model.stored import StoredModel
from nearword.parallel import together
from nearword.search.building.lexicon import rare_words
from nearword.search.building.log_statistics import LogStatistics
from nearword.search.building.missing_parts import with_missing_parts
from nearword.search.building.pair_counts import adjacent_table, count_adjacent, nearby_table
from nearword.search.building.shrinking import shrunk
from nearword.search.building.teacher_fit import Taught, taught_rows, teacher_block
from nearword.search.building.text_table import Passages, corpus_rows, passages_of, term_weights, text_table
from nearword.search.building.usage import blended, forms_of, slots_of, usage_of, with_block
from nearword.text.forms import Forms
from nearword.text.languages import Languages
from nearword.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class UnindexedModel:
    embeddings: Embeddings
    tokenizer: Tokenizer
    origin: dict[str, Any]
    languages: Languages | None = None
    parts: Parts = field(default_factory=Parts)
    from_logs: LogStatistics = field(default_factory=LogStatistics)
    taught: Taught | None = None
    new_text: Ids | None = None  # a sample, as in `Sample` but without the base's, for the gate

    def with_corpus(self, sample: Ids, rare: list[str]) -> "UnindexedModel":
        """With what a sample of its text says of its words, and its forms blended if the options say so."""
        embeddings, options, parts = self.embeddings, self.origin["options"], self.parts.plus(Sample(sample))
        if options["items"]:
            return replace(self, languages=Languages(), parts=parts)
        words, counts, vectors = embeddings.words, embeddings.counts, embeddings.vectors
        held = words[: int(np.count_nonzero(counts))]
        languages = Languages.detect(held)

        def from_vectors() -> tuple[Usage, Forms, Nearby]:
            usage = usage_of(embeddings.trained.outputs if embeddings.trained else None, counts)
            forms = forms_of(held, counts[: len(held)], vectors[: len(held)], usage, languages)
            forms = _extended(forms, len(words))
            return usage, forms, nearby_table(sample, forms.families)

        def from_text() -> tuple[Floats, Adjacent, RareWords]:
            adjacent = count_adjacent(sample, len(words))
            slots = slots_of(adjacent, sample, words, languages)
            return slots, adjacent_table(adjacent), rare_words(held, rare)

        (usage, forms, nearby), (slots, next_words, valid) = together(from_vectors, from_text)
        if options["blend_forms"]:
            embeddings = replace(embeddings, vectors=blended(vectors, forms))
        parts = parts.plus(with_block(usage, 1, slots), forms, next_words, nearby, valid)
        return replace(self, embeddings=embeddings, languages=languages, parts=parts)

    def with_known_words(self, words: list[str], anchors: Any) -> "UnindexedModel":
        """With words that no document holds. `anchors` is a sparse matrix of the words that each is like."""
        old, (vectors, widths), forms = self.embeddings, self.parts[Usage], self.parts[Forms]
        anchors = sparse.diags_array(1 / anchors.sum(axis=1)).astype(np.float32) @ anchors

        def extended(table: Floats) -> Floats:
            return np.vstack([table, anchors @ table], dtype=np.float32)

        trained = old.trained and TrainedTables(
            extended(old.trained.inputs), extended(old.trained.outputs), old.trained.restore
        )
        counts = np.pad(old.counts, (0, len(words)))
        blocks = [
            as_bytes(unit_rows(anchors @ block)) for block in np.split(vectors, widths.cumsum()[:-1], axis=1)
        ]
        return replace(
            self,
            embeddings=Embeddings([*old.words, *words], counts, extended(old.vectors), old.ngrams, trained),
            parts=self.parts.plus(
                Usage(np.vstack([vectors, np.hstack(blocks)]), widths), _extended(forms, len(counts))
            ),
        )

    def draft(self) -> StoredModel:
        """Without an index, or the tables for texts."""
        return StoredModel.build(self.embeddings, self.tokenizer, self.origin, self.languages, self.parts)

    def indexed(self) -> StoredModel:
        draft = self.draft()
        if self.taught:
            draft = draft.plus(teacher_block(draft, self.taught))
        tables, indexing = partial(self._with_tables, draft), partial(build_index, draft.floats[: draft.held])
        # A large index takes far longer than the rest, and uses every core by itself.
        stored, index = (tables(), indexing()) if draft.held > CLUSTERED_ABOVE else together(tables, indexing)
        return shrunk(replace(stored, index=index))

    def _with_tables(self, draft: StoredModel) -> StoredModel:
        if Sample not in draft.parts or draft.is_of_items:
            return with_missing_parts(draft)
        stored, texts = together(partial(with_missing_parts, draft), partial(self._texts, draft))
        passages, table = texts
        stored = stored.plus(*self.from_logs.parts(stored))
        return stored.plus(table, term_weights(stored, passages))

    def _texts(self, stored: StoredModel) -> tuple[Passages, TextTable]:
        passages = passages_of(stored, stored.parts[Sample].tokens)
        rows = corpus_rows(stored, passages, self.origin["options"]["text_dim"])
        if self.taught:
            rows = taught_rows(stored, passages, rows, self.taught)
        return passages, text_table(stored, passages, rows)


def _extended(forms: Forms, words: int) -> Forms:
    """A word that no document holds is a family by itself."""
    others = np.arange(len(forms.families), words, dtype=np.int32)
    return forms._replace(families=np.append(forms.families, others))
