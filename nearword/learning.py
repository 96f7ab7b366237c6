"""Text in, embeddings out. The service's jobs and the Python API both come through here."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.prepare import prepare_corpus
from nearword.corpus.reading.readers import Reader
from nearword.embeddings import Embeddings
from nearword.errors import InvalidInput
from nearword.model.stored import StoredModel
from nearword.model.unindexed import UnindexedModel
from nearword.options import Options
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
) -> UnindexedModel:
    """Trains on blocks that come from `reader`, under its limits and reporting to its progress."""
    limits, origin = reader.limits, dict[str, Any]()

    def report(phase: str, done: float, **facts: Any) -> None:
        origin.update(facts)
        reader.progress(phase, done, **facts)

    options = continuing_options(options, base)
    options.check_limits(limits)
    choose_device(options)  # so that a missing GPU is found before the corpus is read
    corpus, tokenizer = prepare_corpus(
        blocks, options, scratch, limits, report, base.tokenizer if base else None
    )
    _check_documents(corpus, options)
    resolved = resolve_options(options, corpus)
    summary = corpus.summary() | {"fields": reader.fields, "skipped": {**reader.skipped, **corpus.skipped}}
    report("training", 0, options=resolved.as_dict(), corpus=summary)
    start = Embeddings(base.words, base.counts, base.units, base.ngrams, base.trained) if base else None
    embeddings = train(corpus, resolved, limits, report, start, checkpoints)
    origin["tokens_learnt"] = corpus.tokens + (
        base.origin.get("tokens_learnt", int(base.counts.sum())) if base else 0
    )
    return UnindexedModel(embeddings, tokenizer, origin)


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
