"""Flags that several commands share. Typer reads a command's flags from its signature, so these extend it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nearword.errors import InvalidInput
from nearword.options import Options, value_type
from nearword_app import reading_help
from nearword_app.cli.output import Exit, Failure

if TYPE_CHECKING:
    from nearword_app.cli.client import Client

Command = Callable[..., None]

Model = Annotated[str, Option("--model", "-m", help="NAME for the live version, or NAME@VERSION.")]
Files = Annotated[list[Path] | None, Argument(metavar="FILE", exists=True, dir_okay=False)]


def files_option(help: str) -> Any:
    return Option(metavar="FILE", exists=True, dir_okay=False, help=f"{help} Repeatable.")


@dataclass
class Remote:
    """The service to call, and how to show its replies."""

    url: Annotated[str, Option(envvar="NEARWORD_URL", help="The service.")] = "http://127.0.0.1:8000"
    api_key: Annotated[str | None, Option(envvar="NEARWORD_API_KEY", help="If the service wants one.")] = None
    as_json: Annotated[bool, Option("--json", help="Print the service's reply as JSON.")] = False

    @cached_property
    def client(self) -> "Client":
        from nearword_app.cli.client import Client

        return Client(self.url, self.api_key)

    def show(self, reply: Any, as_text: Callable[[Any], object]) -> None:
        if self.as_json:
            print(json.dumps(reply, ensure_ascii=False))
        else:
            as_text(reply)


@dataclass
class Reading:
    """How to find the text in a corpus's files."""

    field: Annotated[list[str] | None, Option(help=reading_help.FIELD)] = None
    encoding: Annotated[str | None, Option(help=reading_help.ENCODING)] = None
    format: Annotated[str | None, Option(help=reading_help.FORMAT)] = None
    id_field: Annotated[str | None, Option(help=reading_help.ID_FIELD)] = None
    group_by: Annotated[str | None, Option(help=reading_help.GROUP_BY)] = None


def with_remote(command: Command) -> Command:
    @wraps(command)
    def reporting(remote: Remote, **given: Any) -> None:
        try:
            command(remote=remote, **given)
        except Failure as failure:
            if failure.problem:
                remote.show(failure.problem, as_text=lambda _: None)
            raise

    return _gather(reporting, "remote", Remote, list(signature(Remote).parameters.values()))


def with_training(command: Command) -> Command:
    """Gives the command, as `training`, the query that `Reading`'s and `Options`' flags stand for."""
    options = {option.name: option for option in fields(Options)}

    def query(**given: Any) -> dict[str, Any]:
        given = {name: value for name, value in given.items() if value is not None}
        try:
            Options(**{name: given[name] for name in given.keys() & options.keys()})  # before a long upload
        except InvalidInput as error:
            raise Failure(Exit.BAD_INPUT, error.detail) from error
        return given

    flags = list(signature(Reading).parameters.values())
    for name, option in options.items():
        usual = "" if option.default is None else f"  [default: {str(option.default).lower()}]"
        kind: Any = value_type(option)
        annotation = Annotated[kind | None, Option(help=option.metadata["description"] + usual)]
        flags.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    return _gather(command, "training", query, flags)


def _gather(command: Command, name: str, make: Callable[..., object], flags: list[Parameter]) -> Command:
    """The command with `flags` in place of its parameter `name`, which gets what `make` makes of them."""

    @wraps(command)
    def run(**given: Any) -> None:
        gathered = make(**{flag.name: given.pop(flag.name) for flag in flags})
        command(**given, **{name: gathered})

    kept = [each for each in signature(command).parameters.values() if each.name != name]
    parameters = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in kept + flags]
    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
