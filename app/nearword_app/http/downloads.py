"""A large reply that is made as it is sent."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress

from fastapi import Response
from starlette.types import Receive, Scope, Send

from nearword_app.service.disconnects import while_connected
from nearword_app.service.lanes import Lane

_SEND_BYTES = 1 << 16


class Download(Response):
    """It holds memory only in its turn, which ends if the caller leaves or stops reading."""

    media_type = "application/octet-stream"

    def __init__(
        self, make: Callable[[], Iterator[bytes]], name: str, lane: Lane, stall_seconds: float
    ) -> None:
        self._make, self._lane, self._stall_seconds = make, lane, stall_seconds
        self.status_code, self.background = 200, None
        self.init_headers({"Content-Disposition": f'attachment; filename="{name}"'})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(TimeoutError):  # the server closes a connection whose reply is left unfinished
            await while_connected(receive, self._send(send))

    async def _send(self, send: Send) -> None:
        async with self._lane.turn():
            blocks = await self._lane.in_thread(self._make)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            try:
                while (block := await self._lane.in_thread(lambda: next(blocks, None))) is not None:
                    for at in range(0, len(block), _SEND_BYTES):
                        async with asyncio.timeout(self._stall_seconds):
                            part = block[at : at + _SEND_BYTES]
                            await send({"type": "http.response.body", "body": part, "more_body": True})
            finally:
                blocks, block = iter(()), None  # or an error's traceback would keep them
            await send({"type": "http.response.body"})
