"""Refuses a query parameter that a call does not take, since a slip in its name would be silently ignored."""

from collections.abc import Iterable
from difflib import get_close_matches

from fastapi import Request

from nearword.errors import InvalidInput


async def refuse_unknown(request: Request) -> None:
    route = request.scope["route"]
    if not request.query_params or route.openapi_extra:  # such a route reads and checks its own
        return
    operation = request.app.openapi()["paths"][route.path][
        "get" if request.method == "HEAD" else request.method.lower()
    ]
    known = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    for name in request.query_params.keys() - known:
        advice = did_you_mean(name, known) or f"This call takes {', '.join(known) or 'none'}."
        raise InvalidInput("invalid_request", f"There is no parameter {name[:100]!r}. {advice}")


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    close = get_close_matches(name[:100], known, 1)
    return f"Did you mean `{close[0]}`?" if close else None
