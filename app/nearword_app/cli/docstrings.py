"""Real text that every Python has with it: the standard library's docstrings."""

import ast
import re
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path

_LEFT_OUT = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def modules() -> list[Path]:
    root = Path(sysconfig.get_path("stdlib"))
    packages = [folder for folder in root.iterdir() if folder.name not in _LEFT_OUT]
    found = [*root.glob("*.py"), *(file for folder in packages for file in folder.rglob("*.py"))]
    return sorted(file for file in found if _LEFT_OUT.isdisjoint(file.relative_to(root).parts))


def paragraphs(module: Path) -> Iterator[str]:
    """Each on one line, without the examples, which are code."""
    with warnings.catch_warnings(action="ignore"):
        nodes: list[ast.AST] = [ast.parse(module.read_bytes())]
    for node in nodes:
        if isinstance(node, _DOCUMENTED):
            nodes += node.body
            for paragraph in re.split(r"\n\s*\n", ast.get_docstring(node) or ""):
                if words := paragraph.partition(">>>")[0].split():
                    yield " ".join(words)
