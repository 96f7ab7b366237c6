"""Commands that list, promote, score and export versions."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from nearword import choices
from nearword.beir import beir_files
from nearword.files import write_whole
from nearword_app import reading_help
from nearword_app.cli.flags import Model, Remote, files_option, with_remote
from nearword_app.cli.output import Exit, Failure, print_rows, progress_bar, say

commands = Typer()

_FORMATS: dict[str, choices.ExportFormat] = {".vec": "word2vec", ".txt": "word2vec", ".nearword": "compact"}


@commands.command()
@with_remote
def models(remote: Remote, name: Annotated[str | None, Argument(help="Only this model.")] = None) -> None:
    """List models and their versions."""
    reply = remote.client.get("models", name) if name else remote.client.get("models")
    remote.show(reply, lambda reply: _print_models(reply.get("models", [reply])))


@commands.command()
@with_remote
def promote(remote: Remote, version: Annotated[str, Argument(metavar="NAME@VERSION")]) -> None:
    """Make a version live: promote it, or roll back to it."""
    if not (named := re.fullmatch(r"(.+)@([0-9]{1,9})", version)):
        raise Failure(Exit.BAD_INPUT, "Name a version, such as default@2. `nearword models` lists them.")
    reply = remote.client.call("PUT", "models", named[1], "live", json={"version": int(named[2])})
    remote.show(reply, lambda model: print(f"{model['name']}@{model['live']} is live."))


@commands.command()
@with_remote
def evaluate(
    remote: Remote,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", exists=True)] = None,
    judgments: Annotated[
        list[Path] | None, files_option("Graded results of queries, clicks or TREC qrels.")
    ] = None,
    documents: Annotated[list[Path] | None, files_option("The records that are searched.")] = None,
    queries: Annotated[
        list[Path] | None, files_option("The queries, if the judgments name them by id.")
    ] = None,
    field: Annotated[list[str] | None, Option(help=reading_help.FIELD)] = None,
    id_field: Annotated[str | None, Option(help=reading_help.ID_FIELD)] = None,
    encoding: Annotated[str | None, Option(help=reading_help.ENCODING)] = None,
    name: Annotated[str | None, Option(help="The set's name, if it is not the file's.")] = None,
    model: Model = "default",
) -> None:
    """Score a version on ratings, analogies, corrections or judged searches.

    A folder is read in BEIR's layout; --judgments, --documents and --queries replace its files. The model
    keeps the sets for scoring later versions. With no file, the kept sets are used.
    """
    flags = {"judgments": judgments, "documents": documents, "queries": queries}
    parts: dict[str, list[Path] | None] = {part: paths for part, paths in flags.items() if paths}
    if files and len(files) == 1 and files[0].is_dir():
        parts |= beir_files(files[0], without=parts)
        if not (name or judgments):  # other judgments are another set, and must not replace the folder's
            name = files[0].resolve().name
    else:
        parts["file"] = files
    query = {"field": field, "id_field": id_field, "encoding": encoding, "name": name}
    remote.show(remote.client.upload("models", model, "evaluate", parts=parts, query=query), _print_scores)


@commands.command()
@with_remote
def export(
    remote: Remote,
    file: Annotated[Path, Argument(dir_okay=False, readable=False)],
    format: Annotated[
        choices.ExportFormat | None,
        Option(help="By default word2vec for .vec or .txt, compact for .nearword, and otherwise fasttext."),
    ] = None,
    model: Model = "default",
) -> None:
    """Write a version to a fastText, word2vec or compact file."""
    format = format or _FORMATS.get(file.suffix, "fasttext")
    with (
        remote.client.stream("GET", "models", model, "export", query={"format": format}) as response,
        progress_bar() as bar,
    ):
        bar.add_task("exporting", total=None, note="")
        size = write_whole(file, response.iter_bytes())
    remote.show({"file": str(file), "bytes": size}, lambda _: say(f"Wrote {size:,} bytes to {file}."))


def _print_scores(reply: dict[str, Any]) -> None:
    columns: tuple[str, ...] = ("kind", "score", "used", "total")
    print_rows(
        [[name, *map(score.get, columns)] for name, score in reply["scores"].items()], ("set", *columns)
    )
    for name, score in reply["scores"].items():
        if methods := score.get("methods"):
            columns = ("ndcg_at_10", "recall_at_100", "no_hits", "gain", "gain_interval")
            print()
            print_rows(
                [[method, *map(figures.get, columns)] for method, figures in methods.items()],
                (name, *columns),
            )
            for side in ("won", "lost"):
                print()
                print_rows(
                    [list(each.values()) for each in score[side]], (side, "read as", "plain", "expand")
                )


def _state(version: dict[str, Any]) -> str:
    state = "live" if version["live"] else "was-live" if version["was_live"] else "never-live"
    return f"{state},pinned" if version["pinned"] else state


def _print_models(models: list[dict[str, Any]]) -> None:
    if not models:
        return say("There is no model yet. `nearword train FILE` makes one.")
    rows = (
        [
            f"{model['name']}@{version['version']}",
            _state(version),
            (version["options"] or {}).get("algorithm", "imported"),
            version["words"],
            version["dim"],
            version["created_at"][:19],
            " ".join(f"{name}={score['score']}" for name, score in version["scores"].items()) or None,
        ]
        for model in models
        for version in model["versions"]
    )
    print_rows(rows, ("version", "state", "algorithm", "words", "dim", "created (UTC)", "scores"))
