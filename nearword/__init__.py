"""Word vectors learnt from your own text.

Most public names load on first use, so that `nearword.training` and the command line start without FAISS.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nearword.opensearch import opensearch_query

__all__ = [
    "Model",
    "NearwordError",
    "Options",
    "evaluate",
    "export",
    "load",
    "open_published",
    "opensearch_query",
    "train",
]

if TYPE_CHECKING:
    from nearword.api import Model, NearwordError, Options, evaluate, export, load, open_published, train
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("nearword.api"), name)

    def __dir__() -> list[str]:
        return __all__
