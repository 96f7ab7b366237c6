"""The job table. A row is the truth about its job, and each attempt's writes are fenced by its number."""

from dataclasses import dataclass
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, and_, func, insert, select, update

from nearword.errors import Conflict, NearwordError, NotFound, Overloaded
from nearword.registry.database import Database
from nearword.registry.tables import jobs

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Promote = Literal["gated", "always", "never"]
UNFINISHED = ("queued", "running")
_MOST_CRASHES = 3


class JobRequest(BaseModel):
    """What was asked for. It is stored, so a new field needs a default."""

    files: list[str]  # their names as uploaded; the n-th is stored as `n` in the job's upload folder
    options: dict[str, Any] = {}
    reading: dict[str, Any] = {}  # the fields of ReadOptions
    promote: Promote = "gated"
    base: str | None = None  # NAME@VERSION


class Job(BaseModel):
    number: int
    id: str
    kind: Literal["train", "import"]
    state: State
    model: str
    request: JobRequest
    attempt: int
    crashes: int
    phase: str | None
    progress: float
    words_per_second: int | None
    losses: list[float] | None
    options: dict[str, Any] | None
    corpus: dict[str, Any] | None
    error: dict[str, str] | None
    version: int | None
    promoted: bool | None
    held_back: list[str] | None
    created_at: float
    started_at: float | None
    finished_at: float | None


def new_job_id() -> str:
    return uuid4().hex


def upload_key(job_id: str) -> str:
    return f"uploads/{job_id}"


def held_by(job: Job) -> ColumnElement[bool]:
    """True while this attempt still owns the job."""
    return and_(jobs.c.id == job.id, jobs.c.attempt == job.attempt, jobs.c.state == "running")


@dataclass(frozen=True)
class Jobs:
    database: Database
    lease_seconds: float
    most_queued: int

    def check_room(self) -> None:
        with self.database.read() as connection:
            queued = connection.scalar(select(func.count()).where(jobs.c.state == "queued")) or 0
        if queued >= self.most_queued:
            raise Overloaded("queue_full", f"{queued:,} jobs are waiting. Try again later, or cancel some.")

    def submit(self, job_id: str, kind: str, model: str, request: JobRequest) -> Job:
        row = {"id": job_id, "kind": kind, "model": model, "state": "queued", "options": request.options}
        with self.database.write() as connection:
            connection.execute(
                insert(jobs).values(**row, request=request.model_dump(), created_at=self.database.now)
            )
            return _get(connection, job_id)

    def get(self, job_id: str) -> Job:
        with self.database.read() as connection:
            return _get(connection, job_id)

    def recent(self, limit: int, model: str | None = None, state: State | None = None) -> list[Job]:
        filters = {name: value for name, value in (("model", model), ("state", state)) if value}
        query = select(jobs).filter_by(**filters).order_by(jobs.c.number.desc()).limit(limit)
        with self.database.read() as connection:
            return [Job(**row) for row in connection.execute(query).mappings()]

    def unfinished(self) -> list[Job]:
        query = select(jobs).where(jobs.c.state.in_(UNFINISHED)).order_by(jobs.c.number)
        with self.database.read() as connection:
            return [Job(**row) for row in connection.execute(query).mappings()]

    def cancel(self, job_id: str) -> Job:
        unfinished = and_(jobs.c.id == job_id, jobs.c.state.in_(UNFINISHED))
        job = self._change(unfinished, **self._ended("cancelled")) or self.get(job_id)
        if job.state != "cancelled":
            raise Conflict("job_ended", f"The job has already {job.state}, so it cannot be cancelled.")
        return job

    def claim(self, job_id: str) -> Job | None:
        """Starts a new attempt, unless the job is not waiting for one."""
        return self._change(
            and_(jobs.c.id == job_id, jobs.c.state == "queued"),
            state="running",
            phase="starting",
            attempt=jobs.c.attempt + 1,
            started_at=self.database.now,
            lease_until=self.database.now + self.lease_seconds,
        )

    def renew(self, job: Job, **facts: Any) -> bool:
        """Extends the lease and records progress. False if the attempt has lost the job."""
        return bool(self._change(held_by(job), lease_until=self.database.now + self.lease_seconds, **facts))

    def fail(self, job: Job, error: NearwordError, **facts: Any) -> None:
        self._change(held_by(job), **(facts | self._ended("failed", error)))

    def release(self, job: Job) -> None:
        """Puts the job back in the queue, without blame."""
        self._change(held_by(job), **_WAITING)

    def record_crash(self, job: Job, cause: str, *also: ColumnElement[bool]) -> None:
        if job.crashes + 1 < _MOST_CRASHES:
            values = _WAITING
        else:
            error = NearwordError(
                "crashed", f"The job crashed {_MOST_CRASHES} times. The last time, {cause}."
            )
            values = self._ended("failed", error)
        self._change(and_(held_by(job), *also), crashes=job.crashes + 1, **values)

    def requeue_lapsed(self) -> None:
        lapsed = jobs.c.lease_until < self.database.now
        with self.database.read() as connection:
            rows = connection.execute(select(jobs).where(jobs.c.state == "running", lapsed)).mappings().all()
        for row in rows:
            self.record_crash(Job(**row), "its worker stopped answering", lapsed)

    def _ended(self, state: State, error: NearwordError | None = None) -> dict[str, Any]:
        stored = error and {"kind": type(error).__name__, "code": error.code, "detail": error.detail}
        return {"state": state, "error": stored, "finished_at": self.database.now}

    def _change(self, where: ColumnElement[bool], **values: Any) -> Job | None:
        with self.database.write() as connection:
            row = (
                connection.execute(update(jobs).where(where).values(values).returning(jobs))
                .mappings()
                .first()
            )
        return Job(**row) if row else None


_WAITING: dict[str, Any] = {"state": "queued", "phase": None, "progress": 0, "words_per_second": None}


def _get(connection: Connection, job_id: str) -> Job:
    row = connection.execute(select(jobs).where(jobs.c.id == job_id)).mappings().first()
    if row is None:
        raise NotFound("unknown_job", f"There is no job {job_id[:100]!r}. GET /jobs lists the recent ones.")
    return Job(**row)
