"""Compiles the Triton kernel with no GPU, and prints as JSON what each build uses.

python -m tests.support.compiling '[[90, {"dim": 300}], ...]'
"""

import json
import re
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import numpy as np
import triton
from triton.backends.compiler import GPUTarget

from nearword.options import Options
from nearword.training.cuda import backend, kernel
from nearword.training.cuda.arrays import TorchArrays
from nearword.training.cuda.reference import Reference


def compiled(capability, options):
    """Goes through the back end's own launch, and stops short of loading the code."""
    driver = SimpleNamespace(
        get_current_device=lambda: capability,
        get_current_stream=lambda _: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    triton.runtime.driver.set_active(driver)
    builds, launch = [], type(kernel.train_tiles).run
    kernel.train_tiles.run = lambda *args, **named: builds.append(
        launch(kernel.train_tiles, *args, **named | {"warmup": True})
    )
    TorchArrays.device, backend.most_programs = "cpu", lambda: 1
    reference = Reference(Options(**options), np.arange(5, dtype=np.int32))
    backend.KernelBackend(reference.task).train(reference.tokens, 0.1, 0.1, 0)
    return builds[0]


def build(capability, options):
    built = compiled(capability, options)
    with tempfile.NamedTemporaryFile() as binary:
        binary.write(built.asm["cubin"])
        binary.flush()
        usage = subprocess.check_output(
            [triton.knobs.nvidia.cuobjdump.path, "-res-usage", binary.name], text=True
        )
    registers, stack = map(int, re.search(r"REG:(\d+) STACK:(\d+)", usage).groups())
    return {
        "registers": registers * 32 * built.metadata.num_warps,
        "spilled": stack,
        "shared": built.metadata.shared,
        "instructions": sorted(
            set(re.findall(r"\b(?:ld\.global|atom|red|mma|wgmma)\.[\w.]+", built.asm["ptx"]))
        ),
    }


if __name__ == "__main__":
    print(json.dumps([build(*target) for target in json.loads(sys.argv[1])]))
