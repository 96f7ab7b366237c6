"""Remembers a method's results for as long as its object lives."""

from collections.abc import Callable
from functools import lru_cache
from types import MethodType
from typing import Any, TypeVar, cast
from weakref import proxy

F = TypeVar("F", bound=Callable[..., Any])
_MOST = 1 << 14


def cached(method: F, most: int | None = _MOST) -> F:
    """Holds the object weakly.

    A cycle would keep a replaced version's files mapped until it was collected.
    """
    assert isinstance(method, MethodType)
    return cast(F, lru_cache(most)(MethodType(method.__func__, proxy(method.__self__))))
