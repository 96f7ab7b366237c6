"""Puts the application together and serves it."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from nearword.registry.settings import Settings
from nearword_app import routes
from nearword_app.problems import PROBLEMS, handle_errors
from nearword_app.service import Service


def create_app(settings: Settings) -> FastAPI:
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            yield

    app = FastAPI(
        title="nearword",
        summary="Learns word vectors from your text and serves them to your search backend.",
        version=version("nearword"),
        lifespan=lifespan,
        responses=PROBLEMS,
        redoc_url=None,
    )
    app.state.service = service
    handle_errors(app)
    # Routes are matched in order, so the busiest come first.
    for name in sorted(
        (module.name for module in pkgutil.iter_modules(routes.__path__)), key=lambda name: name != "lookups"
    ):
        app.include_router(import_module(f"{routes.__name__}.{name}").router)
    return app


def serve(settings: Settings) -> None:
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        access_log=False,
        timeout_graceful_shutdown=10,
    )
