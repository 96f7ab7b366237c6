"""Models and their versions: publishing, promotion, retention and deletion.

Every change first locks its model's row, so changes to one model happen one after another.
"""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, select, update

from nearword.db.catalog import Catalog, Entry, Located, removed_version, unknown_model
from nearword.db.database import Database, reads, writes
from nearword.db.jobs import OVERTAKEN, Job, cancel_unfinished, failed_the_gate, forget_samples, held_by
from nearword.db.names import Reference, parse_reference
from nearword.db.schema import jobs, model_data, models, versions
from nearword.errors import Conflict

RECENT = "recent"  # in a version's description, what only the gate reads


@dataclass(frozen=True)
class Candidate:
    """A model in the store that is not a version yet."""

    location: str
    description: dict[str, Any]
    scores: dict[str, Any]
    compared_with: int | None  # the version that was live
    changes: dict[str, Any] | None
    held_back: list[str]  # why it should not go live


class LiveVersionChanged(Exception):
    """The candidate must be compared again."""


@dataclass(frozen=True)
class Versions:
    database: Database
    keep: int

    @reads
    def catalog(self, connection: Connection, known: Catalog | None = None) -> Catalog:
        """The present catalog, which is `known` itself if nothing has changed."""
        if known and known.revision == connection.scalar(
            select(func.coalesce(func.sum(models.c.revision), 0))
        ):
            return known
        return _catalog(connection)

    @reads
    def describe(self, connection: Connection, name: str | None = None) -> list[dict[str, Any]]:
        """Each model that has versions, or the named one, with its versions, the newest first."""
        query = (
            select(versions, models.c.live_version, jobs.c.held_back)
            .join(models, models.c.name == versions.c.model)
            .outerjoin(jobs, jobs.c.id == versions.c.job)
        )
        query = query.where(versions.c.model == name) if name else query
        found: dict[str, dict[str, Any]] = {}
        for row in connection.execute(query.order_by(versions.c.model, versions.c.version.desc())):
            model = found.setdefault(row.model, {"name": row.model, "live": row.live_version, "versions": []})
            facts = ("version", "pinned", "job", "created_at", "scores", "changes")
            model["versions"].append(
                {"live": row.version == row.live_version, **{fact: getattr(row, fact) for fact in facts}}
                | {"was_live": row.live_at is not None, "held_back": row.held_back or []}
                | {"text_dim": row.description["dim"]}  # unless it says otherwise
                | {name: value for name, value in row.description.items() if name != RECENT}
            )
        if name and not found:
            raise unknown_model(name)
        return list(found.values())

    @reads
    def live_ages(self, connection: Connection) -> dict[str, float]:
        """By model, the seconds since its live version was made."""
        is_live = and_(models.c.name == versions.c.model, models.c.live_version == versions.c.version)
        return dict(
            connection.execute(
                select(models.c.name, self.database.now - versions.c.created_at).where(is_live)
            ).all()
        )

    @reads
    def held_back_jobs(self, connection: Connection) -> dict[str, int]:
        """By model, how many the gate has held back since a version last went live."""
        found = dict.fromkeys(connection.scalars(select(versions.c.model).distinct()), 0)
        is_later = and_(jobs.c.model == models.c.name, jobs.c.number > models.c.decided_through)
        for row in connection.execute(
            select(jobs.c.model, jobs.c.held_back).where(is_later, ~jobs.c.promoted)
        ):
            found[row.model] = found.get(row.model, 0) + failed_the_gate(row.held_back)
        return found

    @reads
    def description(self, connection: Connection, located: Located) -> dict[str, Any]:
        if (found := connection.scalar(select(versions.c.description).where(_row(located)))) is None:
            raise removed_version(located.name, located.version)
        return dict(found)

    @writes
    def publish(self, connection: Connection, /, job: Job, candidate: Candidate, **facts: Any) -> int | None:
        """Ends the job with a new version. None if the attempt has lost the job."""
        name, now = job.model, self.database.now
        connection.execute(self.database.insert(models).values(name=name).on_conflict_do_nothing())
        model = lock_model(connection, name)
        held_back = candidate.held_back
        if job.number <= model.decided_through:
            held_back = [OVERTAKEN]
        elif model.live_version != candidate.compared_with:
            raise LiveVersionChanged
        version = model.last_version + 1
        outcome = {
            "state": "succeeded",
            "version": version,
            "promoted": not held_back,
            "held_back": held_back or None,
            "notify_at": now if failed_the_gate(held_back) else None,
        }
        ended = facts | outcome | {"phase": "done", "progress": 1, "finished_at": now}
        if not connection.execute(update(jobs).where(held_by(job)).values(ended)).rowcount:
            return None
        kept = {fact: getattr(candidate, fact) for fact in ("location", "description", "scores", "changes")}
        kept |= {"created_at": now, "live_at": None if held_back else now}
        connection.execute(insert(versions).values(model=name, version=version, job=job.id, **kept))
        live = {} if held_back else {"live_version": version, "decided_through": job.number}
        _set(connection, name, last_version=version, **live)
        self._retain(connection, name, model.live_version if held_back else version)
        return int(version)

    @writes
    def promote(self, connection: Connection, name: str, version: int) -> None:
        """Makes a version live. No job that was submitted earlier will replace it."""
        set_live(connection, name, version, self.database.now)

    @writes
    def pin(self, connection: Connection, reference: Reference, pinned: bool) -> int:
        located = _lock_version(connection, reference)
        connection.execute(update(versions).where(_row(located)).values(pinned=pinned))
        return located.version

    @writes
    def add_scores(self, connection: Connection, reference: Reference, scores: dict[str, Any]) -> None:
        located = _lock_version(connection, reference)
        known = connection.execute(select(versions.c.scores).where(_row(located))).scalar_one()
        connection.execute(update(versions).where(_row(located)).values(scores=known | scores))

    @writes
    def delete_version(self, connection: Connection, reference: Reference) -> None:
        located = _lock_version(connection, reference)
        name, version, _ = located
        if version == lock_model(connection, name).live_version:
            raise Conflict("version_is_live", f"{name}@{version} is live. Promote another version first.")
        _check_unpinned(connection, _row(located))
        connection.execute(delete(versions).where(_row(located)))

    @writes
    def delete_model(self, connection: Connection, name: str) -> None:
        lock_model(connection, name)
        _check_unpinned(connection, versions.c.model == name)
        # First, so that a job which is publishing either loses its row or has its version deleted.
        had_jobs = cancel_unfinished(connection, name, self.database.now)
        had_versions = connection.execute(delete(versions).where(versions.c.model == name)).rowcount
        if not (forget_samples(connection, name) or had_versions or had_jobs):
            raise unknown_model(name)
        connection.execute(delete(model_data).where(model_data.c.model == name))
        _set(connection, name, live_version=None, decided_through=_last_job(connection))

    def _retain(self, connection: Connection, name: str, live: int | None) -> None:
        """Keeps the newest versions, those last live, pinned ones and those that waiting jobs build on."""
        ours = versions.c.model == name
        last, newest = select(versions.c.version).where(ours).limit(self.keep), versions.c.version.desc()
        last_live = last.where(versions.c.live_at.is_not(None)).order_by(versions.c.live_at.desc(), newest)
        waiting = connection.scalars(select(jobs.c.request).where(jobs.c.finished_at.is_(None)))
        bases = [parse_reference(request["base"]) for request in waiting if request.get("base")]
        kept = [*connection.scalars(last.order_by(newest)), *connection.scalars(last_live), live or 0]
        kept += [base.version for base in bases if base.name == name]
        connection.execute(delete(versions).where(ours, ~versions.c.pinned, versions.c.version.not_in(kept)))


def lock_model(connection: Connection, name: str) -> Any:
    """Returns its row, with the revision raised so that replicas follow the change."""
    raised = update(models).where(models.c.name == name).values(revision=models.c.revision + 1)
    return connection.execute(raised.returning(models)).first()


def set_live(connection: Connection, name: str, version: int, now: ColumnElement[float]) -> None:
    located = _lock_version(connection, Reference(name, version))
    connection.execute(update(versions).where(_row(located)).values(live_at=now))
    _set(connection, name, live_version=version, decided_through=_last_job(connection))


def _lock_version(connection: Connection, reference: Reference) -> Located:
    lock_model(connection, reference.name)
    return _catalog(connection, models.c.name == reference.name).locate(reference)


def _set(connection: Connection, name: str, **values: Any) -> None:
    connection.execute(update(models).where(models.c.name == name).values(values))


def _row(located: Located) -> ColumnElement[bool]:
    return and_(versions.c.model == located.name, versions.c.version == located.version)


def _last_job(connection: Connection) -> int:
    return connection.scalar(select(func.max(jobs.c.number))) or 0


def _check_unpinned(connection: Connection, where: ColumnElement[bool]) -> None:
    if row := connection.execute(
        select(versions.c.model, versions.c.version).where(where, versions.c.pinned)
    ).first():
        name = f"{row.model}@{row.version}"
        raise Conflict("version_is_pinned", f"{name} is pinned. Unpin it with DELETE /models/{name}/pin.")


def _catalog(connection: Connection, *where: ColumnElement[bool]) -> Catalog:
    joined = models.outerjoin(versions, models.c.name == versions.c.model)
    query = select(models, versions.c.version, versions.c.location).select_from(joined).where(*where)
    entries: dict[str, Entry] = {}
    for row in connection.execute(query):
        entry = entries.setdefault(row.name, Entry(row.revision, row.last_version, row.live_version))
        if row.version:
            entry.locations[row.version] = row.location
    return Catalog(sum(entry.revision for entry in entries.values()), entries)
