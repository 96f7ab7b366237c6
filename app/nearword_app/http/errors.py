"""Errors become RFC 9457 problem documents here, and nowhere else."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from nearword import errors
from nearword.logs import with_cause
from nearword.storage.store import as_full_disk
from nearword_app.http.replies import reply

_STATUS = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Gone: 410,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.Overloaded: 429,
    errors.Unavailable: 503,
    errors.OutOfSpace: 507,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}
log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "A problem",
        "content": {"application/problem+json": {"schema": Problem.model_json_schema()}},
    }
    for status in ("4XX", "5XX")
}


def problem_reply(error: errors.NearwordError, **extra: Any) -> Response:
    status = _STATUS.get(type(error), 500)
    return _problem(status, error.code, error.detail, _HEADERS.get(status), **extra)


def invalid(code: str, faults: Iterable[Mapping[str, Any]]) -> errors.InvalidInput:
    """One error from pydantic's list of them."""
    described = []
    for fault in list(faults)[:10]:
        where = ".".join(str(part) for part in fault["loc"] if part not in ("query", "path", "body"))
        described.append(f"`{where or 'body'}`: {fault['msg']}.")
    return errors.InvalidInput(code, " ".join(described))


def reply_to(error: BaseException) -> Response:
    if isinstance(error, errors.NearwordError):
        if isinstance(error, errors.Unavailable) and error.__cause__:
            log.warning("%s", with_cause(error))
        return problem_reply(error)
    if isinstance(error, RequestValidationError):
        return problem_reply(invalid("invalid_request", error.errors()))
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, errors.NearwordError):  # FastAPI wraps what reading a body raises
            return problem_reply(error.__cause__)
        return _problem(
            error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail, error.headers
        )
    if isinstance(error, ClientDisconnect):
        return _problem(400, "bad_upload", "The connection closed before the request's end.", None)
    if full := as_full_disk(error):
        return problem_reply(full)
    log.error("A request failed", exc_info=error)
    return _problem(500, "internal_error", "Something went wrong; the service's log has the cause.", None)


def handle_errors(app: FastAPI) -> None:
    """Replaces FastAPI's own replies."""

    async def handle(_: Request, error: Exception) -> Response:
        return reply_to(error)

    for kind in (HTTPException, RequestValidationError, errors.NearwordError, Exception):
        app.add_exception_handler(kind, handle)


def _problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None, **extra: Any
) -> Response:
    detail = detail.encode(errors="backslashreplace").decode()
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return reply(problem.model_dump() | extra, status, headers, "application/problem+json")
