"""Commands that ask a model."""

from typing import Annotated, Any

from typer import Option, Typer

from nearword import choices
from nearword_app.cli.flags import Model, Remote, with_remote
from nearword_app.cli.output import print_rows, say

commands = Typer()

K = Annotated[int, Option("-k", "--k", help="How many results.")]
Resolve = Annotated[
    choices.Resolve,
    Option(help="For an unseen word, `auto` tries spelling and n-grams, and `subword` n-grams only."),
]


@commands.command()
@with_remote
def similar(
    remote: Remote, word: str, k: K = 10, model: Model = "default", resolve: Resolve = "auto"
) -> None:
    """List a word's nearest words."""
    remote.show(remote.client.get("similar", word=word, k=k, model=model, resolve=resolve), _print_results)


@commands.command()
@with_remote
def vector(
    remote: Remote,
    word: str,
    normalize: Annotated[bool, Option(help="Scale it to unit length.")] = True,
    model: Model = "default",
    resolve: Resolve = "auto",
) -> None:
    """Print a word's vector."""
    reply = remote.client.get("vector", word=word, normalize=normalize, model=model, resolve=resolve)
    remote.show(reply, _print_vector)


@commands.command()
@with_remote
def analogy(
    remote: Remote,
    a: str,
    b: str,
    c: str,
    k: K = 10,
    method: Annotated[choices.AnalogyMethod, Option(help="b - a + c, or 3CosMul.")] = "add",
    model: Model = "default",
    resolve: Resolve = "auto",
) -> None:
    """A is to B as C is to what?"""
    reply = remote.client.get("analogy", a=a, b=b, c=c, k=k, method=method, model=model, resolve=resolve)
    remote.show(reply, _print_results)


def how_found(reply: dict[str, Any]) -> str:
    """Empty for a word that is in the vocabulary."""
    if reply.get("match") == "corrected":
        return f"read as {reply['resolved']}, with {reply['confidence']:.0%} confidence"
    return "not in the vocabulary; made from its n-grams" if reply.get("match") == "subword" else ""


def _remark(reply: dict[str, Any]) -> None:
    if how := how_found(reply):
        say(f"{reply['word']}: {how}")


def _print_results(reply: dict[str, Any]) -> None:
    _remark(reply)
    print_rows((result["word"], f"{result['score']:.4f}") for result in reply["results"])


def _print_vector(reply: dict[str, Any]) -> None:
    _remark(reply)
    print(*reply["vector"])
