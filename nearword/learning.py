"""Text in, embeddings out. The service's jobs and the Python API both come through here."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.interner import BREAK
from nearword.corpus.encoding.prepare import prepare_corpus
from nearword.corpus.encoding.sample import SAMPLE_TOKENS, sample_of, sampled
from nearword.corpus.reading.readers import Reader
from nearword.embeddings import Embeddings, Ids
from nearword.errors import InvalidInput
from nearword.model.parts import Sample
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.options import Options
from nearword.search.building.shoppers import Shoppers
from nearword.search.building.unindexed import UnindexedModel
from nearword.search_logs.learning import with_logs
from nearword.search_logs.reading import Logs
from nearword.teacher import Teacher
from nearword.training.checkpoints import CheckpointStore
from nearword.training.devices import choose_device
from nearword.training.trainer import resolve_options, train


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
    corpus, tokenizer = prepare_corpus(
        blocks, options, scratch, limits, report, base.tokenizer if base else None
    )
    _check_documents(corpus, options)
    resolved = resolve_options(options, corpus)
    summary = corpus.summary() | {"fields": reader.fields, "skipped": {**reader.skipped, **corpus.skipped}}
    summary |= logs.report if logs else {}
    report("training", 0, options=resolved.as_dict(), corpus=summary)
    start = Embeddings(base.words, base.counts, base.units, base.ngrams, base.trained) if base else None
    embeddings = train(corpus, resolved, limits, report, start, checkpoints)
    origin["tokens_learnt"] = corpus.tokens + (
        base.origin.get("tokens_learnt", int(base.counts.sum())) if base else 0
    )
    model = UnindexedModel(embeddings, tokenizer, origin, shoppers=Shoppers.of(base) if base else Shoppers())
    model = model.with_corpus(_sample(corpus, embeddings, base), corpus.rare)
    if logs or model.shoppers.synonyms:
        model = with_logs(model, logs or Logs(), report)
    return teacher.teach(model, report) if teacher else model


def _sample(corpus: EncodedCorpus, embeddings: Embeddings, base: StoredModel | None) -> Ids:
    """Of the new text and of the base's, in the model's own ids."""
    vocabulary = Vocabulary.of(embeddings.words)

    def renumbered(tokens: Ids, words: Sequence[str]) -> Ids:
        ids = np.append(vocabulary.find_all(words), BREAK).astype(np.int32)[tokens]
        return ids[(ids >= 0) | (tokens == BREAK)]

    samples = [renumbered(sample_of(corpus.path), corpus.words)]
    if base and Sample in base.parts:
        samples.append(renumbered(base.parts[Sample].tokens, base.words))
    return sampled(np.concatenate(samples), SAMPLE_TOKENS) if base else samples[0]


def continuing_options(options: Options, base: StoredModel | None) -> Options:
    """The options, with what `items` or a base model decides filled in."""
    if base is None:
        return replace(options, tokenizer="whitespace") if options.items else options
    if base.trained is None:
        raise InvalidInput(
            "invalid_base",
            "The base model holds final vectors only, so its training cannot go on. Use a version that "
            "was trained here or imported from a fastText .bin file.",
        )
    before = base.origin.get("options", {})
    fixed = {
        "dim": base.units.shape[1],
        "tokenizer": base.tokenizer.kind,
        "lowercase": base.tokenizer.lowercase,
        "items": before.get("items", False),
        "phrases": before.get("phrases", False),
        **(asdict(base.ngrams.scheme) if base.ngrams else {}),
    }
    options = replace(options, tokenizer=options.tokenizer or base.tokenizer.kind)
    return options.continuing({"algorithm": "fasttext" if base.ngrams else "skipgram"} | before, fixed)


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
