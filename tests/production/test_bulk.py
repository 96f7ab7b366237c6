"""Work over a whole model keeps out of the way of lookups, and ends when its caller leaves."""

import asyncio
import re
import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
from fastapi import Request
from starlette.requests import ClientDisconnect

from nearword.settings import Settings
from nearword_app.service.service import Service
from tests.support.registry import finish, open_registry, start
from tests.support.server import wait_for


def test_bulk_work_has_its_own_lane_and_is_told_when_its_caller_leaves(tmp_path):
    service, began, ended = Service(Settings(data_dir=tmp_path)), [], threading.Semaphore(0)

    def endless(cancelled):
        began.append(True)
        wait_for(cancelled)
        ended.release()

    async def scenario():
        callers = [asyncio.Queue() for _ in range(7)]
        staying, *leaving = (Request({"type": "http"}, caller.get) for caller in callers)
        calls = [asyncio.create_task(service.bulk(request, endless)) for request in leaving]
        await asyncio.to_thread(wait_for, lambda: len(began) == 2)
        assert await service.slow(lambda: "looked up") == "looked up"
        for caller, call in zip(callers[:0:-1], calls[::-1], strict=True):
            caller.put_nowait({"type": "http.disconnect"})
            with pytest.raises(ClientDisconnect):
                await call
        assert await service.bulk(staying, lambda cancelled: cancelled()) is False

    asyncio.run(scenario())
    assert ended.acquire(timeout=60) and ended.acquire(timeout=60)
    assert len(began) == 2


def test_stalled_exports_are_counted_wait_their_turn_and_are_ended(start_server, tmp_path):
    registry = open_registry(tmp_path / "data")
    finish(registry, start(registry))
    server = start_server(log=tmp_path / "log", stall_seconds=2)

    def backlog():
        return float(re.search(r"\nnearword_backlog (.*)", server.get("/metrics").text)[1])

    def stall(stack):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        connection.sendall(b"GET /models/m/export HTTP/1.1\r\nHost: localhost\r\n\r\n")

    with ExitStack() as leaving:
        for _ in range(30):
            stall(leaving)
        wait_for(lambda: backlog() > 4)
    wait_for(lambda: not backlog())

    with server.stream("GET", "/models/m/export") as stalled:
        wait_for(lambda: not backlog())
        with pytest.raises(httpx.RemoteProtocolError):
            stalled.read()
    assert "Traceback" not in server.log.read_text()
