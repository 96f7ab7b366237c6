"""Errors become RFC 9457 problem documents here, and nowhere else."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from nearword import errors
from nearword_app.replies import reply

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
    return _problem(_STATUS.get(type(error), 500), error.code, error.detail, None, **extra)


def invalid(code: str, faults: Iterable[Mapping[str, Any]]) -> errors.InvalidInput:
    """One error from pydantic's list of them."""
    described = []
    for fault in list(faults)[:10]:
        where = ".".join(str(part) for part in fault["loc"] if part not in ("query", "path", "body"))
        described.append(f"`{where or 'body'}`: {fault['msg']}.")
    return errors.InvalidInput(code, " ".join(described))


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.NearwordError)
    async def known(_: Request, error: errors.NearwordError) -> Response:
        return problem_reply(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return problem_reply(invalid("invalid_request", error.errors()))

    @app.exception_handler(HTTPException)
    async def from_framework(_: Request, error: HTTPException) -> Response:
        return _problem(
            error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail, error.headers
        )

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return _problem(500, "internal_error", "Something went wrong; the service's log has the cause.", None)


def _problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None, **extra: Any
) -> Response:
    detail = detail.encode(errors="backslashreplace").decode()
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return reply(problem.model_dump() | extra, status, headers, "application/problem+json")
