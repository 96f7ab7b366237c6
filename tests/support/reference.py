"""Checks a back end that changes its tables as it goes.

At a small learning rate, a pass over a chunk moves the tables by the rate times the gradient of the
chunk's whole loss, in whatever order a back end takes its steps.
"""

import numpy as np

from nearword.corpus.encoding.interner import BREAK
from nearword.options import Options
from nearword.training.cuda.reference import NOISE, Reference

TOKENS = [0, 1, 2, 3, 4, 0, 0, 5, 6, 7, 1, NOISE, 2, 4, BREAK, 3, BREAK, BREAK, 5, 6, 2]
RATE = 2e-5


def check_against_autograd(open_backend, tokens=TOKENS, **given):
    reference = Reference(Options(**{"dim": 12} | given), np.array(tokens, np.int32))
    task, options = reference.task, reference.options
    reference.randomise(options.dim**-0.25)
    if options.combine == "sum":
        # Keeps a step on a sum of many rows small beside the sum, yet well above float32's rounding.
        task.inputs[:] /= 200 if options.subwords else 10
        task.outputs[:] /= 20 if options.subwords else 10
    reference.differentiate()
    inputs, outputs = task.inputs.copy(), task.outputs.copy()

    backend = open_backend(task)
    loss = backend.train(reference.tokens.copy(), RATE, RATE, 7)
    backend.sync()

    assert not reference.fault(loss, (task.inputs - inputs) / RATE, (task.outputs - outputs) / RATE)
