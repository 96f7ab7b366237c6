"""The job table. A row is the truth about its job, and each attempt's writes are fenced by its number."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, and_, func, select, update

from nearword.choices import Promote
from nearword.db.database import Database, reads, writes
from nearword.db.schema import jobs
from nearword.db.uploads import hand_to_job
from nearword.errors import Conflict, NearwordError, NotFound, Overloaded

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
_MOST_CRASHES = 3
_NOTICE_SECONDS = 86_400  # after which nobody is waiting to hear of a job
_SAMPLES = ("sample", "unknown_id_examples")  # anywhere in a job's `corpus`
_QUOTED = re.compile("“.*”", re.DOTALL)  # in one of the gate's reasons
# Why a version is not live, when the gate is not the cause.
NOT_ASKED = "The request said promote=never."
OVERTAKEN = "A later job, promotion or deletion decided which version is live."


class JobRequest(BaseModel):
    """What was asked for. It is stored, so a new field needs a default."""

    files: list[str]  # their names as uploaded; the n-th is stored as `n` in the job's upload folder
    parts: list[str] = []  # which each file was sent as; read it through `Job.uploaded`
    uris: list[str] = []
    log_uris: dict[str, list[str]] = {}  # by part
    options: dict[str, Any] = {}
    reading: dict[str, Any] = {}  # the fields of ReadOptions
    promote: Promote = "gated"
    base: str | None = None  # NAME@VERSION


class Idempotency(NamedTuple):
    """Makes a submission safe to repeat. Both are SHA-256 digests."""

    idempotency_key: str
    fingerprint: str


class Job(BaseModel):
    number: int
    id: str
    kind: Literal["train", "import"]
    state: State
    model: str
    request: JobRequest
    attempt: int
    crashes: int
    fingerprint: str | None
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

    def uploaded(self) -> list[tuple[str, str]]:
        """The part and the name of each file that came with the request."""
        names, usual = self.request.files, "corpus" if self.kind == "train" else "file"
        return list(zip(self.request.parts or [usual] * len(names), names, strict=True))


def new_job_id() -> str:
    return uuid4().hex


def failed_the_gate(held_back: list[str] | None) -> bool:
    return bool(held_back) and held_back not in ([NOT_ASKED], [OVERTAKEN])


def held_by(job: Job) -> ColumnElement[bool]:
    """True while this attempt still owns the job."""
    return and_(jobs.c.id == job.id, jobs.c.attempt == job.attempt, jobs.c.state == "running")


def _ended(state: State, now: ColumnElement[float], error: NearwordError | None = None) -> dict[str, Any]:
    stored = error and {
        "kind": type(error).__name__,
        "code": error.code,
        "detail": error.detail.encode(errors="backslashreplace").decode(),
    }
    return {"state": state, "error": stored, "finished_at": now, "notify_at": now if error else None}


def cancel_unfinished(connection: Connection, model: str, now: ColumnElement[float]) -> bool:
    """Whether the model had any such job."""
    unfinished = update(jobs).where(jobs.c.model == model, jobs.c.state.in_(UNFINISHED))
    return bool(connection.execute(unfinished.values(_ended("cancelled", now))).rowcount)


def forget_samples(connection: Connection, name: str) -> bool:
    """Takes all that they quote of its text out of the model's jobs. Whether there was any."""
    rows = connection.execute(select(jobs.c.id, jobs.c.corpus, jobs.c.held_back).where(jobs.c.model == name))
    found = False
    for row in rows.all():
        corpus = _without_samples(row.corpus)
        held_back = row.held_back and [_QUOTED.sub("“…”", reason) for reason in row.held_back]
        if (corpus, held_back) != (row.corpus, row.held_back):
            connection.execute(update(jobs).filter_by(id=row.id).values(corpus=corpus, held_back=held_back))
            found = True
    return found


def _without_samples(report: Any) -> Any:
    if not isinstance(report, dict):
        return report
    return {name: [] if name in _SAMPLES else _without_samples(value) for name, value in report.items()}


@dataclass(frozen=True)
class Jobs:
    database: Database
    lease_seconds: float
    most_queued: int

    @reads
    def check_room(self, connection: Connection) -> None:
        queued = connection.scalar(select(func.count()).where(jobs.c.state == "queued")) or 0
        if queued >= self.most_queued:
            raise Overloaded("queue_full", f"{queued:,} jobs are waiting. Try again later, or cancel some.")

    @writes
    def submit(
        self,
        connection: Connection,
        job_id: str,
        kind: str,
        model: str,
        request: JobRequest,
        idempotency: Idempotency | None = None,
    ) -> Job:
        """Queues a job whose upload has begun and is stored. A repeat gives the first job instead."""
        row = {"id": job_id, "kind": kind, "model": model, "state": "queued", "options": request.options}
        row |= {"request": request.model_dump(), **(idempotency._asdict() if idempotency else {})}
        new = self.database.insert(jobs).values(**row, created_at=self.database.now)
        if created := connection.execute(new.on_conflict_do_nothing().returning(jobs)).mappings().first():
            hand_to_job(connection, job_id)
            return Job(**created)
        earlier = idempotency and self.repeated(idempotency)
        assert earlier
        return earlier

    def with_key(self, idempotency_key: str) -> Job | None:
        return next(iter(self._select(jobs.c.idempotency_key == idempotency_key)), None)

    def repeated(self, idempotency: Idempotency) -> Job | None:
        job = self.with_key(idempotency.idempotency_key)
        if job and job.fingerprint != idempotency.fingerprint:
            raise Conflict(
                "idempotency_key_reused",
                f"This Idempotency-Key started job {job.id} with another corpus or other options.",
            )
        return job

    def get(self, job_id: str) -> Job:
        if found := job_id.isalnum() and self._select(jobs.c.id == job_id):
            return found[0]
        raise NotFound("unknown_job", f"There is no job {job_id[:100]!r}. GET /jobs lists the recent ones.")

    @reads
    def counts(self, connection: Connection) -> dict[str, int]:
        """By state."""
        rows = connection.execute(select(jobs.c.state, func.count()).group_by(jobs.c.state))
        return dict(rows.all())

    @reads
    def recent(
        self, connection: Connection, limit: int, model: str | None = None, state: State | None = None
    ) -> list[Job]:
        filters = {name: value for name, value in (("model", model), ("state", state)) if value}
        query = select(jobs).filter_by(**filters).order_by(jobs.c.number.desc()).limit(limit)
        return [Job(**row) for row in connection.execute(query).mappings()]

    def queued(self) -> list[Job]:
        return self._select(jobs.c.state == "queued")

    def lapsed(self) -> list[Job]:
        return self._select(jobs.c.state == "running", jobs.c.lease_until < self.database.now)

    def cancel(self, job_id: str) -> Job:
        unfinished = and_(jobs.c.id == self.get(job_id).id, jobs.c.state.in_(UNFINISHED))
        job = self._change(unfinished, **_ended("cancelled", self.database.now)) or self.get(job_id)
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
        self._change(held_by(job), **(facts | _ended("failed", self.database.now, error)))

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
            values = _ended("failed", self.database.now, error)
        self._change(and_(held_by(job), *also), crashes=job.crashes + 1, **values)

    def requeue_if_lapsed(self, job: Job) -> None:
        self.record_crash(job, "its worker stopped answering", jobs.c.lease_until < self.database.now)

    def claim_notice(self, seconds: float) -> Job | None:
        """A job that the webhook is due to hear of. No other process is given it for so many seconds."""
        now = self.database.now
        is_due = and_(jobs.c.notify_at <= now, jobs.c.finished_at > now - _NOTICE_SECONDS)
        for job in self._select(is_due):
            if claimed := self._change(and_(jobs.c.id == job.id, is_due), notify_at=now + seconds):
                return claimed
        return None

    def reschedule_notice(self, job: Job, seconds: float | None) -> None:
        """After so long, or never."""
        self._change(jobs.c.id == job.id, notify_at=seconds and self.database.now + seconds)

    @reads
    def _select(self, connection: Connection, *where: ColumnElement[bool]) -> list[Job]:
        rows = connection.execute(select(jobs).where(*where).order_by(jobs.c.number)).mappings()
        return [Job(**row) for row in rows]

    @writes
    def _change(self, connection: Connection, /, where: ColumnElement[bool], **values: Any) -> Job | None:
        row = connection.execute(update(jobs).where(where).values(values).returning(jobs)).mappings().first()
        return Job(**row) if row else None


_WAITING: dict[str, Any] = {"state": "queued", "phase": None, "progress": 0, "words_per_second": None}
