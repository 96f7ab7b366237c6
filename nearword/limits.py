"""Bounds on input. The service reads each from `NEARWORD_LIMITS__<NAME>`."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nearword.errors import TooLarge

MIB = 1 << 20
GIB = 1 << 30
_CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 20 * GIB
    expanded_bytes: int = 100 * GIB
    record_bytes: int = 64 * MIB
    token_bytes: int = 1024
    dim: int = 4096
    window: int = 100
    negative: int = 100
    max_n: int = 16
    buckets: int = 50_000_000
    vocabulary: int = 10_000_000
    softmax_vocabulary: int = 200_000
    memory_share: float = 0.8
    k: int = 1000
    batch: int = 10_000
    batch_results: int = 1_000_000
    batch_characters: int = 16_000_000
    query_characters: int = 1024
    queued_jobs: int = 1000
    free_disk_bytes: int = GIB

    def check_memory(self, needed: int, what: str, available: int | None = None) -> None:
        """Refuse work that would take more than its share of `available` (this machine's) bytes."""
        allowed = self.memory_share * (available or usable_memory())
        if needed > allowed:
            raise TooLarge(
                "not_enough_memory",
                f"{what} needs about {needed / GIB:.1f} GiB and may use {allowed / GIB:.1f} GiB.",
            )


def usable_memory() -> int:
    """The machine's memory, or the container's if that is less."""
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            sizes.append(int((_CGROUP / name).read_text()))
    return min(sizes)


def usable_cores() -> int:
    """The cores that this process may run on, or the container's quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((_CGROUP / name).read_text() for name in names).split())
            cores = min(cores, -(-quota // period)) if quota > 0 else cores
    return cores
