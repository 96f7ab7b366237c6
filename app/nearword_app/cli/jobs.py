"""Commands that start, follow and cancel jobs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from nearword import choices
from nearword_app.cli.flags import Files, Remote, files_option, with_remote, with_training
from nearword_app.cli.following import Job, check_succeeded, summary, until_ended
from nearword_app.cli.output import Exit, Failure, print_rows, say

commands = Typer()

Name = Annotated[str, Option("--model", "-m", help="The model to add a version to.")]
Promote = Annotated[
    choices.Promote,
    Option(help="Whether the new version goes live; `gated` if it passes the checks."),
]
Detach = Annotated[bool, Option("--detach", help="Print the job's id and do not wait for it.")]
JobId = Annotated[str, Argument(metavar="JOB")]


@commands.command()
@with_remote
@with_training
def train(
    remote: Remote,
    training: dict[str, Any],
    files: Files = None,
    uri: Annotated[list[str] | None, Option(help="A corpus in the service's storage. Repeatable.")] = None,
    queries: Annotated[list[Path] | None, files_option("A query log.")] = None,
    clicks: Annotated[
        list[Path] | None, files_option("Queries with the documents that were clicked.")
    ] = None,
    queries_uri: Annotated[list[str] | None, Option(help="As --uri, for the query log.")] = None,
    clicks_uri: Annotated[list[str] | None, Option(help="As --uri, for the clicks.")] = None,
    model: Name = "default",
    base: Annotated[str | None, Option(help="NAME@VERSION whose training is to go on.")] = None,
    promote: Promote = "gated",
    detach: Detach = False,
) -> None:
    """Train a new version of a model on files. Ctrl-C cancels it."""
    if not (files or uri):
        raise Failure(Exit.BAD_INPUT, "Name the corpus: nearword train FILE...")
    query = training | {"uri": uri, "model": model, "base": base, "promote": promote}
    query |= {"queries_uri": queries_uri, "clicks_uri": clicks_uri}
    job = remote.client.upload(
        "train", parts={"corpus": files, "queries": queries, "clicks": clicks}, query=query
    )
    _follow_or_detach(remote, job, detach)


@commands.command("import")
@with_remote
def import_(
    remote: Remote,
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    model: Name = "default",
    promote: Promote = "gated",
    detach: Detach = False,
) -> None:
    """Import a fastText, word2vec or GloVe file as a new version."""
    job = remote.client.upload("models", model, "import", parts={"file": [file]}, query={"promote": promote})
    _follow_or_detach(remote, job, detach)


@commands.command()
@with_remote
def jobs(remote: Remote, limit: Annotated[int, Option(help="How many.")] = 20) -> None:
    """List recent jobs, the newest first."""
    remote.show(remote.client.get("jobs", limit=limit), lambda reply: _print_jobs(reply["jobs"]))


@commands.command()
@with_remote
def follow(remote: Remote, job: JobId) -> None:
    """Wait for a job. Ctrl-C leaves it running."""
    _conclude(remote, until_ended(remote.client, remote.client.get("jobs", job)))


@commands.command()
@with_remote
def cancel(remote: Remote, job: JobId) -> None:
    """Cancel a job that is queued or running."""
    remote.show(remote.client.call("DELETE", "jobs", job), lambda reply: _print_jobs([reply]))


def _follow_or_detach(remote: Remote, job: Job, detach: bool) -> None:
    if detach:
        return remote.show(job, lambda job: print(job["id"]))
    say(f"Job {job['id']}")
    try:
        job = until_ended(remote.client, job)
    except KeyboardInterrupt:
        say(f"The job is {remote.client.call('DELETE', 'jobs', job['id'])['state']}.")
        raise
    _conclude(remote, job)


def _conclude(remote: Remote, job: Job) -> None:
    check_succeeded(job)
    remote.show(job, lambda job: print(summary(job)))
    if not job["promoted"]:
        advice = f"To make it live: nearword promote {job['model']}@{job['version']}"
        if job["asked"]["promote"] != "never":
            raise Failure(
                Exit.HELD_BACK, " ".join(["It was held back.", *job["held_back"]["reasons"], advice])
            )
        say(advice)


def _print_jobs(jobs: list[Job]) -> None:
    columns = ("id", "kind", "model", "version", "state")
    rows = ([*map(job.get, columns), f"{job['progress']:.0%}", job["created_at"][:19]] for job in jobs)
    print_rows(rows, (*columns, "progress", "created (UTC)"))
