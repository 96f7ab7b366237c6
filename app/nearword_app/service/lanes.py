"""Threads for one kind of work, so that one kind holds up no other."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import TypeVar

from nearword.errors import Overloaded

T = TypeVar("T")


class Lane:
    """Only the event loop uses it."""

    def __init__(self, threads: int, most: int) -> None:
        self._pool, self._turns, self._most = ThreadPoolExecutor(threads), asyncio.Semaphore(threads), most
        self.size = 0  # calls that run or wait

    async def run(self, work: Callable[[], T]) -> T:
        async with self.turn():
            return await self.in_thread(work)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits for a thread and keeps it, or refuses if too many calls are waiting."""
        if self.size >= self._most:
            raise Overloaded("overloaded", "Too many slow requests are waiting. Try again shortly.")
        self.size += 1
        try:
            async with self._turns:
                yield
        finally:
            self.size -= 1

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, copy_context().run, work)
