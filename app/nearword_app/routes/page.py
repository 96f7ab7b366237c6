"""The explorer page, its files, and the two calls that only it makes."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from nearword_app.http.replies import reply
from nearword_app.service.examples import examples_of
from nearword_app.service.service import service_of

router = APIRouter(include_in_schema=False)

_FILES = StaticFiles(directory=Path(__file__).parents[1] / "static")
_HEADERS = {
    # With Trusted Types the browser itself refuses to parse any string, and so any word, as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgrade would mix old modules with new ones
}


@router.get("/")
async def page(request: Request) -> Response:
    return await static_file(request, "index.html")


@router.get("/static/{name:path}")
async def static_file(request: Request, name: str) -> Response:
    response = await _FILES.get_response(name, request.scope)
    response.headers.update(_HEADERS)
    return response


@router.get("/page/examples")
async def examples(request: Request, model: str = "default") -> Response:
    service = service_of(request)
    served = await service.model(model)
    return reply((await service.slow(lambda: examples_of(served.model)))._asdict())


@router.get("/page/teachers")
async def teachers(request: Request) -> Response:
    return reply({"teachers": service_of(request).registry.settings.teachers})
