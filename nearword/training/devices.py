"""Chooses the back end. Nothing else asks which device is in use."""

from typing import Literal

from nearword.errors import Unavailable
from nearword.limits import Limits
from nearword.options import Options
from nearword.training.backend import Backend, Problem
from nearword.training.cpu.backend import CpuBackend


def gpu_problem() -> str | None:
    """Why this machine cannot train on a GPU, or None if it can. May import torch."""
    return "this build has no GPU back end"


def choose_device(options: Options) -> Literal["cpu", "cuda"]:
    if options.device == "cpu":
        return "cpu"
    problem = gpu_problem()
    if problem and options.device == "cuda":
        raise Unavailable("no_gpu", f"device=cuda cannot be used: {problem}.")
    return "cpu" if problem else "cuda"


def open_backend(problem: Problem, limits: Limits) -> Backend:
    if problem.options.loss == "softmax":
        raise Unavailable("no_softmax", "This build has no exact softmax; use loss=negative.")
    return CpuBackend(problem)
