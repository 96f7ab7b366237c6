"""Runs the epochs: the schedule, the threads, the loss and the watch for divergence."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from nearword.errors import InvalidInput
from nearword.options import Options
from nearword.progress import Progress
from nearword.training.backend import Backend, Loss, Problem
from nearword.training.chunks import Chunks

_DIVERGED = 10  # times the loss of an untrained model


def run_epochs(problem: Problem, backend: Backend, chunks: Chunks, progress: Progress) -> list[float]:
    """Trains the problem's tables and returns each epoch's mean loss."""
    options, losses, began = problem.options, list[float](), time.perf_counter()

    def train(spans: NDArray[np.int64], first: float, last: float, seed: int) -> Loss:
        rates = (options.lr * (1 - done / options.epochs) for done in (first, last))
        return backend.train(chunks.read(spans), next(rates), next(rates), seed)

    with ThreadPoolExecutor(backend.threads) as pool:
        for epoch in range(options.epochs):
            random = np.random.default_rng([options.seed, epoch])
            dealt = chunks.deal(backend.chunk_tokens, random)
            marks = np.linspace(epoch, epoch + 1, len(dealt) + 1).tolist()
            seeds = random.integers(2**63, size=len(dealt)).tolist()
            jobs = (pool.submit(train, *job) for job in zip(dealt, marks, marks[1:], seeds, strict=False))
            total = examples = 0.0
            for done, loss in zip(marks[1:], _in_order(jobs, 4 * backend.threads), strict=True):
                total, examples = total + loss.total, examples + loss.examples
                _check_converging(total / max(examples, 1), problem, epoch)
                speed = done * problem.tokens / (time.perf_counter() - began)
                progress("training", done / options.epochs, words_per_second=round(speed))
            _check_examples(examples, options)
            losses.append(total / examples)
            progress("training", marks[-1] / options.epochs, losses=losses.copy())
    backend.sync()
    return losses


def _in_order(jobs: Iterator[Future[Loss]], ahead: int) -> Iterator[Loss]:
    """Keeps only a few jobs waiting, so that an error ends the epoch at once."""
    waiting: deque[Future[Loss]] = deque()
    for job in jobs:
        waiting.append(job)
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    for job in waiting:
        yield job.result()


def _check_converging(loss: float, problem: Problem, epoch: int) -> None:
    options = problem.options
    untrained = (
        math.log(problem.words + 2) if options.loss == "softmax" else math.log(2) * (options.negative + 1)
    )
    if not loss < _DIVERGED * untrained:
        raise InvalidInput(
            "diverged",
            f"Training diverged in epoch {epoch + 1}: the loss went from {untrained:.1f} to "
            f"{loss:.3g}. Set `lr` below {options.lr}.",
        )


def _check_examples(examples: float, options: Options) -> None:
    if not examples:
        raise InvalidInput(
            "no_usable_text",
            "No word has a neighbour to learn from. If the corpus has one word a line, set "
            f"boundaries=concatenate; otherwise lower `min_count` ({options.min_count}) or raise "
            f"`sample` ({options.sample}).",
        )
