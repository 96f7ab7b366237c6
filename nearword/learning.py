"""Text in, embeddings out. The service's jobs and the Python API both come through here."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nearword.embeddings import Embeddings
from nearword.errors import InvalidInput
from nearword.model.folder import StoredModel
from nearword.options import Options
from nearword.text.corpus import prepare_corpus
from nearword.text.readers import Reader
from nearword.text.tokenizer import Tokenizer
from nearword.training.checkpoints import Shelf
from nearword.training.devices import choose_device
from nearword.training.trainer import settle, train


@dataclass(frozen=True)
class Learned:
    """A model before it is indexed."""

    embeddings: Embeddings
    tokenizer: Tokenizer
    origin: dict[str, Any]

    def indexed(self) -> StoredModel:
        return StoredModel.build(self.embeddings, self.tokenizer, self.origin)


def learn(
    reader: Reader,
    blocks: Iterable[bytes],
    options: Options,
    scratch: Path,
    base: StoredModel | None = None,
    shelf: Shelf | None = None,
) -> Learned:
    """Trains on blocks that come from `reader`, under its limits and reporting to its progress."""
    limits, origin = reader.limits, dict[str, Any]()

    def report(phase: str, done: float, **facts: Any) -> None:
        origin.update(facts)
        reader.progress(phase, done, **facts)

    options = plan(options, base)
    options.check_limits(limits)
    choose_device(options)  # so that a missing GPU is found before the corpus is read
    corpus, tokenizer = prepare_corpus(
        blocks, options, scratch, limits, report, base.tokenizer if base else None
    )
    options = settle(options, corpus)
    summary = corpus.summary() | {"fields": reader.fields, "skipped": {**reader.skipped, **corpus.skipped}}
    report("training", 0, options=options.as_dict(), corpus=summary)
    start = Embeddings(base.words, base.counts, base.units, base.ngrams, base.trained) if base else None
    embeddings = train(corpus, options, limits, report, start, shelf)
    origin["tokens_learnt"] = corpus.tokens + (
        base.origin.get("tokens_learnt", int(base.counts.sum())) if base else 0
    )
    return Learned(embeddings, tokenizer, origin)


def plan(options: Options, base: StoredModel | None) -> Options:
    """The options, with what a base model decides filled in."""
    if base is None:
        return options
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
        "phrases": before.get("phrases", False),
        **(asdict(base.ngrams.scheme) if base.ngrams else {}),
    }
    options = replace(options, tokenizer=options.tokenizer or base.tokenizer.kind)
    return options.continuing({"algorithm": "fasttext" if base.ngrams else "skipgram"} | before, fixed)
