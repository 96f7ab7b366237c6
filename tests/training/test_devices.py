import os
import re
import subprocess
import sys
from ctypes.util import find_library

import pytest

from nearword.errors import Unavailable
from nearword.options import Options
from nearword.training import devices
from tests.support.planted import TEXTS, learn_texts


@pytest.fixture
def driver(monkeypatch):
    """A machine with a driver that has proved nothing yet."""
    monkeypatch.setattr(devices, "_DRIVER", find_library("c"))
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k != devices._VERDICT})


def test_without_a_driver_cuda_is_an_error_and_auto_is_the_cpu(driver, monkeypatch):
    monkeypatch.setattr(devices, "_DRIVER", "libabsent.so")
    with pytest.raises(Unavailable, match="no NVIDIA driver"):
        learn_texts(TEXTS, device="cuda")
    assert devices.choose_device(Options()) == "cpu"


def test_without_the_extra_the_error_names_it(driver, monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    with pytest.raises(Unavailable, match=r"nearword\[gpu\]"):
        devices.choose_device(Options(device="cuda"))


def test_the_interpreter_does_not_pass_for_a_gpu(driver, monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setattr(devices, "_PROOF", ("env", "TRITON_INTERPRET=1", *devices._PROOF))
    assert devices.gpu_problem() == "TRITON_INTERPRET is set, so Triton would run on the CPU"


@pytest.mark.parametrize(
    ("proof", "problem"),
    [
        ("kill -9 $$", "crashed with status -9"),
        ("exec sleep 60", "did not end"),
        ("echo a >&2; echo b >&2; false", "^b$"),
    ],
)
def test_a_failed_proof_keeps_jobs_off_the_gpu(driver, monkeypatch, caplog, proof, problem):
    monkeypatch.setattr(devices, "find_spec", bool)
    monkeypatch.setattr(devices, "_PROOF", ("sh", "-c", proof))
    monkeypatch.setattr(devices, "_PROOF_SECONDS", 0.1 if "sleep" in proof else 60)
    assert re.search(problem, devices.gpu_problem())
    monkeypatch.setattr(devices, "_PROOF", ("true",))
    assert devices.choose_device(Options()) == "cpu"
    assert caplog.messages == [f"The GPU is not used: {devices.gpu_problem()}."]


def test_torch_s_own_reason_is_given(driver, monkeypatch):
    pytest.importorskip("triton")
    old_driver = """
import runpy, torch, warnings
torch.version.cuda, torch.cuda.is_available = "13.0", lambda: warnings.warn("The driver is\\ntoo old.")
runpy.run_module("nearword.training.cuda.proof", run_name="__main__")
"""
    monkeypatch.setattr(devices, "_PROOF", ("env", "TRITON_INTERPRET=0", sys.executable, "-c", old_driver))
    assert devices.gpu_problem().endswith("13.0 finds no GPU that it can use: The driver is too old")


def test_a_passed_proof_is_not_repeated(driver, monkeypatch):
    monkeypatch.setattr(devices, "find_spec", bool)
    for proof in ("true", "false"):
        monkeypatch.setattr(devices, "_PROOF", (proof,))
        assert devices.choose_device(Options()) == "cuda"


def test_the_caller_s_own_precision_in_torch_is_left_alone():
    pytest.importorskip("triton")
    from nearword.training.cuda.arrays import TorchArrays

    assert not TorchArrays().xp.backends.cuda.matmul.allow_tf32


def test_the_cpu_softmax_and_the_choice_of_device_import_no_torch():
    code = """
import sys
from tests.support.planted import TEXTS, learn_texts
from nearword.training.devices import gpu_problem
gpu_problem()
learn_texts(TEXTS[:20], loss="softmax", dim=12, epochs=1)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
