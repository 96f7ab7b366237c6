"""The GPU's tests, and then its benchmark."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import triton
from numpy.typing import NDArray

from benchmarks.gpu.baseline import TorchBaseline
from benchmarks.report import print_table
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.errors import NearwordError
from nearword.limits import Limits, usable_cores
from nearword.options import Options
from nearword.training.chunks import Chunks
from nearword.training.cuda.arrays import INTERPRETED
from nearword.training.cuda.proof import step_fault
from nearword.training.devices import gpu_problem
from nearword.training.loop import run_epochs
from nearword.training.options import ResolvedOptions, for_corpus
from nearword.training.tasks import prepare_task
from nearword.training.trainer import train
from tests.support.samples import Sample, generate
from tests.support.training_cases import ALGORITHMS, EXTREME_STEPS, HARD, STEPS, with_softmax

_QUALITY_GAP = 0.015  # the most by which the GPU's mean score may trail the CPU's
_TINY = {"dim": 12, "epochs": 2, "lr": 0.2, "sample": 0}

Case = dict[str, Any]


class Run(NamedTuple):
    words_per_second: float  # in the epochs alone
    seconds: float  # with preparing the tables, compiling, the proof and publishing
    scores: NDArray[np.float64]


class Trial:
    """Trains on one sample."""

    def __init__(self, sample: Sample, path: Path, /, **options: Any) -> None:
        self.sample, self.corpus, self._given = sample, sample.corpus(path), options

    def run(self, device: str, case: Case) -> Run:
        facts, began = dict[str, Any](), time.perf_counter()
        options = self._options(case | {"device": device})
        embeddings = train(self.corpus, options, Limits(), lambda *_, **news: facts.update(news))
        return Run(facts["words_per_second"], time.perf_counter() - began, self.sample.scores(embeddings))

    def baseline_speed(self, case: Case) -> float:
        task, _ = prepare_task(self.corpus, replace(self._options(case), epochs=1), Limits())
        backend, facts = TorchBaseline(task), dict[str, Any]()
        chunks = Chunks(self.corpus.path, task.words, task.options)
        for _ in ("to warm up", "timed"):
            run_epochs(task, backend, chunks, lambda *_, **news: facts.update(news))
        return facts["words_per_second"]

    def _options(self, case: Case) -> ResolvedOptions:
        return for_corpus(Options(**self._given | case), self.corpus.tokens, len(self.corpus.words))


def run(sample: Sample | None) -> None:
    if not INTERPRETED and (problem := gpu_problem()):
        raise SystemExit(f"No GPU to test: {problem}.")
    device = "Triton's interpreter, no GPU" if INTERPRETED else torch.cuda.get_device_name()
    print(f"{device}; {usable_cores()} cores; torch {torch.__version__}; Triton {triton.__version__}\n")
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        if INTERPRETED:
            planted = Trial(generate(3, 4, 24, 12), Path(scratch, "planted"), **_TINY)
            timed = Trial(sample, Path(scratch, "timed"), **_TINY) if sample else planted
        else:
            # Just large enough to have the whole GPU at work.
            planted = Trial(generate(100, 50, 40_000, 50), Path(scratch, "planted"), epochs=9)
            sample = sample or generate(800, 100, 160_000, 100)
            timed = Trial(sample, Path(scratch, "timed"), epochs=5, negative=5)
        print_table(["test", "options", "result"], _tests(planted, faults))
        print(f"\n{_described(timed.corpus)}; CPU → GPU\n")
        header = ["algorithm", "M words/s", "PyTorch", "over CPU", "over PyTorch", "seconds in all"]
        print_table([*header, *timed.sample.sets], list(_timings(timed, faults)))
    if faults:
        raise SystemExit("\n".join(["\nFAILED", *faults]))
    print("\nAll tests passed.")


def _tests(planted: Trial, faults: list[str]) -> Iterator[list[str]]:
    def trailing(case: Case) -> str | None:
        try:
            # The CPU takes too long over a softmax, so negative sampling sets the mark for that too.
            return _trailing(planted.run("cpu", case | {"loss": "negative"}), planted.run("cuda", case))
        except NearwordError as error:
            return error.detail

    steps = STEPS[:1] if INTERPRETED else STEPS + EXTREME_STEPS
    trainings = [{"algorithm": name} | case for name in ALGORITHMS for case in HARD.values()]
    trainings = [with_softmax({"algorithm": name}) for name in ALGORITHMS] + trainings
    for name, test, cases in (
        ("one step", lambda case: step_fault(Options(**case)), [*steps, *map(with_softmax, steps)]),
        ("planted clusters", trailing, trainings[:1] if INTERPRETED else trainings),
    ):
        for case in cases:
            described = " ".join(f"{option}={value}" for option, value in case.items())
            if fault := test(case):
                faults.append(f"{name}, {described}: {fault}")
            yield [name, described, fault or "passed"]


def _timings(timed: Trial, faults: list[str]) -> Iterator[list[str]]:
    for algorithm in ALGORITHMS[2:3] if INTERPRETED else ALGORITHMS:
        case = {"algorithm": algorithm}
        cpu, gpu, baseline = timed.run("cpu", case), timed.run("cuda", case), timed.baseline_speed(case)
        if fault := _trailing(cpu, gpu):
            faults.append(f"quality, {algorithm}: {fault}")
        yield [
            algorithm,
            f"{cpu.words_per_second / 1e6:.3g} → {gpu.words_per_second / 1e6:.3g}",
            f"{baseline / 1e6:.3g}",
            *(f"{gpu.words_per_second / other:.3g}x" for other in (cpu.words_per_second, baseline)),
            f"{cpu.seconds:.1f} → {gpu.seconds:.1f}",
            *map("{:.3f} → {:.3f}".format, cpu.scores, gpu.scores),
        ]


def _trailing(cpu: Run, gpu: Run) -> str | None:
    ours, theirs = gpu.scores.mean(), cpu.scores.mean()
    return None if ours >= theirs - _QUALITY_GAP else f"it scores {ours:.3f} and the CPU {theirs:.3f}"


def _described(corpus: EncodedCorpus) -> str:
    return f"{corpus.tokens:,} tokens of {len(corpus.words):,} words"
