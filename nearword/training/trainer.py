"""An encoded corpus in, embeddings out."""

from dataclasses import replace

import numpy as np

from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.embeddings import Embeddings, NgramRows
from nearword.errors import TooLarge
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import Progress, no_progress
from nearword.text.ngrams import HANGUL
from nearword.training.backend import TrainingTask
from nearword.training.bags import mean_vectors
from nearword.training.checkpoints import Checkpoints, CheckpointStore
from nearword.training.chunks import Chunks
from nearword.training.devices import choose_device, open_backend
from nearword.training.loop import run_epochs
from nearword.training.options import ResolvedOptions, for_corpus
from nearword.training.postprocess.vectors import TrainedVectors, publishable
from nearword.training.tasks import ngram_scheme, prepare_task
from nearword.training.warm_start import Start, WarmStart, base_bytes


def resolve_options(options: Options, corpus: EncodedCorpus) -> ResolvedOptions:
    """The options with the device and every default chosen."""
    korean = bool(np.mean([bool(HANGUL.search(word)) for word in corpus.words[:1000]]) > 0.5)
    return replace(
        for_corpus(options, corpus.tokens, len(corpus.words), korean), device=choose_device(options)
    )


def train(
    corpus: EncodedCorpus,
    options: ResolvedOptions,
    limits: Limits,
    progress: Progress = no_progress,
    base: Start | None = None,
    checkpoint_store: CheckpointStore | None = None,
) -> Embeddings:
    """Trains from nothing or from where `base` stopped."""
    taken = base_bytes(base.embeddings.vectors, base.embeddings.ngrams) if base else 0
    task, layout = prepare_task(corpus, options, limits, taken)
    inputs, outputs = task.inputs[:, : options.dim], task.outputs[: task.words, : options.dim]
    warm_start = WarmStart(base, corpus, layout, inputs, outputs) if base else None
    if warm_start and warm_start.most_words > limits.vocabulary:
        raise TooLarge(
            "vocabulary_too_large",
            f"With the base's words there are more than the limit of {limits.vocabulary:,}.",
        )
    untrained = mean_vectors(layout.bags, inputs[:, :1], task.words)[:, 0]
    _run(task, corpus, limits, progress, checkpoint_store)

    vectors = mean_vectors(layout.bags, task.inputs, task.words)[:, : options.dim]
    # A word that never had a neighbour still holds the random numbers that it began with.
    was_trained = vectors[:, 0] != untrained
    if warm_start:
        return publishable(warm_start.merged(vectors, was_trained), options)
    kept = np.flatnonzero(was_trained)
    del task  # tables go as soon as they can, since this is the job's peak of memory
    vectors, outputs = vectors[kept], outputs[kept]
    scheme = ngram_scheme(options)
    ngrams = NgramRows(scheme, layout.buckets, inputs[layout.bucket_rows]) if scheme else None
    del inputs, layout
    words = [corpus.words[word] for word in kept.tolist()]
    return publishable(TrainedVectors(words, corpus.counts[kept], vectors, outputs, ngrams), options)


def _run(
    task: TrainingTask,
    corpus: EncodedCorpus,
    limits: Limits,
    progress: Progress,
    checkpoint_store: CheckpointStore | None,
) -> None:
    checkpoints = Checkpoints(checkpoint_store, task, corpus) if checkpoint_store else None
    state = checkpoints.restore() if checkpoints else None  # before a back end copies the tables
    chunks = Chunks(corpus.path, task.words, task.options)
    run_epochs(task, open_backend(task, limits), chunks, progress, state, checkpoints)
