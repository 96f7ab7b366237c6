"""Connections, transactions, the database's clock and migrations."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, Table, create_engine, event, literal_column
from sqlalchemy.dialects import postgresql, sqlite


class Database:
    def __init__(self, url: str) -> None:
        self.engine = create_engine(url)
        self._sqlite = self.engine.dialect.name == "sqlite"
        if self._sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        seconds = (
            "((julianday('now') - 2440587.5) * 86400)"
            if self._sqlite
            else "date_part('epoch', clock_timestamp())"
        )
        self.now: ColumnElement[float] = literal_column(seconds, Double)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if self._sqlite:
                # Take the write lock now: a read lock that needs upgrading fails instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can be given an ON CONFLICT clause."""
        return sqlite.insert(table) if self._sqlite else postgresql.insert(table)

    def migrate(self) -> None:
        from alembic import command, config

        with self.write() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option(
                "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
            )
            command.upgrade(alembic, "head")


def _prepare_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA busy_timeout = 30000")
    connection.execute("PRAGMA journal_mode = WAL")
