"""Which Celery workers are alive, and so which queue a job belongs in."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, or_, select

from nearword.choices import Queue
from nearword.db.database import Database, reads, writes
from nearword.db.jobs import Job
from nearword.db.schema import workers


@dataclass(frozen=True)
class Workers:
    database: Database
    lease_seconds: float

    @writes
    def check_in(self, connection: Connection, name: str, queues: Collection[Queue]) -> None:
        """With no queues, the worker leaves."""
        now = self.database.now
        connection.execute(delete(workers).where(or_(workers.c.name == name, workers.c.lease_until < now)))
        for queue in queues:
            connection.execute(
                insert(workers).values(name=name, queue=queue, lease_until=now + self.lease_seconds)
            )

    @reads
    def alive(self, connection: Connection) -> Counter[Queue]:
        query = select(workers.c.queue).where(workers.c.lease_until >= self.database.now)
        return Counter(connection.scalars(query))


def queue_for(job: Job, alive: Collection[Queue]) -> Queue:
    device = job.request.options.get("device", "auto") if job.kind == "train" else "cpu"
    return "gpu" if device == "cuda" or (device == "auto" and "gpu" in alive) else "cpu"


def waiting_for(job: Job, alive: Collection[Queue]) -> str | None:
    queue = queue_for(job, alive)
    if job.state != "queued" or queue in alive:
        return None
    return (
        f"A {queue.upper()} worker. None is alive, in reach of Redis and with room on its disk; "
        f"start one with `nearword worker --queue {queue}`."
    )
