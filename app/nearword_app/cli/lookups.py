"""Commands that ask a model."""

from typing import Annotated, Any

from typer import Option, Typer

from nearword import choices
from nearword_app.cli.flags import Model, Remote, with_remote
from nearword_app.cli.output import inert, print_rows, say

commands = Typer()

K = Annotated[int, Option("-k", "--k", help="How many results.")]
Resolve = Annotated[
    choices.Resolve,
    Option(help="For an unseen word, `auto` tries spelling and n-grams, and `subword` n-grams only."),
]


@commands.command()
@with_remote
def similar(
    remote: Remote,
    word: str,
    k: K = 10,
    raw: Annotated[bool | None, Option(help="Rank every word by plain cosine.")] = None,
    min_count: Annotated[int | None, Option(help="The fewest uses of a result in the corpus.")] = None,
    min_score: Annotated[float | None, Option(help="The least score of a result.")] = None,
    model: Model = "default",
    resolve: Resolve = "auto",
) -> None:
    """List other words that are used as a word is."""
    filters = {"k": k, "raw": raw, "min_count": min_count, "min_score": min_score}
    remote.show(
        remote.client.get("similar", word=word, model=model, resolve=resolve, **filters), _print_results
    )


@commands.command()
@with_remote
def expand(
    remote: Remote,
    query: str,
    k: Annotated[int | None, Option("-k", "--k", help="The most related words for each term.")] = None,
    min_score: Annotated[float | None, Option(help="Their least cosine.")] = None,
    min_confidence: Annotated[float | None, Option(help="The least confidence in a correction.")] = None,
    model: Model = "default",
) -> None:
    """Correct a search query, and list its terms with their weights and related words."""
    reply = remote.client.get(
        "expand", q=query, k=k, min_score=min_score, min_confidence=min_confidence, model=model
    )
    remote.show(reply, _print_expansion)


@commands.command()
@with_remote
def complete(remote: Remote, prefix: str, k: K = 10, model: Model = "default") -> None:
    """Suggest how a half-typed query goes on."""
    reply = remote.client.get("complete", q=prefix, k=k, model=model)
    remote.show(
        reply, lambda _: print_rows((each["text"], f"{each['score']:.4f}") for each in reply["results"])
    )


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
    if forms := reply.get("forms"):
        say(f"Its forms: {', '.join(form['word'] for form in forms)}")


def _print_expansion(reply: dict[str, Any]) -> None:
    print(inert(reply["corrected"]))
    print_rows(
        (
            term["text"],
            term["resolved"],
            term["weight"],
            ", ".join(each["word"] for each in term["related"]) or None,
        )
        for term in reply["terms"]
    )


def _print_vector(reply: dict[str, Any]) -> None:
    _remark(reply)
    print(*reply["vector"])
