"""Puts the application together and serves it."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from importlib.metadata import version
from socket import socket

import uvicorn
from fastapi import FastAPI

from nearword.registry.settings import Settings
from nearword_app import routes
from nearword_app.access import Access, describe_keys
from nearword_app.gate import Gate
from nearword_app.problems import PROBLEMS, handle_errors
from nearword_app.service import Service


def create_app(settings: Settings) -> FastAPI:
    access = Access(settings)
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
    app.add_middleware(Gate, service=service, access=access)
    handle_errors(app)
    # Routes are matched in order, so the busiest come first.
    for name in sorted(
        (module.name for module in pkgutil.iter_modules(routes.__path__)), key=lambda name: name != "lookups"
    ):
        app.include_router(import_module(f"{routes.__name__}.{name}").router)
    if settings.read_keys or settings.write_keys:
        describe_keys(app.openapi())
    return app


def serve(settings: Settings) -> None:
    app = create_app(settings)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket] | None = None) -> None:
            app.state.service.stopping.set()  # requests that wait for a job reply now
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        host=settings.host,
        port=settings.port,
        access_log=False,
        log_config=None,
        proxy_headers=False,
        timeout_graceful_shutdown=20,
        timeout_keep_alive=75,  # longer than a load balancer's, so that it is the one to close
        ws="none",
    )
    with suppress(KeyboardInterrupt):
        Server(config).run()
