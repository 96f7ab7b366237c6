"""Puts the application together and serves it."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from socket import socket

import faiss
import uvicorn
from fastapi import Depends, FastAPI
from starlette.types import ASGIApp

from nearword.settings import Settings
from nearword_app.http.access import Access, describe_keys
from nearword_app.http.errors import PROBLEMS, handle_errors
from nearword_app.http.fast_path import FastPath
from nearword_app.http.middleware import Middleware
from nearword_app.http.parameters import refuse_unknown
from nearword_app.routes import (
    evaluation,
    jobs,
    lists,
    lookups,
    model_files,
    models,
    page,
    probes,
    projection,
    queries,
    synonyms,
    texts,
    train,
)
from nearword_app.service.service import Service


def create_app(service: Service, access: Access) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        faiss.omp_set_num_threads(1)  # for this thread alone, which must never wait for a busy core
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
    handle_errors(app)
    for module in (
        lookups,
        queries,
        texts,
        projection,
        train,
        jobs,
        models,
        evaluation,
        model_files,
        synonyms,
        lists,
    ):
        app.include_router(module.router, dependencies=[Depends(refuse_unknown)])
    app.include_router(probes.router)
    app.include_router(page.router)
    if access.has_keys:
        describe_keys(app.openapi())
    return Middleware(FastPath(app, [*lookups.router.routes, *queries.router.routes]), service, access)


def serve(settings: Settings) -> None:
    access, service = Access(settings), Service(settings)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket] | None = None) -> None:
            service.stopping.set()  # requests that wait for a job reply now
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(service, access),
        host=settings.host,
        port=settings.port,
        access_log=False,
        log_config=None,
        proxy_headers=False,
        timeout_graceful_shutdown=20,
        timeout_keep_alive=75,  # longer than a load balancer's, so that it is the one to close
        ws="none",
        server_header=False,
    )
    # A full collection holds requests up, so it skips all that was imported, and comes seldom.
    gc.freeze()
    gc.set_threshold(2000, 10, 100)
    with suppress(KeyboardInterrupt):
        Server(config).run()
