"""Compares one step on the GPU with the reference. As a program, it fails with why the GPU is unfit."""

import warnings
from dataclasses import replace

import numpy as np
import torch

from nearword.arrays import Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.options import Options
from nearword.training.batched import Tables
from nearword.training.cuda.arrays import INTERPRETED
from nearword.training.cuda.backend import TILE, KernelBackend, most_programs, unproven_backend
from nearword.training.cuda.reference import START, STOP, WORDS, Reference
from nearword.training.options import for_corpus

_RATE = 1e-9  # below every row's cap
_LEAST_DIM = 16  # fewer numbers run the same code, and may cancel to a gradient that is all rounding


def step_fault(options: Options) -> str | None:
    """Runs the very code that a job with these options would, with the whole GPU adding to the same rows."""
    if options.dim:
        options = replace(options, dim=max(options.dim, _LEAST_DIM))
    reference = Reference(options, _text(options))
    task = reference.task
    reference.randomise(1)
    # Scores near zero, or far from it, would give the same errors whether they were right or wrong.
    task.outputs[:] *= 1.5 / reference.differentiate()
    reference.differentiate()

    backend, passes = unproven_backend(task), 2
    if isinstance(backend, KernelBackend):
        # Fewer for many rounds, or millions of additions to one row would round it off.
        backend.programs = -(-most_programs() // backend.rounds)
        passes = -(-3 * backend.programs * TILE // len(reference.tokens))
    # With the changes kept apart, every position sees the same tables and the step is exact.
    backend.written = Tables(*map(torch.zeros_like, backend.read))
    loss = backend.train(np.tile(reference.tokens, passes), _RATE, _RATE, 0)
    backend.sync()
    return reference.fault(loss, task.inputs / _RATE, task.outputs / _RATE, passes)


def _text(options: Options) -> Ids:
    """Documents shorter and longer than a window. The length is odd, so each pass meets the tiles anew."""
    random, tokens = np.random.default_rng(0), list[int]()
    window = for_corpus(options, 1, 1).window
    pad = window if options.boundaries == "pad" else 0
    for length in (2 * window + 2 * TILE, 1, 0, 2, 3):
        tokens += [*[START] * pad, *random.integers(len(WORDS), size=length), *[STOP] * pad, BREAK]
    return np.array(tokens, np.int32)


def machine_problem() -> str | None:
    if INTERPRETED:
        return "TRITON_INTERPRET is set, so Triton would run on the CPU"
    if not torch.version.cuda:
        return f"torch {torch.__version__} was built without CUDA"
    with warnings.catch_warnings(record=True) as reasons:  # such as a driver that is too old
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            said = "".join(f": {reason.message}" for reason in reasons)
            return " ".join(f"torch for CUDA {torch.version.cuda} finds no GPU that it can use{said}".split())
    name = torch.cuda.get_device_name()
    if torch.cuda.get_device_capability() < (8, 0):
        return f"the {name} is older than compute capability 8.0"
    fault = step_fault(Options())
    return fault and f"a trial step on the {name} disagrees with the reference: {fault}"


if __name__ == "__main__":
    raise SystemExit(machine_problem())
