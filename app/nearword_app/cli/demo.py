"""`nearword demo`: the main job from start to end, on a service of its own."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from nearword_app.cli.flags import Files, Remote, with_training
from nearword_app.cli.following import check_succeeded, summary, until_ended
from nearword_app.cli.lookups import how_found
from nearword_app.cli.output import Exit, Failure, inert, progress_bar, say

if TYPE_CHECKING:
    from nearword_app.cli.client import Client

commands = Typer()

_USUAL_PORT = 8000
_DOCSTRING_QUERY = "curent workingdirectory"
_DOCSTRING_WORDS = ["socket", "integer", "thread", "directory"]


@commands.command()
@with_training
def demo(
    training: dict[str, Any],
    files: Files = None,
    serve: Annotated[bool, Option("--serve", help="Keep serving until Ctrl-C.")] = False,
) -> None:
    """Train a model and show some lookups, with no set-up.

    It trains on the files, or else on Python's own docstrings. Each run has its own service and a new folder
    under ./nearword-demo, so it touches nothing that you have.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the service is stopped too
    _forget_settings()
    folder, port = _new_folder(), _free_port(_USUAL_PORT if serve else 0)
    with ExitStack() as if_untrained, _service(folder, port) as (client, process):
        if_untrained.callback(shutil.rmtree, folder, ignore_errors=True)
        corpus = files or [_write_docstrings(folder / "docstrings.txt")]
        _wait_until_up(client, process, folder)
        job = until_ended(client, client.upload("train", parts={"corpus": corpus}, query=training))
        check_succeeded(job)
        if_untrained.pop_all()
        print(summary(job), end="\n\n")
        words = _common_words(folder) if files else _DOCSTRING_WORDS
        _print_lookups(client, [*words, _misspelt(words[-1])])
        query = f"{words[0]} {_misspelt(words[-1])}" if files else _DOCSTRING_QUERY
        print(inert(f"The query '{query}' is read as '{client.get('expand', q=query)['corrected']}'."))
        if serve:
            print(f"\nServing the explorer at {client.url}/ until Ctrl-C.", flush=True)
            with suppress(KeyboardInterrupt):
                process.wait()
    port = _free_port(_USUAL_PORT)
    print(f"\nTo serve this model:  {_own_command()} serve --data-dir {folder} --port {port}")
    print(f"Then open the page:   http://127.0.0.1:{port}/")


def _forget_settings() -> None:
    """They would lead the demo to the user's real database, queue and storage."""
    for name in list(os.environ):
        if re.match("NEARWORD_(?!LIMITS)", name, re.IGNORECASE):
            del os.environ[name]


def _new_folder() -> Path:
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path("nearword-demo", str(number))).mkdir(mode=0o700, parents=True)
            break
    return folder


def _free_port(preferred: int) -> int:
    with suppress(OSError), socket.create_server(("127.0.0.1", preferred)) as probe:
        return probe.getsockname()[1]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _service(folder: Path, port: int) -> Iterator[tuple["Client", subprocess.Popen[bytes]]]:
    command = [sys.executable, "-m", "nearword_app", "serve", "--data-dir", str(folder), "--port", str(port)]
    with (
        (folder / "service.log").open("wb") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            yield Remote(f"http://127.0.0.1:{port}").client, process
        finally:
            process.terminate()


def _wait_until_up(client: "Client", process: subprocess.Popen[bytes], folder: Path) -> None:
    while process.poll() is None:
        with suppress(Failure):
            client.get("health")
            return
        time.sleep(0.1)
    say(*(folder / "service.log").read_text().splitlines())
    raise Failure(Exit.FAILED, "The service did not start.")


def _write_docstrings(path: Path) -> Path:
    from nearword_app.cli import docstrings

    say("Training on the standard library's docstrings. For your own text: nearword demo FILE...")
    with path.open("w", encoding="utf-8", errors="replace") as file, progress_bar() as bar:
        for module in bar.track(docstrings.modules(), task_id=bar.add_task("collecting", note="")):
            file.writelines(f"{paragraph}\n" for paragraph in docstrings.paragraphs(module))
    return path


def _common_words(folder: Path) -> list[str]:
    """The longest of the commonest words, the very longest last; the short ones are mostly grammar."""
    from nearword import open_published

    commonest = open_published(data_dir=folder).stored.words[:150]
    return sorted(commonest, key=lambda word: (word.isalpha(), len(word)))[-4:]


def _misspelt(word: str) -> str:
    """With two letters swapped or, if that changes nothing, one doubled."""
    at = len(word) // 2
    swapped = word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
    return swapped if swapped != word else word + word[-1]


def _print_lookups(client: "Client", words: list[str]) -> None:
    for item in client.call("POST", "similar", json={"words": words, "k": 6})["items"]:
        how = how_found(item)
        print(inert(item["word"] + (how and f" ({how})")))
        near = ", ".join(f"{result['word']} {result['score']:.2f}" for result in item.get("results", []))
        print("   ", inert(item["error"]["detail"] if "error" in item else near))


def _own_command() -> str:
    """How to call this same program, whose environment may not be on the PATH."""
    script = Path(sys.executable).with_name("nearword")
    if shutil.which("nearword") == str(script):
        return "nearword"
    return shlex.quote(str(script)) if script.exists() else f"{shlex.quote(sys.executable)} -m nearword_app"
