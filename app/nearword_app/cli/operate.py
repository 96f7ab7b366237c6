"""Commands that run the service."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from nearword import choices

if TYPE_CHECKING:
    from nearword.registry import Registry
    from nearword.settings import Settings

commands = typer.Typer()

DataDir = Annotated[
    Path | None, typer.Option(help="Where local files are kept.", show_default="nearword-data")
]


QueueName = StrEnum("QueueName", get_args(choices.Queue))  # type: ignore[misc]  # Typer takes no list of Literal


@commands.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Any address but loopback needs API keys.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(show_default="8000")] = None,
    data_dir: DataDir = None,
) -> None:
    """Run the service. It also runs the jobs, unless NEARWORD_BROKER_URL is set."""
    with _settings(host=host, port=port, data_dir=data_dir) as settings:
        from nearword_app import server

        server.serve(settings)


@commands.command()
def worker(
    queue: Annotated[
        list[QueueName] | None,
        typer.Option(help="The jobs to take. Repeatable.", show_default="cpu, and gpu if there is one"),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Run jobs from the Celery broker at NEARWORD_BROKER_URL, one at a time."""
    with _settings(data_dir=data_dir) as settings:
        from nearword_worker.celery.consumer import consume

        consume(settings, [cast(choices.Queue, name.value) for name in queue or ()])


@commands.command()
def migrate(data_dir: DataDir = None) -> None:
    """Bring the database's schema up to date. `serve` and `worker` also do so when they start."""
    with _registry(data_dir):
        pass


@commands.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")], data_dir: DataDir = None) -> None:
    """Copy every model, with its versions, lists and jobs. The service may be running."""
    with _registry(data_dir, must_exist=True) as registry:
        from nearword.backup import back_up

        typer.echo(f"Backed up {back_up(registry, folder):,} versions to {folder}.")


@commands.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="What `nearword backup` wrote.")], data_dir: DataDir = None
) -> None:
    """Bring back a backup's versions, live versions and lists. The service may be running."""
    with _registry(data_dir) as registry:
        from nearword import backup

        typer.echo(f"Restored {backup.restore(registry, folder):,} versions from {folder}.")


@contextmanager
def _registry(data_dir: Path | None, must_exist: bool = False) -> Iterator["Registry"]:
    with _settings(data_dir=data_dir) as settings:
        from nearword.registry import Registry

        registry = Registry.existing(settings) if must_exist else Registry(settings)
        with closing(registry.database):
            registry.database.migrate()
            yield registry


@contextmanager
def _settings(**given: Any) -> Iterator["Settings"]:
    """What is wrong with them, or with what they point to, ends the command with a message."""
    from nearword.errors import NearwordError
    from nearword.limits import usable_cores
    from nearword.logs import start_logging, with_cause
    from nearword.settings import load_settings

    # OpenMP and BLAS read this as they load, here and in jobs. Left alone, they ignore a container's quota.
    os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))
    try:
        settings = load_settings(**given)
        start_logging(settings.log_level)
        yield settings
    except (NearwordError, OSError) as error:
        typer.echo(f"Error: {with_cause(error)}", err=True)
        raise typer.Exit(1) from error
