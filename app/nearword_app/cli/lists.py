"""Commands for synonym rules, and for the lists that overrule a model."""

import sys
from typing import Annotated, Any, get_args

from typer import Argument, Option, Typer

from nearword import choices
from nearword.choices import ListName
from nearword_app.cli.flags import Model, Remote, with_remote
from nearword_app.cli.output import Exit, Failure, print_rows

commands = Typer()

_FOLDERS = {
    "accept": ["synonyms"],
    "reject": ["synonyms"],
    "protect": ["words"],
    "block": ["words"],
    "corrections": [],
}


@commands.command()
@with_remote
def synonyms(
    remote: Remote,
    format: Annotated[choices.RuleFormat, Option(help="`csv` and `json` are for review.")] = "solr",
    kind: Annotated[
        list[str] | None, Option(help=f"Any of {', '.join(get_args(choices.RuleKind))}. Repeatable.")
    ] = None,
    limit: Annotated[int | None, Option(help="The most rules.")] = None,
    model: Model = "default",
) -> None:
    """Print synonym rules for OpenSearch, Elasticsearch or Solr."""
    query = {"format": "json" if remote.as_json else format, "kind": kind, "limit": limit}
    with remote.client.stream("GET", "models", model, "synonyms", query=query) as response:
        sys.stdout.buffer.writelines(response.iter_bytes())


@commands.command("list")
@with_remote
def list_(
    remote: Remote,
    name: Annotated[ListName, Argument(metavar="LIST", help=", ".join(get_args(ListName)))],
    terms: Annotated[list[str] | None, Argument(help="Words, or the two terms of each pair.")] = None,
    remove: Annotated[bool, Option("--remove", help="Take them out of the list.")] = False,
    model: Annotated[str, Option("--model", "-m", help="The model's name.")] = "default",
) -> None:
    """Show one of the lists that overrule a model, or add to it."""
    path, of_words = ("models", model, *_FOLDERS[name], name), _FOLDERS[name] == ["words"]
    key, terms = "words" if of_words else "pairs", terms or []
    if len(terms) % 2 and not of_words:
        raise Failure(Exit.BAD_INPUT, f"Give both terms of each pair: nearword list {name} FIRST SECOND")
    given: list[Any] = terms if of_words else [terms[at : at + 2] for at in range(0, len(terms), 2)]
    change = {"remove" if remove else "add": given}
    reply = remote.client.call("PATCH", *path, json=change) if given else remote.client.get(*path)
    remote.show(reply, lambda _: print_rows([entry] if of_words else entry for entry in reply[key]))
