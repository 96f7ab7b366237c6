"""What commands give back: results on standard output, remarks on standard error, and an exit status."""

import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.progress import Progress


class Exit(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    NOT_FOUND = 3
    HELD_BACK = 4
    UNAVAILABLE = 5
    NOT_ALLOWED = 6


class Failure(Exception):
    """Ends a command with a message. `problem` is the service's own account, if it gave one."""

    def __init__(self, status: Exit, message: str, problem: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status, self.problem = status, problem


def say(*lines: str) -> None:
    print(*map(inert, lines), sep="\n", file=sys.stderr, flush=True)


def inert(value: object) -> str:
    """Words come from anyone's text, so they may hold a terminal's control sequences."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(value))


def print_rows(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> None:
    """In columns on a terminal, and separated by tabs for a program."""
    from rich.cells import cell_len, set_cell_size

    table = [["-" if cell is None else inert(cell) for cell in row] for row in [headings, *rows] if row]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(map(set_cell_size, row, widths)).rstrip() if sys.stdout.isatty() else "\t".join(row))


def progress_bar() -> "Progress":
    """Draws on standard error, and only if that is a terminal."""
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description:<10}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
