"""Runs steps on other threads. That pays where they spend their time in NumPy, FAISS or a compiled kernel."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from nearword.limits import usable_cores

T = TypeVar("T")
U = TypeVar("U")
_LIMITING_BLAS = threading.Lock()


def together(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Both results. `first` runs on the caller's thread.

    BLAS and OpenMP get fewer threads meanwhile, or each of their calls would wait for a core.
    """
    with ExitStack() as stack:
        # BLAS has one limit for the process, so only one caller at a time may set it and put it back.
        if _LIMITING_BLAS.acquire(blocking=False):
            stack.callback(_LIMITING_BLAS.release)
            stack.enter_context(_fewer_threads("blas"))
        other = stack.enter_context(ThreadPoolExecutor(1))
        later = other.submit(_with_fewer_threads, second)
        return _with_fewer_threads(first), later.result()


def _with_fewer_threads(step: Callable[[], T]) -> T:
    with _fewer_threads("openmp"):  # each thread has its own limit
        return step()


def _fewer_threads(kind: str) -> Any:
    """Never more than the program has chosen."""
    pools = _pools().select(user_api=kind)
    return pools.limit(
        limits=min([max(1, usable_cores() // 3), *(pool["num_threads"] for pool in pools.info())])
    )


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def ahead(items: Iterator[T], count: int) -> Iterator[T]:
    """The items, of which another thread makes the next `count`. None of them may be None."""
    with ThreadPoolExecutor(1) as maker:
        upcoming = deque(maker.submit(next, items, None) for _ in range(count))
        while (item := upcoming.popleft().result()) is not None:
            upcoming.append(maker.submit(next, items, None))
            yield item
