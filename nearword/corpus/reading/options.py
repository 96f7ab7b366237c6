"""Reading options and their checks."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from nearword.errors import InvalidInput

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "xlsx", "xml", "html")


@dataclass(frozen=True)
class ReadOptions:
    """How to find the text in a corpus's files."""

    field: tuple[str, ...] = ()
    encoding: str | None = None
    format: str | None = None
    id_field: str | None = None
    group_by: str | None = None
    items: bool = False  # the training option of that name

    def __post_init__(self) -> None:
        # Paths pass through arrays by themselves, so `tags[]` is `tags`.
        paths = [re.sub(r"\[\*?\]", "", path).strip() for path in self.field]
        object.__setattr__(self, "field", tuple(dict.fromkeys(filter(None, paths))))
        if self.format not in (None, *FORMATS):
            raise _refuse(f"`format` is {self.format!r}; choose one of {', '.join(FORMATS)}.")
        for name in ("field", "id_field", "group_by"):
            if getattr(self, name) and self.format in ("text", "html"):
                raise _refuse(f"`{name}` has no effect with format={self.format}; leave it out.")
        if self.items and self.format == "html":
            raise _refuse("`items` does not go with format=html: a page holds no baskets.")
        if self.id_field and self.group_by:
            raise _refuse("`id_field` has no effect with `group_by`, whose value is a document's id.")
        try:
            b"\0\0\0\0".decode(self.encoding or "utf-8", "ignore")
        except (LookupError, ValueError) as error:
            raise _refuse(
                f"`encoding` is {self.encoding!r}; name a text encoding, such as utf-16, cp1251 or cp949."
            ) from error

    def as_dict(self) -> dict[str, Any]:
        """The options that are set; `ReadOptions(**options.as_dict())` gives them back."""
        return {name: value for name, value in asdict(self).items() if value}

    def check_fits_texts(self) -> None:
        if for_files := [name for name in self.as_dict() if name != "items"]:
            raise _refuse(f"`{for_files[0]}` is for files, not `texts`.")


def _refuse(detail: str) -> InvalidInput:
    return InvalidInput("invalid_option", detail)
