"""The `nearword` command. Commands import what they need when they run, so that `--help` is quick."""

import sys

import typer

from nearword.errors import NearwordError
from nearword_app.cli import demo, jobs, lists, lookups, models, operate
from nearword_app.cli.output import Exit, Failure, say

# Typer's help in Rich would take longer to import than all the rest.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)
for module in (demo, jobs, lists, lookups, models, operate):
    app.add_typer(module.commands)


@app.callback()
def nearword() -> None:
    """Learns word vectors from your text and serves them.

    Start with `nearword demo`. Other than `demo`, `serve`, `worker`, `migrate`, `backup` and `restore`, the
    commands call a running service.
    """


def main() -> None:
    try:
        app(prog_name="nearword")
    except (Failure, NearwordError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(error.status if isinstance(error, Failure) else Exit.FAILED)
