"""Runs steps on other threads. That pays where they spend their time in NumPy, FAISS or a compiled kernel."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def together(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Both results. `first` runs on the caller's thread."""
    with ThreadPoolExecutor(1) as other:
        later = other.submit(second)
        return first(), later.result()


def ahead(items: Iterator[T], count: int) -> Iterator[T]:
    """The items, of which another thread makes the next `count`. None of them may be None."""
    with ThreadPoolExecutor(1) as maker:
        upcoming = deque(maker.submit(next, items, None) for _ in range(count))
        while (item := upcoming.popleft().result()) is not None:
            upcoming.append(maker.submit(next, items, None))
            yield item
