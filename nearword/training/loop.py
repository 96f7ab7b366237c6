"""Runs the epochs: the schedule, the threads, the loss and the watch for divergence."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.errors import InvalidInput
from nearword.progress import Progress
from nearword.training.backend import Backend, Loss, TrainingTask
from nearword.training.checkpoints import Checkpoints, TrainingState
from nearword.training.chunks import Chunks
from nearword.training.options import ResolvedOptions

_DIVERGED = 10  # times the loss of an untrained model


class _Step(NamedTuple):
    spans: NDArray[np.int64]
    first: float  # the epochs done before it
    last: float
    seed: int


def run_epochs(
    task: TrainingTask,
    backend: Backend,
    chunks: Chunks,
    progress: Progress,
    state: TrainingState | None = None,
    checkpoints: Checkpoints | None = None,
) -> list[float]:
    """Trains the task's tables, from where `state` stands, and returns each epoch's mean loss."""
    options, state = task.options, state or TrainingState()
    began, done_before = time.perf_counter(), state.done

    def train(step: _Step) -> tuple[float, Loss]:
        rates = (options.lr * (1 - done / options.epochs) for done in (step.first, step.last))
        return step.last, backend.train(chunks.read(step.spans), next(rates), next(rates), step.seed)

    def results(steps: Iterator[_Step]) -> Iterator[tuple[float, Loss]]:
        """Keeps only a few steps waiting, so that an error ends the epoch at once."""
        waiting: deque[Future[tuple[float, Loss]]] = deque()
        for step in steps:
            if checkpoints and checkpoints.due():
                while waiting:
                    yield waiting.popleft().result()
                backend.sync()
                checkpoints.save(state)
            waiting.append(pool.submit(train, step))
            if len(waiting) > 4 * backend.threads:
                yield waiting.popleft().result()
        yield from (job.result() for job in waiting)

    with ThreadPoolExecutor(backend.threads) as pool:
        for epoch in range(len(state.losses), options.epochs):
            steps = _steps(chunks, backend.chunk_tokens, options.seed, epoch)
            for done, loss in results(step for step in steps if step.last > done_before):
                state.done = done
                state.total += loss.total
                state.examples += int(loss.examples)
                _check_converging(state.total / max(state.examples, 1), task, epoch)
                speed = (done - done_before) * task.tokens / (time.perf_counter() - began)
                progress("training", done / options.epochs, words_per_second=round(speed))
            _check_examples(state.examples, options)
            state.losses.append(state.total / state.examples)
            state.total = state.examples = 0
            progress("training", state.done / options.epochs, losses=state.losses.copy())
    backend.sync()
    return state.losses


def _steps(chunks: Chunks, chunk_tokens: int, seed: int, epoch: int) -> Iterator[_Step]:
    random = np.random.default_rng([seed, epoch])
    dealt = chunks.deal(chunk_tokens, random)
    marks = np.linspace(epoch, epoch + 1, len(dealt) + 1).tolist()
    return map(_Step, dealt, marks, marks[1:], random.integers(2**63, size=len(dealt)).tolist())


def _check_converging(loss: float, task: TrainingTask, epoch: int) -> None:
    options = task.options
    untrained = (
        math.log(task.words + 2) if options.loss == "softmax" else math.log(2) * (options.negative + 1)
    )
    if not loss < _DIVERGED * untrained:
        raise InvalidInput(
            "diverged",
            f"Training diverged in epoch {epoch + 1}: the loss went from {untrained:.1f} to "
            f"{loss:.3g}. Set `lr` below {options.lr}.",
        )


def _check_examples(examples: float, options: ResolvedOptions) -> None:
    if not examples:
        raise InvalidInput(
            "no_usable_text",
            "No word has a neighbour to learn from. If the corpus has one word a line, set "
            f"boundaries=concatenate; otherwise lower `min_count` ({options.min_count}) or raise "
            f"`sample` ({options.sample}).",
        )
