"""Compiles functions with Numba, and keeps the result for as long as their source stays the same."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import (
    CompileResultCacheImpl,
    FunctionCache,
    IndexDataCacheFile,
    UserWideCacheLocator,
)
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
REORDERED_SUMS = {"reassoc", "contract"}  # for `fastmath`: lets a dot product run in vector registers
_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (nearword[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_CACHED: list[Any] = []


def compiled(**options: Any) -> Callable[[F], F]:
    """`njit` for a function that Python calls: cached on disk, and run without the GIL."""

    def compile_lazily(function: F) -> F:
        dispatcher = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # no folder at all can be written, so each process compiles
            dispatcher._cache = _Cache(function)
            _CACHED.append(dispatcher)
        return cast(F, dispatcher)

    return compile_lazily


def step(function: F) -> F:
    """For a part of a compiled function that makes and returns no array. It spares the reference counts."""
    return cast(F, njit(_nrt=False, error_model="numpy", fastmath=REORDERED_SUMS)(function))


def load_cached() -> None:
    """Loads all the code that is on disk for the functions imported so far, and runs none."""
    for dispatcher in _CACHED:
        with suppress(Exception):  # a damaged file concerns only a caller of that function
            for signature in dispatcher._cache.signatures(dispatcher.targetctx):
                dispatcher.compile(signature)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view like that of a mapped file. Numba would compile a function again for an array that differs."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


class _TemporaryLocator(UserWideCacheLocator):
    """For when neither the package nor the home folder can be written."""

    def get_cache_path(self) -> str:
        private = Path(tempfile.gettempdir(), f"nearword-{os.getuid()}")
        private.mkdir(mode=0o700, exist_ok=True)
        if (status := private.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError  # someone else could put code there
        return str(private / self.get_suitable_cache_subpath(self._py_file))


class _Cache(FunctionCache):
    class _impl_class(CompileResultCacheImpl):
        _locator_classes = (*CompileResultCacheImpl._locator_classes, _TemporaryLocator)

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source = Path(function.__code__.co_filename)
        # Numba watches only the function's own file, though it compiles in all that the function calls.
        stamp = self._cache_file._source_stamp = _source_digest(source)
        # It also passes over a folder that it cannot write, such as the one that an image was built with.
        self._built = IndexDataCacheFile(
            str(source.with_name("__pycache__")), self._impl.filename_base, stamp
        )

    def signatures(self, context: Any) -> list[Any]:
        """Those that were compiled from this source, for this processor."""
        keys = self._cache_file._load_index() | self._built._load_index()
        return [key[0] for key in keys if key == self._index_key(key[0], context.codegen())]

    def _load_overload(self, signature: Any, context: Any) -> Any:
        key = self._index_key(signature, context.codegen())
        kept = self._cache_file.load(key) or self._built.load(key)
        return kept and self._impl.rebuild(context, kept)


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
