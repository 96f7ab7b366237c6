"""The fields that come with an upload, their checks, and their part of the OpenAPI document."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields as dataclass_fields
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from nearword.choices import Promote
from nearword.errors import InvalidInput
from nearword.options import Options
from nearword_app import reading_help
from nearword_app.http.errors import invalid
from nearword_app.http.parameters import did_you_mean

_OPTIONS = TypeAdapter(Options)
_OPTION_TYPES = {option.name: option.type for option in dataclass_fields(Options)}
_adapter = cache(TypeAdapter[Any])


class JobFields(BaseModel):
    wait: float = Field(0, ge=0, le=86_400, description="Seconds to wait for the job's end before replying.")
    promote: Promote = Field(
        "gated", description="Whether the new version goes live; `gated` if it passes the checks."
    )


class TrainFields(JobFields):
    model: str = Field("default", description="The model to add a version to.")
    base: str = Field("", description="`NAME@VERSION` whose training is to go on.")
    field: list[str] = Field([], fail_fast=True, description=reading_help.FIELD)
    encoding: str = Field("", description=reading_help.ENCODING)
    format: str = Field("", description=reading_help.FORMAT)
    id_field: str = Field("", description=reading_help.ID_FIELD)
    group_by: str = Field("", description=reading_help.GROUP_BY)
    texts: list[str] = Field([], fail_fast=True, description="The corpus itself, a document in each item.")
    uri: list[str] = Field(
        [],
        fail_fast=True,
        max_length=1000,
        description="A file or folder under one of the service's corpus prefixes. Repeatable.",
    )
    queries: list[Any] = Field([], description="A query log: queries, or records with `query` and `count`.")
    clicks: list[Any] = Field(
        [], description="Records with `query`, the document's `id` or `text`, and `count`."
    )
    queries_uri: list[str] = Field([], max_length=1000, description="As `uri`, for the query log.")
    clicks_uri: list[str] = Field([], max_length=1000, description="As `uri`, for the clicks.")


F = TypeVar("F", bound=BaseModel)


def parse_fields(
    given: Iterable[tuple[str, Any]], kind: type[F], with_options: bool = False
) -> tuple[F, Options]:
    known: dict[str, Any] = {name: field.annotation for name, field in kind.model_fields.items()}
    known |= _OPTION_TYPES if with_options else {}
    values: dict[str, Any] = {}
    for name, value in given:
        if name not in known:
            advice = did_you_mean(name, known) or f"The options are {', '.join(known)}."
            raise InvalidInput("invalid_option", f"There is no option {name[:100]!r}. {advice}")
        if value is None:
            continue
        if known[name] in (list[str], list[Any]):
            values.setdefault(name, []).extend(value if isinstance(value, list) else [value])
        elif _differ(known[name], values.setdefault(name, value), value):
            raise InvalidInput("invalid_option", f"`{name}` was given twice, with different values.")
    try:
        options = _OPTIONS.validate_python(
            {name: values.pop(name) for name in _OPTION_TYPES if name in values}
        )
        return kind(**values), options
    except ValidationError as error:
        raise invalid("invalid_option", error.errors()) from error


def _differ(annotation: Any, first: Any, second: Any) -> bool:
    """A query or a form gives as text what JSON gives as a number."""
    if first != second:
        with suppress(ValidationError):
            first, second = map(_adapter(annotation).validate_python, (first, second))
    return bool(first != second)


def openapi_for(
    kind: type[BaseModel], parts: Sequence[str], with_options: bool = False, required: bool = True
) -> dict[str, Any]:
    """Describes a route that reads its own body, which FastAPI cannot see into."""
    schemas = kind.model_json_schema()["properties"] | (
        _OPTIONS.json_schema()["properties"] if with_options else {}
    )
    schemas = {
        name: {key: value for key, value in schema.items() if key != "default" or value not in (None, "", [])}
        for name, schema in schemas.items()
    }
    file = {"type": "string", "format": "binary"}
    content: dict[str, Any] = {
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "properties": {part: {"type": "array", "items": file} for part in parts},
                "required": parts[:1] if required else [],
            }
        },
        "application/octet-stream": {"schema": file},
    }
    if "texts" in schemas:
        example = {"texts": ["The car drove down the road.", "A truck drove down the street."], "dim": 50}
        content["application/json"] = {
            "schema": {"type": "object", "properties": schemas},
            "example": example,
        }
    parameters = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in schemas.items()
        if name not in ("texts", *parts)
    ]
    if issubclass(kind, JobFields):
        meaning = "A repeated request with the same key gets the first one's job."
        parameters.append(
            {"name": "Idempotency-Key", "in": "header", "description": meaning, "schema": {"type": "string"}}
        )
    return {"parameters": parameters, "requestBody": {"required": required, "content": content}}
