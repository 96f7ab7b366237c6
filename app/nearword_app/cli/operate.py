"""Commands that run the service."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from nearword import choices

if TYPE_CHECKING:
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
    with _settings(data_dir=data_dir) as settings:
        from nearword.registry import Registry

        Registry(settings).database.migrate()


@contextmanager
def _settings(**given: Any) -> Iterator["Settings"]:
    """What is wrong with them, or with what they point to, ends the command with a message."""
    from nearword.errors import NearwordError
    from nearword.logs import start_logging, with_cause
    from nearword.settings import load_settings

    try:
        settings = load_settings(**given)
        start_logging(settings.log_level)
        yield settings
    except (NearwordError, OSError) as error:
        typer.echo(f"Error: {with_cause(error)}", err=True)
        raise typer.Exit(1) from error
