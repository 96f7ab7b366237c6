"""Uploads on their way into the store. One is noted here first, so that a crash cannot strand its files."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from nearword.errors import Unavailable
from nearword.registry.database import Database
from nearword.registry.tables import uploads


def upload_key(job_id: str) -> str:
    return f"uploads/{job_id}"


@dataclass(frozen=True)
class Uploads:
    database: Database
    abandoned_seconds: float

    def begin(self, job_id: str) -> None:
        with self.database.write() as connection:
            connection.execute(insert(uploads).values(job=job_id, began_at=self.database.now))

    def abandoned(self) -> list[str]:
        """The ids of those that never became a job. From now on they cannot."""
        old = uploads.c.began_at < self.database.now - self.abandoned_seconds
        with self.database.write() as connection:
            connection.execute(update(uploads).where(old).values(abandoned=True))
            return list(connection.scalars(select(uploads.c.job).where(uploads.c.abandoned)))

    def forget(self, job_id: str) -> None:
        with self.database.write() as connection:
            connection.execute(delete(uploads).where(uploads.c.job == job_id))


def hand_to_job(connection: Connection, job_id: str) -> None:
    if not connection.execute(delete(uploads).where(uploads.c.job == job_id, ~uploads.c.abandoned)).rowcount:
        raise Unavailable(
            "upload_abandoned", "Storing the upload took longer than NEARWORD_ABANDONED_SECONDS."
        )
