"""Compiles functions with Numba, and keeps the result for as long as their source stays the same."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])
REORDERED_SUMS = {"reassoc", "contract"}  # for `fastmath`: lets a dot product run in vector registers
_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (nearword[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def compiled(**options: Any) -> Callable[[F], F]:
    """`njit` for a function that Python calls: cached on disk, and run without the GIL."""

    def compile_lazily(function: F) -> F:
        dispatcher = njit(nogil=True, **options)(function)
        dispatcher._cache = FunctionCache(function)
        # Numba watches only the function's own file, though it compiles in all that the function calls.
        dispatcher._cache._cache_file._source_stamp = _source_digest(Path(function.__code__.co_filename))
        return cast(F, dispatcher)

    return compile_lazily


@cache
def _source_digest(module: Path) -> bytes:
    """Of a module and of all in the package that it imports, however indirectly."""
    source = module.read_text("utf-8")
    digest = hashlib.sha256(source.encode())
    for package, names in _IMPORT.findall(source):
        path = _ROOT.joinpath(*package.split("."))
        for imported in (path, *(path / name for name in re.findall(r"\w+", names))):
            if imported.with_suffix(".py").is_file():
                digest.update(_source_digest(imported.with_suffix(".py")))
    return digest.digest()
