"""What a job takes over from its `base`, and what it leaves for the next job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.word_counts import MOST_RARE, EarlierCounts
from nearword.embeddings import Embeddings, TrainedTables
from nearword.model.parts import RareHashes, Waiting, WordHistory
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.options import Options
from nearword.text.letters import has_digit
from nearword.text.tokenizer import Tokenizer
from nearword.training.warm_start import Start

_PERMANENT = -1  # in place of a word's absences
_FEWEST_ABSENCES = 7  # runs; a word may also be absent for as many as its count
_IMPORTED_LENGTH = 3.0  # about what training gives, so that the learning rate fits any file's scale


def options_after(options: Options, base: Mapping[str, Any]) -> Options:
    """With what the base decides filled in. `base` is its description, so no file need be fetched."""
    before = {"algorithm": "fasttext" if base["ngrams"] else "skipgram"} | (base.get("options") or {})
    fixed = {"dim": base["dim"], **(base["ngrams"] or {})}
    if "imported" in base:
        # Only the words that the corpus holds would have output rows of use.
        before |= {"vectors": "input", "whiten": False}
    else:
        fixed |= {"items": False, "phrases": False, "tokenizer": "words", "lowercase": False}
        fixed |= {
            name: before[name] for name in ("items", "phrases", "tokenizer", "lowercase") if name in before
        }
        options = replace(options, tokenizer=options.tokenizer or fixed["tokenizer"])
    return options.continuing(before, fixed)


@dataclass(frozen=True)
class Base:
    embeddings: Embeddings
    tokenizer: Tokenizer
    history: WordHistory
    waiting: dict[str, int]
    tokens: int = 0  # of all the text so far
    min_count: int = 1

    @classmethod
    def of(cls, stored: StoredModel, tokenizer: Tokenizer) -> "Base":
        """`tokenizer` is the job's own, which only an import takes."""
        trained = stored.trained or _as_trained(stored)
        if stored.is_imported:
            return cls._of_import(stored, trained, tokenizer)
        history = _history(len(stored.words))
        kept = stored.parts.get(WordHistory)
        if kept:  # words from logs or a teacher are added after it is written
            rest = _history(len(stored.words) - len(kept.absences))
            history = WordHistory(
                np.append(kept.absences, rest.absences), np.append(kept.full_counts, rest.full_counts)
            )
        if not (kept and stored.is_continued):
            history.full_counts[:] = stored.counts
        waiting = stored.parts.get(Waiting)
        return cls(
            Embeddings(
                stored.words, stored.counts, trained.inputs, stored.whole_ngrams or stored.ngrams, trained
            ),
            stored.tokenizer,
            history,
            dict(zip(waiting.words, waiting.counts.tolist(), strict=True)) if waiting else {},
            stored.origin.get("tokens_learnt", int(stored.counts.sum())),
            stored.origin.get("options", {}).get("min_count", 1),
        )

    @classmethod
    def _of_import(cls, stored: StoredModel, trained: TrainedTables, tokenizer: Tokenizer) -> "Base":
        """No document holds its words yet. `Paris` becomes `paris`, unless the file has that too."""
        rows: dict[str, int] = {}
        for at, word in enumerate(stored.words):
            if stored.lengths[at] and (normal := tokenizer.normalized(word).strip()):
                rows[normal] = at if normal == word else rows.get(normal, at)
        kept = np.fromiter(rows.values(), np.intp, len(rows))
        trained = TrainedTables(trained.inputs[kept], trained.outputs[kept], trained.restore)
        embeddings = Embeddings(
            list(rows), np.zeros(len(rows), np.int64), trained.inputs, stored.ngrams, trained
        )
        return cls(embeddings, tokenizer, _history(len(rows)), {})

    def earlier_counts(self) -> EarlierCounts:
        return EarlierCounts(self.embeddings.words, self.waiting, self.tokens, self.min_count)

    def start(self) -> Start:
        patience = np.maximum(self.embeddings.counts, _FEWEST_ABSENCES)
        is_stale = self.history.absences + 1 >= patience
        return Start(self.embeddings, is_stale, self.waiting)

    def history_after(self, corpus: EncodedCorpus, words: Vocabulary) -> WordHistory:
        """Of the new model's `words`."""
        old, before = words.find_all(self.embeddings.words), self.history.absences
        # The last of each is for words that the new model lacks.
        absences, full_counts = np.zeros(len(words) + 1, np.int32), np.zeros(len(words) + 1, np.int64)
        absences[old], full_counts[old] = before + (before != _PERMANENT), self.history.full_counts
        seen = words.find_all(corpus.words)
        absences[seen] = np.minimum(absences[seen], 0) if self.tokens else _PERMANENT
        return WordHistory(absences[:-1], full_counts[:-1])


def waiting_after(corpus: EncodedCorpus, words: Vocabulary, base: Base | None) -> dict[str, int]:
    """The words that documents hold and the model lacks, with their counts so far; the latest first."""
    waiting = corpus.rare | _lacking(corpus.words, corpus.counts, words)
    if base:
        earlier = _lacking(base.embeddings.words, base.embeddings.counts, words)
        earlier |= _lacking(list(base.waiting), np.array(list(base.waiting.values())), words)
        for word, count in earlier.items():
            waiting[word] = waiting.get(word, 0) + count
    return dict(islice(waiting.items(), MOST_RARE)) if len(waiting) > MOST_RARE else waiting


def valid_rare_words(waiting: Iterable[str], base: StoredModel | None) -> list[str]:
    """Those that queries are not corrected away from. One day's text cannot vouch for a new spelling."""
    if not base or base.is_imported:
        return list(waiting)
    rare = base.parts[RareHashes]
    return [word for word in waiting if has_digit(word) or rare.holds(word) or word in base.words]


def _lacking(words: Sequence[str], counts: Any, known: Vocabulary) -> dict[str, int]:
    return {words[at]: int(counts[at]) for at in np.flatnonzero(known.find_all(words) < 0).tolist()}


def _history(size: int) -> WordHistory:
    return WordHistory(np.full(size, _PERMANENT, np.int32), np.zeros(size, np.int64))


def _as_trained(stored: StoredModel) -> TrainedTables:
    """For a file of final vectors alone."""
    scale = np.float32(_IMPORTED_LENGTH / (np.median(stored.lengths) or 1))
    inputs = stored.floats * (stored.lengths * scale)[:, None]
    return TrainedTables(
        inputs, np.zeros(inputs.shape, np.float32), scale * np.eye(inputs.shape[1], dtype=np.float32)
    )
