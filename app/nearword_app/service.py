"""What routes work with: the registry, the open models, and threads for slow calls."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import Request

from nearword.errors import Overloaded
from nearword.limits import usable_cores
from nearword.registry.registry import Registry
from nearword.registry.serving import Served, ServedModels
from nearword.registry.settings import Settings
from nearword_worker import embedded

T = TypeVar("T")
_MOST_WAITING = 64


class Service:
    def __init__(self, settings: Settings) -> None:
        self.registry = Registry(settings)
        self.registry.database.migrate()
        self.limits = settings.limits
        self.models = ServedModels(self.registry)
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._pool, self._waiting = ThreadPoolExecutor(max(2, usable_cores())), 0

    @contextmanager
    def running(self) -> Iterator[None]:
        threads = [
            threading.Thread(target=self.models.follow, args=(self._stopping,)),
            threading.Thread(target=embedded.work, args=(self.registry, self._wake, self._stopping)),
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._wake.set()
            for thread in threads:
                thread.join()

    def announce(self, job_id: str) -> None:
        """Tells the workers of a new job."""
        self._wake.set()

    async def model(self, reference: str) -> Served:
        """One version of one model. Take it once in a request, so that the reply cannot mix versions."""
        return self.models.if_open(reference) or await self.slow(lambda: self.models.get(reference))

    async def slow(self, work: Callable[[], T]) -> T:
        """Runs heavy computation off the event loop, or refuses if too much is waiting."""
        if self._waiting >= _MOST_WAITING:
            raise Overloaded("overloaded", "Too many slow requests are waiting. Try again shortly.")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        finally:
            self._waiting -= 1


def service_of(request: Request) -> Service:
    """A plain call, since FastAPI's dependencies would cost a lookup more than its search does."""
    service: Service = request.app.state.service
    return service
