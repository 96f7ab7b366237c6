"""Chooses the back end. Nothing else asks which device is in use."""

import ctypes
import logging
import os
import subprocess
import sys
from importlib.util import find_spec
from typing import Literal

from nearword.errors import Unavailable
from nearword.limits import MIB, Limits
from nearword.options import Options
from nearword.training.backend import Backend, TrainingTask
from nearword.training.cpu.arrays import NumpyArrays
from nearword.training.cpu.backend import CpuBackend
from nearword.training.softmax import SoftmaxBackend

_DRIVER = "libcuda.so.1"
_PROOF = (sys.executable, "-P", "-m", "nearword.training.cuda.proof")
_PROOF_SECONDS = 300
_VERDICT = "_NEARWORD_GPU_PROBLEM"  # in the environment, so that a worker's jobs do not repeat its proof
_CPU_SOFTMAX_BYTES = 64 * MIB
log = logging.getLogger(__name__)


def gpu_problem() -> str | None:
    """Why this machine cannot train on a GPU, or None if it can.

    The proof runs in a process of its own, so the caller holds no torch or GPU memory and outlives a crash.
    """
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return "this machine has no NVIDIA driver"
    if not (find_spec("torch") and find_spec("triton")):
        return "torch and Triton are not both installed; install nearword[gpu]"
    if _VERDICT not in os.environ:
        os.environ[_VERDICT] = _failure_of_proof()
        if os.environ[_VERDICT]:
            log.warning("The GPU is not used: %s.", os.environ[_VERDICT])
    return os.environ[_VERDICT] or None


def _failure_of_proof() -> str:
    same_imports = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        proof = subprocess.run(_PROOF, env=same_imports, capture_output=True, timeout=_PROOF_SECONDS)
    except subprocess.TimeoutExpired:
        return f"a trial step did not end within {_PROOF_SECONDS} seconds"
    if proof.returncode:
        last_line = proof.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return last_line.rstrip(".") or f"a trial step crashed with status {proof.returncode}"
    return ""


def choose_device(options: Options) -> Literal["cpu", "cuda"]:
    if options.device == "cpu":
        return "cpu"
    problem = gpu_problem()
    if problem and options.device == "cuda":
        raise Unavailable("no_gpu", f"device=cuda cannot be used: {problem}.")
    return "cpu" if problem else "cuda"


def open_backend(task: TrainingTask, limits: Limits) -> Backend:
    if task.options.device == "cuda":
        from nearword.training.cuda.checked_backend import GpuBackend  # imports torch

        return GpuBackend(task, limits)
    if task.options.loss == "softmax":
        return SoftmaxBackend(task, NumpyArrays(), _CPU_SOFTMAX_BYTES)
    return CpuBackend(task)
