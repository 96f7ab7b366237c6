"""Model names, and references to versions: `NAME`, `NAME@live` or `NAME@VERSION`."""

import re
from functools import lru_cache
from typing import NamedTuple

from nearword.errors import InvalidInput

NAME_PATTERN = "[a-z0-9][a-z0-9._-]{0,63}"
_REFERENCE = re.compile(rf"({NAME_PATTERN})(?:@(?:live|([1-9][0-9]{{0,8}})))?")


class Reference(NamedTuple):
    name: str
    version: int | None  # None for the live one


@lru_cache(256)
def parse_reference(text: str) -> Reference:
    if match := _REFERENCE.fullmatch(text):
        return Reference(match[1], int(match[2]) if match[2] else None)
    raise InvalidInput(
        "invalid_model_name",
        f"{text[:100]!r} names no model. Write NAME or NAME@VERSION; a name matches {NAME_PATTERN}.",
    )


def check_name(text: str) -> str:
    if "@" in text:
        raise InvalidInput("invalid_model_name", "This call takes a model's name without a version.")
    return parse_reference(text).name
