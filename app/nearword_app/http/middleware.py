"""What every request passes through: its id, the guards, the metrics and the log.

It is plain ASGI and does little, since a lookup itself takes well under a millisecond.
"""

import logging
import re
import secrets
from itertools import count
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearword.logs import log_context
from nearword_app.http.access import Access, is_write
from nearword_app.http.body_limits import Body
from nearword_app.http.errors import reply_to
from nearword_app.service.service import Service

_USABLE_ID = re.compile(rb"[\w.:=-]{1,128}").fullmatch
log = logging.getLogger("nearword_app.requests")


class Middleware:
    def __init__(self, app: ASGIApp, service: Service, access: Access) -> None:
        self._app, self._access, self._service = app, access, service
        self._observe, self._log_all = service.metrics.observe, service.registry.settings.access_log
        self._ids = map(f"{secrets.token_hex(6)}-%x".encode().__mod__, count())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = perf_counter(), 0
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        given_id = headers.get(b"x-request-id")
        request_id = given_id if given_id and _USABLE_ID(given_id) else next(self._ids)
        log_context.set({"request_id": request_id.decode()})
        scope["nearword.service"] = self._service
        body = scope["nearword.body"] = Body(method, receive, headers, self._service.limits)

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id)]
                if body.is_long_and_unread:
                    message["headers"].append((b"connection", b"close"))
            await send(message)

        try:
            self._access.check(method, path, headers)
            await self._app(scope, body, sending)
        except Exception as error:
            if not status:
                await reply_to(error)(scope, receive, sending)
            elif status < 400 and not isinstance(error, ClientDisconnect):
                raise  # the reply was cut short; any other has already explained the error
        finally:
            seconds, route = perf_counter() - began, getattr(scope.get("route"), "path", "")
            self._observe(method, route, status, seconds)
            if self._log_all or (status >= 400 and status != 404) or is_write(method, path):
                # Never the query, which holds what users searched for.
                facts = {"method": method, "path": path, "status": status, "seconds": round(seconds, 4)}
                log.info("Request", extra={"facts": facts})
