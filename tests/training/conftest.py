import os
from types import SimpleNamespace

import numpy as np
import pytest

from nearword.training import devices

# Triton reads this when it is imported.
if devices.gpu_problem():
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture
def gpu(monkeypatch):
    """Makes `device=cuda` work: on the GPU if there is one, else under Triton's interpreter."""
    pytest.importorskip("triton")
    from triton.runtime import interpreter

    from nearword.training.cuda import arrays, kernel

    builder, call = interpreter.interpreter_builder, interpreter.InterpretedFunction.__call__
    dot = builder.create_dot

    def tf32(handle):
        data = handle.data
        rounded = (data.view(np.int32) & ~0x1FFF).view(np.float32) if data.dtype == np.float32 else data
        return interpreter.TensorHandle(rounded, handle.dtype)

    def quick_call(function, *args, **named):
        """The interpreter patches the language again at each call, which takes most of its time."""
        if function.fn.__module__ == kernel.__name__:
            return function.rewrite()(*args, **named)
        return call(function, *args, **named)

    monkeypatch.setattr(devices, "gpu_problem", lambda: None)
    monkeypatch.setattr(builder, "create_dot", lambda a, b, *rest: dot(tf32(a), tf32(b), *rest))
    monkeypatch.setattr(interpreter.InterpretedFunction, "__call__", quick_call)
    return SimpleNamespace(interpreted=arrays.INTERPRETED)


@pytest.fixture
def interpreter(gpu):
    """What carries out each operation of a kernel, for tests that watch or disturb that."""
    if not gpu.interpreted:
        pytest.skip("needs Triton's interpreter")
    from triton.runtime.interpreter import interpreter_builder

    return interpreter_builder


@pytest.fixture
def gpu_without_proof(gpu, monkeypatch):
    """Under the interpreter, the proof takes longer than a tiny training."""
    monkeypatch.setattr("nearword.training.cuda.checked_backend.step_fault", lambda _: None)
    return gpu
