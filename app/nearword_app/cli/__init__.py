"""The `nearword` command. Commands import what they need when they run, so that `--help` is quick."""

import typer

from nearword_app.cli import operate

app = typer.Typer(no_args_is_help=True, add_completion=False)
app.add_typer(operate.commands)


@app.callback()
def nearword() -> None:
    """Learns word vectors from your text and serves them."""


def main() -> None:
    app()
