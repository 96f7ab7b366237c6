"""How long work reports on itself."""

from typing import Any, Protocol


class Progress(Protocol):
    def __call__(self, phase: str, done: float, **facts: Any) -> None:
        """`done` is the share of `phase` that is finished. `facts` are named as a job's fields are."""


def no_progress(phase: str, done: float, **facts: Any) -> None:
    """Report to no one."""


def never_cancelled() -> bool:
    return False
