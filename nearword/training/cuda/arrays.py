"""Arrays in torch: on the GPU or, under Triton's interpreter, in main memory."""

from typing import Any

import torch
import triton
from numpy.typing import NDArray

from nearword.training.arrays import Array

INTERPRETED: bool = triton.knobs.runtime.interpret


class TorchArrays:
    xp: Any = torch
    device = "cpu" if INTERPRETED else "cuda"

    def upload(self, array: NDArray[Any]) -> Array:
        return torch.from_numpy(array).to(self.device, copy=True)

    def download(self, array: Array, into: NDArray[Any]) -> None:
        torch.from_numpy(into).copy_(array)

    def seed(self, seed: int) -> None:
        self._random = torch.Generator(self.device).manual_seed(seed)

    def integers(self, bound: int, count: int) -> Array:
        # torch takes remainders of 32 random bits for a small bound, which would favour low numbers.
        return torch.randint(1 << 62, (count,), generator=self._random, device=self.device) % bound

    def owners(self, sizes: Array) -> Array:
        return torch.repeat_interleave(sizes)

    def spread(self, target: Array, to: Array, source: Array, of: Array, weights: Array) -> None:
        target.index_add_(0, to, source[of].mul_(weights[:, None]))
