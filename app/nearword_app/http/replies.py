"""JSON replies that skip FastAPI's validation and encoding, which cost more than a lookup."""

from collections.abc import Mapping
from typing import Any

import orjson
from fastapi import Response


def reply(
    content: Any,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    media_type: str = "application/json",
) -> Response:
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, media_type)


def reply_from(served: tuple[str, int, object], content: Mapping[str, Any]) -> Response:
    """Says which version answered."""
    return reply({"model": served[0], "version": served[1], **content})
