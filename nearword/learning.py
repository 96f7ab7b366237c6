"""Text in, embeddings out. The service's jobs and the Python API both come through here."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nearword.continuing import Base, options_after, valid_rare_words, waiting_after
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.prepare import prepare_corpus, tokenizer_for
from nearword.corpus.encoding.sample import SAMPLE_TOKENS, renumbered, sample_of, sampled
from nearword.corpus.reading.readers import Reader
from nearword.errors import InvalidInput
from nearword.model.parts import Parts, Sample, Waiting
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.options import Options
from nearword.parallel import together
from nearword.search.building.log_statistics import LogStatistics
from nearword.search.building.unindexed import UnindexedModel
from nearword.search_logs.learning import with_logs
from nearword.search_logs.reading import Logs
from nearword.teacher import Teacher
from nearword.training.checkpoints import CheckpointStore
from nearword.training.devices import choose_device
from nearword.training.trainer import resolve_options, train
from nearword.training.warm_start import base_bytes


def learn(
    reader: Reader,
    blocks: Iterable[bytes],
    options: Options,
    scratch: Path,
    base: StoredModel | None = None,
    checkpoints: CheckpointStore | None = None,
    logs: Logs | None = None,
) -> UnindexedModel:
    """Trains on blocks that come from `reader`, under its limits and reporting to its progress."""
    limits, origin = reader.limits, dict[str, Any]()

    def report(phase: str, done: float, **facts: Any) -> None:
        origin.update(facts)
        reader.progress(phase, done, **facts)

    options = continuing_options(options, base)
    options.check_limits(limits)
    device = choose_device(options)  # so that a missing GPU, or teacher, is found before the corpus is read
    teacher = Teacher(options.teacher, device) if options.teacher else None
    if logs and options.items:
        raise InvalidInput("invalid_option", "`queries` and `clicks` do not go with `items`.")
    if base:  # before an import's tables are copied
        limits.check_memory(
            base_bytes(base.units, base.whole_ngrams or base.ngrams),
            f"Going on from a base of {len(base.words):,} words",
        )
    start = Base.of(base, tokenizer_for(options)) if base else None
    earlier = (start.tokenizer, start.earlier_counts()) if start else ()
    corpus, tokenizer = prepare_corpus(blocks, options, scratch, limits, report, *earlier)
    _check_documents(corpus, options)
    resolved = resolve_options(replace(options, min_count=corpus.min_count), corpus)
    summary = corpus.summary() | {"fields": reader.fields, "skipped": {**reader.skipped, **corpus.skipped}}
    summary |= logs.report if logs else {}
    report("training", 0, options=resolved.as_dict(), corpus=summary)
    embeddings = train(corpus, resolved, limits, report, start.start() if start else None, checkpoints)
    report("training", 1, corpus=summary | {"vocabulary": int(np.count_nonzero(embeddings.counts))})
    origin["tokens_inherited"] = start.tokens if start else 0
    origin["tokens_learnt"] = origin["tokens_inherited"] + corpus.tokens

    words = Vocabulary.of(embeddings.words)
    new_text, waiting = together(
        lambda: renumbered(sample_of(corpus.path), words.find_all(corpus.words)),
        lambda: waiting_after(corpus, words, start),
    )
    sample = new_text
    if base and Sample in base.parts:
        old_text = renumbered(base.parts[Sample].tokens, words.find_all(base.words))
        sample = sampled(np.concatenate([new_text, old_text]), SAMPLE_TOKENS)
    parts = Parts(Waiting(Vocabulary.of(list(waiting)), np.fromiter(waiting.values(), np.int64)))
    model = UnindexedModel(
        embeddings,
        tokenizer,
        origin,
        parts=parts.plus(start.history_after(corpus, words)) if start else parts,
        from_logs=LogStatistics.of(base) if base else LogStatistics(),
        new_text=new_text,
    )
    model = model.with_corpus(sample, valid_rare_words(waiting, base))
    if logs or model.from_logs.synonyms:
        model = with_logs(model, logs or Logs(), report)
    return teacher.teach(model, report) if teacher else model


def continuing_options(options: Options, base: StoredModel | None) -> Options:
    """The options, with what `items` or a base model decides filled in."""
    options = options_after(options, base.describe()) if base else options
    return replace(options, tokenizer="whitespace") if options.items else options


def _check_documents(corpus: EncodedCorpus, options: Options) -> None:
    """Many orders are of one item, but text in which hardly a word has a neighbour was misread."""
    fewest = corpus.documents * (1 if options.items else 1.05)
    if corpus.tokens <= fewest and options.boundaries != "concatenate":
        raise InvalidInput(
            "no_usable_text",
            "No word has a neighbour, or hardly any: documents hold one token. If each row is an item of an "
            "order, say items=true and name the order's field with `group_by`. If they are the words of one "
            "text, say boundaries=concatenate.",
        )
