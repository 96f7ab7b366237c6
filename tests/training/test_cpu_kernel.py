import os
import platform
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from numba import njit

from nearword.options import Options
from nearword.training.backend import new_table
from nearword.training.cpu import simd
from nearword.training.cpu.backend import CpuBackend
from nearword.training.cuda.reference import START, STOP, Reference
from tests.support.reference import check_against_autograd

ALGORITHMS = ["skipgram", "cbow", "fasttext", "fasttext-cbow"]


@njit
def step(hidden, slots, gains, outputs, targets, signs, rate):
    return simd.logistic_step(hidden, slots, gains, 0, len(slots), outputs, targets, signs, 0, rate)


@pytest.mark.parametrize("scale", [0.3, 3])
@pytest.mark.parametrize("count", range(1, simd.GROUP + 1))
def test_one_step_is_the_exact_gradient_step(count, scale):
    random = np.random.default_rng(count)
    hidden, outputs = new_table(6, 48), new_table(9, 48)
    hidden[:], outputs[:] = random.normal(0, scale, hidden.shape), random.normal(0, scale, outputs.shape)
    slots, gains = random.permutation(6)[:count], np.float32([1, 3, 1, 0.5])[:count]
    targets, signs = np.array([4, 0, 7, 8, 1, 2]), np.float32([1, -1, -1, -1, 0, -1, 0, 0])
    h, o = (torch.tensor(table, dtype=torch.float64, requires_grad=True) for table in (hidden, outputs))
    sign = torch.tensor(signs[:6])
    expected = -(torch.nn.functional.logsigmoid(h[slots] @ o[targets].T * sign) * sign.abs()).sum()
    expected.backward()
    h.grad[slots] *= torch.tensor(gains)[:, None]

    loss = step(simd.as_table(hidden), slots, gains, simd.as_table(outputs), targets, signs, 0.1)

    assert loss == pytest.approx(expected.item(), rel=1e-4)
    np.testing.assert_allclose(hidden, (h - 0.1 * h.grad).detach(), atol=2e-5)
    np.testing.assert_allclose(outputs, (o - 0.1 * o.grad).detach(), atol=2e-5)


def test_a_target_that_is_listed_twice_moves_twice():
    hidden, outputs = new_table(1, 16), new_table(3, 16)
    hidden[:] = 1
    targets, signs = np.array([0, 1, 1, 2, 0, 0]), np.float32([1, -1, -1, -1, 0, 0, 0, 0])
    tables = simd.as_table(hidden), simd.as_table(outputs)

    step(tables[0], np.array([0]), np.float32([1]), tables[1], targets, signs, 0.1)

    np.testing.assert_allclose(outputs[:, 0], [0.05, -0.1, -0.05], atol=1e-5)


@pytest.mark.parametrize("window", [1, 5, 20])
@pytest.mark.parametrize("negative", [3, 5, 11, 30])
def test_no_skip_gram_input_meets_one_draw_twice(window, negative):
    task = Reference(Options(algorithm="skipgram", window=window, negative=negative), np.int32([0, 1])).task
    recipe = CpuBackend(replace(task, outputs=new_table(20_000, 100)))._recipe
    draws = np.arange(2 * window + 1)[:, None] * recipe.fresh + recipe.offsets
    assert recipe.fresh < negative
    assert len(np.unique(draws)) == draws.size


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("window", "negative"), [(1, 1), (5, 5), (9, 15)])
def test_a_chunk_follows_autograd(algorithm, window, negative):
    check_against_autograd(CpuBackend, algorithm=algorithm, window=window, negative=negative)


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:])
def test_sums_follow_autograd(algorithm):
    check_against_autograd(CpuBackend, algorithm=algorithm, combine="sum")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_markers_follow_autograd(algorithm):
    tokens = [START, START, 0, 1, 2, STOP, STOP, -1, START, START, 3, STOP, STOP]
    check_against_autograd(CpuBackend, tokens, algorithm=algorithm, boundaries="pad", window=2)


def test_wide_rows_follow_autograd():
    check_against_autograd(CpuBackend, dim=100)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(
    ("lanes", "cpu", "features"), [(8, "haswell", "+avx,+avx2,+fma"), (4, "generic", "")]
)
def test_narrower_vectors(lanes, cpu, features):
    if lanes >= simd.LANES:
        pytest.skip(f"this processor's own width is {simd.LANES}")
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
    script = (
        f"import pytest; from {simd.__name__} import LANES; assert LANES == {lanes}\n"
        f"raise SystemExit(pytest.main([{__file__!r}, '-q', '-k', 'not narrower and not wide']))"
    )
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("algorithm", ALGORITHMS[2:])
def test_words_that_hand_their_change_over_late_follow_autograd(algorithm):
    def as_if_common(task):
        backend = CpuBackend(replace(task, counts=np.repeat([1000, 200, 10], 3)))
        assert len(backend._composed.chances) == 6
        return backend

    check_against_autograd(as_if_common, algorithm=algorithm)
