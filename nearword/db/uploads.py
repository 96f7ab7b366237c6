"""Uploads on their way into the store. One is noted here first, so that a crash cannot strand its files."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from nearword.db.database import Database, reads, writes
from nearword.db.schema import uploads
from nearword.errors import Unavailable


@dataclass(frozen=True)
class Uploads:
    database: Database
    abandoned_seconds: float

    @writes
    def begin(self, connection: Connection, job_id: str) -> None:
        connection.execute(insert(uploads).values(job=job_id, began_at=self.database.now))

    @reads
    def pending(self, connection: Connection) -> set[str]:
        return set(connection.scalars(select(uploads.c.job)))

    @writes
    def abandoned(self, connection: Connection) -> list[str]:
        """The ids of those that never became a job. From now on they cannot."""
        old = uploads.c.began_at < self.database.now - self.abandoned_seconds
        connection.execute(update(uploads).where(old).values(abandoned=True))
        return list(connection.scalars(select(uploads.c.job).where(uploads.c.abandoned)))

    @writes
    def forget(self, connection: Connection, job_id: str) -> None:
        connection.execute(delete(uploads).where(uploads.c.job == job_id))


def hand_to_job(connection: Connection, job_id: str) -> None:
    if not connection.execute(delete(uploads).where(uploads.c.job == job_id, ~uploads.c.abandoned)).rowcount:
        raise Unavailable(
            "upload_abandoned", "Storing the upload took longer than NEARWORD_ABANDONED_SECONDS."
        )
