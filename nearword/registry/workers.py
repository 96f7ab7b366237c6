"""Which Celery workers are alive, and so which queue a job belongs in."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, insert, or_, select

from nearword.registry.database import Database
from nearword.registry.jobs import Job
from nearword.registry.tables import workers

Queue = Literal["cpu", "gpu"]


@dataclass(frozen=True)
class Workers:
    database: Database
    lease_seconds: float

    def check_in(self, name: str, queues: Collection[Queue]) -> None:
        """With no queues, the worker leaves."""
        now = self.database.now
        with self.database.write() as connection:
            connection.execute(
                delete(workers).where(or_(workers.c.name == name, workers.c.lease_until < now))
            )
            for queue in queues:
                connection.execute(
                    insert(workers).values(name=name, queue=queue, lease_until=now + self.lease_seconds)
                )

    def alive(self) -> Counter[Queue]:
        query = select(workers.c.queue).where(workers.c.lease_until >= self.database.now)
        with self.database.read() as connection:
            return Counter(connection.scalars(query))


def queue_for(job: Job, alive: Collection[Queue]) -> Queue:
    device = job.request.options.get("device", "auto") if job.kind == "train" else "cpu"
    return "gpu" if device == "cuda" or (device == "auto" and "gpu" in alive) else "cpu"


def waiting_for(job: Job, alive: Collection[Queue]) -> str | None:
    queue = queue_for(job, alive)
    if job.state != "queued" or queue in alive:
        return None
    return (
        f"A {queue.upper()} worker. None is alive and in reach of Redis; start one with "
        f"`nearword worker --queue {queue}`."
    )
