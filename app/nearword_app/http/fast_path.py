"""Calls the busiest routes directly, since FastAPI's way to them costs more than a search.

The routes stay ordinary ones: their signatures give both the OpenAPI document and the checks made here.
"""

from collections.abc import Iterable
from inspect import Parameter, signature
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError, create_model
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send


class FastPath:
    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute]) -> None:
        """The GET routes among `routes` must be async, take `request` and scalars, and return a Response."""
        self._app = app
        self._routes = {
            route.path: (route, _query_model(route).model_validate)
            for route in routes
            if isinstance(route, APIRoute) and route.methods == {"GET"}
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or scope["path"] not in self._routes:
            return await self._app(scope, receive, send)
        route, validate = self._routes[scope["path"]]
        try:
            query = validate(dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)))
        except ValidationError:
            return await self._app(scope, receive, send)  # so that errors are worded in one place
        scope["route"] = route
        response = await route.endpoint(Request(scope), **vars(query))
        await response(scope, receive, send)


def _query_model(route: APIRoute) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (each.annotation, ... if each.default is Parameter.empty else each.default)
        for name, each in signature(route.endpoint).parameters.items()
        if name != "request"
    }
    return create_model(route.name, __config__={"extra": "forbid"}, **fields)
