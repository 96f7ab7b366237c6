import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from nearword.errors import TooLarge, Unavailable
from nearword.limits import GIB, Limits
from nearword.options import Options
from nearword.training.batched import Tables
from nearword.training.options import for_corpus
from nearword.training.tasks import prepare_task
from tests.support.planted import TEXTS, learn_texts
from tests.support.programs import python
from tests.support.reference import check_against_autograd
from tests.support.samples import generate
from tests.support.training_cases import STEPS, with_softmax

pytest.importorskip("triton")

from nearword.training.cuda import checked_backend
from nearword.training.cuda.backend import TILE, KernelBackend
from nearword.training.cuda.proof import step_fault


def described(options):
    return ",".join(f"{name}={value}" for name, value in options.items())


@pytest.mark.parametrize("options", [*STEPS, *map(with_softmax, STEPS)], ids=described)
def test_one_step_agrees_with_the_reference(gpu, options):
    assert step_fault(Options(**options)) is None


def test_training_in_place_follows_autograd(gpu):
    check_against_autograd(KernelBackend)


def test_the_kernel_touches_no_memory_outside_its_arguments(interpreter, monkeypatch):
    from triton.runtime.interpreter import GridExecutor

    extents, strays, launch = [], [], GridExecutor.__call__

    def recorded(self, *args, **named):
        extents[:] = [(arg.data_ptr(), arg.nbytes) for arg in args if torch.is_tensor(arg)]
        launch(self, *args, **named)

    def watch(name, pointers_at, mask_at):
        def watched(*args, operation=getattr(interpreter, name)):  # noqa: B008
            used = args[pointers_at].data[args[mask_at].data]
            strays.append(not any(((used >= start) & (used < start + size)).all() for start, size in extents))
            return operation(*args)

        monkeypatch.setattr(interpreter, name, watched)

    monkeypatch.setattr(GridExecutor, "__call__", recorded)
    watch("create_masked_load", 0, 1)
    watch("create_atomic_rmw", 1, 3)
    for algorithm in ("skipgram", "fasttext-cbow"):
        assert step_fault(Options(algorithm=algorithm, window=6, dim=12)) is None
    assert strays
    assert not any(strays)


def lose_repeated_rows(interpreter, monkeypatch):
    def racing(_, pointers, change, mask, *rest):
        before = interpreter.create_masked_load(pointers, mask, None, None, None, False)
        interpreter.create_masked_store(pointers, interpreter.create_fadd(before, change), mask, None, None)
        return before

    monkeypatch.setattr(interpreter, "create_atomic_rmw", racing)


def misplace_one_target(interpreter, monkeypatch):
    def transposed(block, order, transpose=interpreter.create_trans):
        result = transpose(block, order).clone()
        result.data[:, 7] = result.data[:, 8]
        return result

    monkeypatch.setattr(interpreter, "create_trans", transposed)


def spoil_with_nan(interpreter, monkeypatch):
    monkeypatch.setattr(interpreter, "create_exp", lambda x: interpreter.unary_op(x, lambda x: x * np.nan))


@pytest.mark.parametrize("damage", [lose_repeated_rows, misplace_one_target, spoil_with_nan])
def test_a_job_refuses_a_kernel_that_is_wrong(interpreter, monkeypatch, damage):
    damage(interpreter, monkeypatch)
    with pytest.raises(Unavailable, match="disagrees with the reference"):
        learn_texts(TEXTS[:20], device="cuda", dim=12, epochs=1)


@pytest.mark.parametrize(("safe_push", "stable"), [(None, True), (1e9, False)])
def test_rate_caps_keep_programs_stable_that_miss_all_of_each_others_changes(
    gpu, monkeypatch, tmp_path, safe_push, stable
):
    if safe_push:
        monkeypatch.setattr("nearword.training.batched._SAFE_PUSH", safe_push)
    sample = generate(3, 4, 9, 13)
    options = for_corpus(Options(algorithm="skipgram", dim=12, sample=0, lr=0.1), 117, 12)
    backend = KernelBackend(prepare_task(sample.corpus(tmp_path / "ids"), options, Limits())[0])
    backend.programs, losses = -(-len(sample.ids) // TILE), []
    for seed in range(10):
        backend.read = Tables(*map(torch.clone, backend.written))
        losses.append(backend.train(sample.ids, options.lr, options.lr, seed).total)
    assert (losses[-1] < 0.9 * losses[0]) == stable


def test_a_job_reports_its_device_and_auto_takes_the_gpu(gpu):
    origin = learn_texts(TEXTS[:8], device="auto", dim=12, epochs=1).origin
    assert origin["options"]["device"] == "cuda"


def test_tables_too_large_for_the_gpu_are_refused_before_any_work(gpu, monkeypatch):
    monkeypatch.setattr(checked_backend, "_gpu_bytes", lambda: GIB)
    with pytest.raises(TooLarge, match="on the GPU needs about"):
        learn_texts(TEXTS[:8], device="cuda", dim=12)


@pytest.mark.parametrize("stage", ["__init__", "_train"])
def test_running_out_of_gpu_memory_is_explained(gpu_without_proof, monkeypatch, stage):
    def exhausted(*_):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(KernelBackend, stage, exhausted)
    with pytest.raises(TooLarge, match="GPU ran out of memory"):
        learn_texts(TEXTS[:8], device="cuda", dim=12)


def test_compiles_for_ampere_and_hopper_with_room_for_two_programs_a_processor():
    dims = {"fasttext": 100, "skipgram": 100, "fasttext-cbow": 4096}
    cases = [{"algorithm": algorithm, "dim": dim} for algorithm, dim in dims.items()]
    targets = [(capability, options) for capability in (80, 90) for options in cases]
    builds = json.loads(python("-m", "tests.support.compiling", json.dumps(targets), interpret=False))
    for (capability, _), build in zip(targets, (SimpleNamespace(**build) for build in builds), strict=True):
        assert 2 * build.registers <= 65_536
        assert 2 * build.shared <= 160 * 1024
        assert build.spilled <= 64
        assert "ld.global.cg.v4.b32" in build.instructions
        assert any("tf32" in name for name in build.instructions)
        (addition,) = [name for name in build.instructions if name.startswith(("atom", "red"))]
        assert "relaxed" in addition
        assert ("v4" in addition) == (capability == 90)
