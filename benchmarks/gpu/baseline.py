"""The same models in plain PyTorch: embedding layers, autograd and an optimiser.

It is given every help that needs no kernel: windows and draws made on the device, large batches, sparse
gradients and the cheapest optimiser. It is only timed.
"""

import torch
from torch import nn
from torch.nn.functional import logsigmoid

from nearword.training.backend import TrainingTask
from nearword.training.batched import BatchedBackend, Windows
from nearword.training.cuda.arrays import TorchArrays

_BATCH = 1 << 15  # positions


class TorchBaseline(BatchedBackend):
    chunk_tokens = 1 << 21

    def __init__(self, task: TrainingTask) -> None:
        super().__init__(task, TorchArrays())
        inputs, outputs = (table[:, : task.options.dim].contiguous() for table in self.read)
        self._inputs = nn.EmbeddingBag.from_pretrained(inputs, freeze=False, mode="sum", sparse=True)
        self._outputs = nn.Embedding.from_pretrained(outputs, freeze=False, sparse=True)
        self._optimiser = torch.optim.SGD([self._inputs.weight, self._outputs.weight], task.options.lr)

    def _train(self, windows: Windows, first_rate: float, last_rate: float) -> torch.Tensor:
        total = torch.zeros((), device=self._arrays.device)
        for centres in self._range(len(windows.tokens))[windows.sizes > 0].split(_BATCH):
            members, of_member, true, of_true, sizes = self._examples(windows, centres)
            starts = torch.searchsorted(of_member, self._range(len(centres)))
            hidden = self._inputs(members.rows.long(), starts, members.weights)
            hidden = (hidden / sizes if self._options.cbow else hidden)[of_true]
            drawn = self._negatives(len(true) * self._options.negative).view(len(true), -1)
            scores = torch.bmm(self._outputs(torch.cat([true[:, None], drawn], 1)), hidden[:, :, None])
            loss = -logsigmoid(scores[:, 0]).sum() - logsigmoid(-scores[:, 1:]).sum()
            self._optimiser.zero_grad()
            (loss / len(true)).backward()
            self._optimiser.step()
            total += loss.detach()
        return total
