"""The rows that a backup holds, and how they go back into a database."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Table, delete, insert, select, update

from nearword.db.database import Database, writes
from nearword.db.schema import jobs, model_data, models, versions
from nearword.db.uploads import hand_to_job
from nearword.db.versions import lock_model, set_live

Row = dict[str, Any]


@dataclass
class ModelRows:
    """All that the database holds about one model, but for jobs that have not ended."""

    model: list[Row] = field(default_factory=list)  # none until a job has published
    versions: list[Row] = field(default_factory=list)
    data: list[Row] = field(default_factory=list)
    jobs: list[Row] = field(default_factory=list)

    def tables(self) -> dict[Table, list[Row]]:
        return {models: self.model, versions: self.versions, model_data: self.data, jobs: self.jobs}


@dataclass(frozen=True)
class Snapshots:
    database: Database

    def take(self) -> dict[str, ModelRows]:
        """By model, as of one moment."""
        found = defaultdict[str, ModelRows](ModelRows)
        with self.database.snapshot() as connection:
            for table in ModelRows().tables():
                query = select(table).order_by(*table.primary_key)
                query = query.where(jobs.c.finished_at.is_not(None)) if table is jobs else query
                for row in connection.execute(query).mappings():
                    found[row["name" if table is models else "model"]].tables()[table].append(dict(row))
        return dict(found)

    @writes
    def fill(self, connection: Connection, snapshot: Iterable[ModelRows]) -> None:
        """Of an empty database."""
        for rows in snapshot:
            for table, values in rows.tables().items():
                if values:
                    connection.execute(insert(table), values)

    @writes
    def restore(
        self, connection: Connection, rows: ModelRows, locations: Mapping[int, str], gap: int, upload_id: str
    ) -> None:
        """Adds the versions in `locations`, and puts the live version and the lists back as they were.

        The next `gap` version numbers are never used.
        """
        hand_to_job(connection, upload_id)
        for job in rows.jobs:
            renumbered = {name: value for name, value in job.items() if name != "number"}
            connection.execute(self.database.insert(jobs).values(renumbered).on_conflict_do_nothing())
        for model in rows.model:
            name = model["name"]
            connection.execute(self.database.insert(models).values(name=name).on_conflict_do_nothing())
            last = max(lock_model(connection, name).last_version, model["last_version"] + gap)
            connection.execute(update(models).where(models.c.name == name).values(last_version=last))
            for version in rows.versions:
                if location := locations.get(version["version"]):
                    self._put_version(connection, version | {"location": location})
            if model["live_version"]:
                set_live(connection, name, model["live_version"], self.database.now)
            if rows.versions:
                connection.execute(delete(model_data).where(model_data.c.model == name))
                for data in rows.data:
                    connection.execute(insert(model_data).values(data))

    def _put_version(self, connection: Connection, version: Row) -> None:
        connection.execute(
            self.database.insert(versions)
            .values(version)
            .on_conflict_do_update(
                index_elements=versions.primary_key, set_={"location": version["location"]}
            )
        )
