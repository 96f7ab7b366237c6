"""The exact softmax over the vocabulary, as three matrix products for each batch of positions.

A skip-gram position has one distribution for all the words of its window, so it costs what a CBOW one does.
"""

import math

from nearword.training.arrays import Array, Arrays
from nearword.training.backend import TrainingTask
from nearword.training.batched import BatchedBackend, Tables, Windows, positions_at_once

_LEAST_BATCH = 32
_BATCHES_A_CHUNK = 64


class SoftmaxBackend(BatchedBackend):
    def __init__(self, task: TrainingTask, arrays: Arrays, batch_bytes: int) -> None:
        """A batch is as large as is stable, and as fits in about `batch_bytes`."""
        super().__init__(task, arrays)
        options = task.options
        # Skip-gram also predicts the markers.
        self._classes = task.words if options.cbow else len(task.outputs)
        rows = 2 * options.window * len(task.bags.rows) // task.words
        position_bytes = 4 * (self._classes + rows * task.inputs.shape[1])
        self._batch = positions_at_once(task, _LEAST_BATCH, batch_bytes // position_bytes)
        self.chunk_tokens = _BATCHES_A_CHUNK * self._batch

    def _train(self, windows: Windows, first_rate: float, last_rate: float) -> Array:
        centres = self._range(len(windows.tokens))[windows.sizes > 0]
        caps = self._rate_caps(windows, self._batch, 1, 2 * self._options.window)
        batches, total = math.ceil(len(centres) / self._batch), 0.0
        for batch in range(batches):
            rate = first_rate + (last_rate - first_rate) * batch / batches
            rates = Tables(*(cap.clip(max=rate) for cap in caps))
            # Neighbours go to different batches, or a rare word could meet itself more than its cap expects.
            total += self._step(windows, centres[batch::batches], rates)
        return total

    def _step(self, windows: Windows, centres: Array, rates: Tables) -> Array:
        xp, spread, options = self._xp, self._arrays.spread, self._options
        members, of_member, true, of_true, sizes = self._examples(windows, centres)
        shape = len(centres), self.read.inputs.shape[1]
        hidden = xp.zeros(shape, dtype=xp.float32, device=self._arrays.device)
        spread(hidden, of_member, self.read.inputs, members.rows, members.weights)
        if options.cbow and options.combine == "mean":
            hidden /= sizes

        outputs = self.read.outputs[: self._classes]
        scores = hidden @ outputs.T
        scores -= xp.amax(scores, axis=1, keepdims=True)
        true_scores = scores[of_true, true]
        exponentials = xp.exp(scores, out=scores)
        totals = exponentials.sum(axis=1, keepdims=True)
        # The probabilities, times the number of true words, are `exponentials * scales`.
        scales = (1 if options.cbow else sizes) / totals

        gradient = exponentials @ outputs * -scales
        spread(gradient, of_true, outputs, true, xp.ones_like(true_scores))
        expected = exponentials.T @ (hidden * scales)
        expected *= rates.outputs[: self._classes, None]
        self.written.outputs[: self._classes] -= expected
        spread(self.written.outputs, true, hidden, of_true, rates.outputs[true])
        spread(self.written.inputs, members.rows, gradient, of_member, rates.inputs[members.rows])
        return (xp.log(totals)[of_true, 0] - true_scores).sum()
