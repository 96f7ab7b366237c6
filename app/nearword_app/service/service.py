"""What routes work with: the registry, the open models, and threads for slow calls."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from fastapi import Request

from nearword.db.jobs import Job
from nearword.limits import usable_cores
from nearword.periodic import PeriodicTask, running
from nearword.registry import Registry
from nearword.search.resolve import Resolved
from nearword.search.similar import Filters, Similar
from nearword.settings import Settings
from nearword_app.service.batching import NeighbourBatcher
from nearword_app.service.disconnects import while_connected
from nearword_app.service.lanes import Lane
from nearword_app.service.metrics import Metrics
from nearword_app.service.served_models import POLL_SECONDS, Served, ServedModels
from nearword_worker.embedded import EmbeddedWorker
from nearword_worker.sweeper import Sweeper

T = TypeVar("T")
_QUICK_WORDS, _QUICK_K, _QUICK_NUMBERS = 16, 100, 100_000_000


class Service:
    def __init__(self, settings: Settings) -> None:
        self.registry = Registry(settings)
        self.registry.database.migrate()
        self.limits = settings.limits
        self.models = ServedModels(self.registry)
        self.warm, self.stopping = threading.Event(), threading.Event()
        self._slow = Lane(max(2, usable_cores()), settings.backlog)
        self._bulk, self.downloads = Lane(2, settings.backlog), Lane(4, settings.backlog)
        self._opening = Lane(4, 4 * settings.backlog)  # apart, so that a slow S3 holds up no other call
        self._batcher = NeighbourBatcher()
        lanes = self._slow, self._bulk, self.downloads
        self.metrics = Metrics(self.registry, self.models, lambda: sum(lane.size for lane in lanes))

        sweeper = Sweeper(self.registry)
        self._tasks = [
            PeriodicTask(self.models.refresh, POLL_SECONDS),
            PeriodicTask(self._open_ahead, POLL_SECONDS / 4),
            *sweeper.tasks,
        ]
        self.announce: Callable[[Job], None]
        if settings.broker_url:
            from nearword_worker.celery.broker import Broker

            self.announce = Broker(self.registry).announce
        else:
            worker = EmbeddedWorker(self.registry, sweeper, self.stopping)
            self.announce = worker.announce
            self._tasks.append(worker.task)

    @contextmanager
    def running(self) -> Iterator[None]:
        with closing(self.registry.database), running(self._tasks, self.stopping):
            yield

    async def model(self, reference: str) -> Served:
        """One version of one model. Take it once in a request, so that the reply cannot mix versions."""
        return self.models.if_open(reference) or await self._opening.run(lambda: self.models.get(reference))

    async def slow(self, work: Callable[[], T]) -> T:
        """Runs heavy computation off the event loop, or refuses if too much is waiting."""
        return await self._slow.run(work)

    async def bulk(self, request: Request, work: Callable[[Callable[[], bool]], T]) -> T:
        """Runs work over a whole model, apart from lookups. Read the request's body first.

        `work` is given a function that says whether the caller has left. Its result is then ignored.
        """
        left = threading.Event()
        try:
            return await while_connected(request.receive, self._bulk.run(lambda: work(left.is_set)))
        finally:
            left.set()

    async def search(self, served: Served, words: int, k: int, work: Callable[[], T]) -> T:
        """Runs work that finds k results for so many words: at once, if a thread would cost more."""
        return work() if _is_quick(served, words, k) else await self.slow(work)

    async def neighbours(self, served: Served, word: Resolved, filters: Filters) -> Similar:
        if _is_quick(served, 1, filters.k):
            return await self._batcher.neighbours(served.model, word, filters)
        return (await self.slow(lambda: served.model.neighbours([word], filters)))[0]

    def _open_ahead(self) -> None:
        try:
            self.models.open_ahead()
        finally:
            self.warm.set()


def _is_quick(served: Served, words: int, k: int) -> bool:
    numbers = words * math.prod(served.model.stored.units.shape) if k else 0
    return words <= _QUICK_WORDS and k <= _QUICK_K and numbers <= _QUICK_NUMBERS


def words_in(text: str) -> int:
    """Roughly."""
    return 1 + len(text) // 6


def service_of(request: Request) -> Service:
    """A plain call, since FastAPI's dependencies would cost a lookup more than its search does."""
    service: Service = request.scope["nearword.service"]
    return service
