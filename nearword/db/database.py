"""Connections, transactions, the database's clock and migrations."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Double,
    Table,
    create_engine,
    event,
    exc,
    literal_column,
    make_url,
)
from sqlalchemy.dialects import postgresql, sqlite
from tenacity import Retrying

from nearword.errors import Conflict, InvalidInput, Unavailable
from nearword.outages import NO_RETRIES

# A server that is gone must be noticed in seconds. The URL's own values come first.
_POSTGRESQL = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "10"}
_MIGRATION_LOCK = int.from_bytes(b"nearword")


class Database:
    def __init__(self, url: str | Path, retries: Retrying = NO_RETRIES) -> None:
        """`url` may be the path of a SQLite file."""
        self.retries = retries
        try:
            parsed = URL.create("sqlite", database=str(url)) if isinstance(url, Path) else make_url(url)
        except (exc.ArgumentError, ValueError):
            raise InvalidInput(
                "bad_setting", "NEARWORD_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME."
            ) from None
        self._sqlite = parsed.get_backend_name() == "sqlite"
        if self._sqlite:
            if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
                raise InvalidInput(
                    "old_sqlite",
                    f"This Python has SQLite {sqlite3.sqlite_version}, and nearword needs 3.35 or later. "
                    "Use a newer build of Python, or PostgreSQL through NEARWORD_DATABASE_URL.",
                )
            self.engine = create_engine(parsed)
            event.listen(self.engine, "connect", _prepare_sqlite)
            seconds = "((julianday('now') - 2440587.5) * 86400)"
        else:
            parsed = parsed.set(drivername="postgresql+psycopg", query={**_POSTGRESQL, **parsed.query})
            self.engine = create_engine(parsed, pool_pre_ping=True, pool_timeout=5)
            seconds = "date_part('epoch', clock_timestamp())"
        self.now: ColumnElement[float] = literal_column(seconds, Double)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with _explaining(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """All of its reads see one moment."""
        with self.read() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with _explaining(), self.engine.begin() as connection:
            if self._sqlite:
                # Take the write lock now: a read lock that needs upgrading fails instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that vanishes must not keep its row locks.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15s'")
            yield connection

    def close(self) -> None:
        """Leaves SQLite's file complete by itself, with nothing only in its write-ahead log."""
        if self._sqlite:
            with suppress(Unavailable), self.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.engine.dispose()

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can be given an ON CONFLICT clause."""
        return sqlite.insert(table) if self._sqlite else postgresql.insert(table)

    def migrate(self, revision: str = "head") -> None:
        """Brings the schema up to date. Any number of processes may do so at once."""
        from alembic import command, config, util

        with self.write() as connection:
            if not self._sqlite:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option(
                "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
            )
            try:
                command.upgrade(alembic, revision)
            except util.CommandError as error:
                raise Conflict(
                    "unknown_schema",
                    "The database belongs to a later release of nearword, or to another program.",
                ) from error


class _Repository(Protocol):
    @property
    def database(self) -> Database: ...


R = TypeVar("R", bound=_Repository)
P = ParamSpec("P")
T = TypeVar("T")


def reads(method: Callable[Concatenate[R, Connection, P], T]) -> Callable[Concatenate[R, P], T]:
    """Gives a method a connection, and calls it again after an outage if the database is set to."""
    return _connected(method, Database.read)


def writes(method: Callable[Concatenate[R, Connection, P], T]) -> Callable[Concatenate[R, P], T]:
    """As `reads`, in one transaction."""
    return _connected(method, Database.write)


def _connected(
    method: Callable[..., T], connect: Callable[[Database], AbstractContextManager[Connection]]
) -> Callable[..., T]:
    @wraps(method)
    def retried(self: _Repository, *arguments: Any, **named: Any) -> T:
        def once() -> T:
            with connect(self.database) as connection:
                return method(self, connection, *arguments, **named)

        return self.database.retries(once)

    return retried


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except exc.DataError as error:
        raise InvalidInput("invalid_request", "A name is too long or holds a NUL character.") from error
    except (exc.DBAPIError, exc.TimeoutError) as error:
        is_outage = isinstance(error, exc.OperationalError | exc.TimeoutError) or error.connection_invalidated
        if not is_outage:
            raise
        raise Unavailable("database_outage", "The database cannot be used at present.") from error


def _prepare_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA busy_timeout = 30000")
    connection.execute("PRAGMA secure_delete = ON")  # so that a deleted sample leaves the file
    connection.execute("PRAGMA journal_mode = WAL")
