"""The values that calls choose from. This imports nothing heavy, so the command line can show them."""

from typing import Any, Literal, get_args

from nearword.errors import InvalidInput

Resolve = Literal["auto", "subword", "exact"]
Match = Literal["exact", "corrected", "subword"]
AnalogyMethod = Literal["add", "mul"]
ExportFormat = Literal["fasttext", "word2vec", "word2vec-binary", "compact"]
Promote = Literal["gated", "always", "never"]
Queue = Literal["cpu", "gpu"]
Source = Literal["accept", "spelling", "forms", "clicks", "teacher", "corpus"]
RuleKind = Literal["misspellings", "forms", "clicks", "related"]
ListName = Literal["accept", "reject", "protect", "block", "corrections"]
RuleFormat = Literal["solr", "csv", "json"]


def check_choice(name: str, value: object, kind: Any, code: str = "invalid_request") -> None:
    """`kind` is a `Literal`."""
    if value not in (choices := get_args(kind)):
        raise InvalidInput(code, f"`{name}` is {value!r}; choose one of {', '.join(choices)}.")
