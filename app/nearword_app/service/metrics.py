"""What Prometheus reads from one replica."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import get_args

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily

from nearword.choices import Queue
from nearword.db.jobs import State
from nearword.errors import Unavailable
from nearword.registry import Registry
from nearword_app.service.served_models import ServedModels

_BUCKETS = (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE"})  # a caller must not be able to add series


class Metrics:
    def __init__(self, registry: Registry, models: ServedModels, backlog: Callable[[], int]) -> None:
        self._registry, self._models, self._backlog = registry, models, backlog
        self._collectors = CollectorRegistry()
        ProcessCollector(registry=self._collectors)
        self._collectors.register(self)
        requests = Histogram(
            "nearword_request_seconds",
            "The time to answer a request.",
            ("method", "route", "status"),
            buckets=_BUCKETS,
            registry=self._collectors,
        )
        self._series = lru_cache(1024)(requests.labels)

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._series(method if method in _METHODS else "", route, status).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._collectors)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        sizes, in_step = self._models.sizes(), self._models.is_in_step()
        yield GaugeMetricFamily("nearword_loaded_models", "Versions that are open.", len(sizes))
        yield GaugeMetricFamily("nearword_loaded_bytes", "The size of the open versions.", sum(sizes))
        yield GaugeMetricFamily(
            "nearword_models_behind", "Models whose live version does not answer.", self._models.behind()
        )
        yield GaugeMetricFamily("nearword_backlog", "Slow calls that run or wait.", self._backlog())
        yield GaugeMetricFamily("nearword_database_up", "Whether the database answers.", in_step)
        if in_step:
            with suppress(Unavailable):
                jobs, workers = self._registry.jobs.counts(), self._registry.workers.alive()
                yield _by("state", "nearword_jobs", "Jobs.", {s: jobs.get(s, 0) for s in get_args(State)})
                yield _by(
                    "queue", "nearword_workers", "Live workers.", {q: workers[q] for q in get_args(Queue)}
                )
                versions = self._registry.versions
                age = "The time since the live version was made."
                yield _by("model", "nearword_live_version_age_seconds", age, versions.live_ages())
                held = "Jobs that the gate has held back since a version last went live."
                yield _by("model", "nearword_held_back_jobs", held, versions.held_back_jobs())


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
