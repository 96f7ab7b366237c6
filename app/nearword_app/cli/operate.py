"""Commands that run the service."""

from pathlib import Path
from typing import Any

import typer

commands = typer.Typer()


@commands.command()
def serve(host: str | None = None, port: int | None = None, data_dir: Path | None = None) -> None:
    """Run the service."""
    from nearword.registry.settings import Settings
    from nearword_app import server

    given: dict[str, Any] = {"host": host, "port": port, "data_dir": data_dir}
    server.serve(Settings(**{name: value for name, value in given.items() if value is not None}))
