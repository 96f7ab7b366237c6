"""Training speed, memory and quality beside fastText and gensim.

    python -m benchmarks.training CORPUS EVALUATION_FILE...

Ours is timed from POST to `succeeded`, so reading, indexing and storing count. Peers get text that our
tokeniser has split beforehand. Each pair is scored on the rows that both can answer, without spelling
correction.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from benchmarks.inputs import documents
from benchmarks.peers import PEERS
from benchmarks.report import print_table
from benchmarks.service import published, run_job, serving
from nearword.corpus.reading.readers import CorpusFile
from nearword.evaluation.scores import answerable, score
from nearword.evaluation.sets import read_evaluation_set
from nearword.formats.importing import import_model
from nearword.limits import Limits
from nearword.lookups import Model
from nearword.progress import no_progress
from nearword.text.tokenizer import Tokenizer
from tests.support.server import Server, job_processes

THREADS = 2
AS_PEERS = {"epochs": 5, "negative": 5, "min_count": 5}


@dataclass
class Run:
    seconds: float
    megabytes: float
    model: Model


@contextmanager
def peak_memory(processes: Callable[[], list[psutil.Process]]) -> Iterator[list[float]]:
    """Follows the kernel's own high-water mark of resident memory, in MB."""
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(OSError, IndexError, psutil.Error):
                for process in processes():
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak[0] = max(peak[0], int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()


def run_peer(name: str, tokens: Path) -> Run:
    out = tokens.with_name(f"{name}.bin")
    record = out.with_suffix(".json")
    if not record.exists():
        command = [sys.executable, "-m", "benchmarks.peers", name, str(tokens), str(out), str(THREADS)]
        with psutil.Popen(command, stdout=subprocess.PIPE) as process, peak_memory(lambda: [process]) as peak:
            seconds = float(process.stdout.read())
        record.write_text(json.dumps([seconds, peak[0]]))
    with tempfile.TemporaryDirectory() as scratch:
        learned = import_model(CorpusFile(out, out.name), Path(scratch), Limits(), no_progress)
        model = Model(replace(learned, tokenizer=Tokenizer()).indexed())
    seconds, megabytes = json.loads(record.read_text())
    return Run(seconds, megabytes, model)


def run_ours(server: Server, corpus: Path, name: str, **options: Any) -> Run:
    with peak_memory(lambda: job_processes(server)) as peak:
        seconds = run_job(server, "/train", corpus, model=name, threads=THREADS, device="cpu", **options)
    return Run(seconds, peak[0], published(server, name))


def compared(peer: Run, ours: Run, sets: dict[str, Any]) -> list[str]:
    cells = [
        f"{peer.seconds:.1f} → {ours.seconds:.1f}",
        f"**{peer.seconds / ours.seconds:.1f}x**",
        f"{peer.megabytes:.0f} → {ours.megabytes:.0f}",
    ]
    for content in sets.values():
        kind, rows = content["kind"], content["rows"]
        for run in (peer, ours):
            rows = answerable(run.model, kind, rows, "subword")
        scores = [score(run.model, kind, rows, "subword")["score"] if rows else None for run in (peer, ours)]
        cells.append("–" if None in scores else "{:.3f} → {:.3f}".format(*scores))
    return cells


def compare(
    server: Server, corpus: Path, files: list[Path], peers: Collection[str] = PEERS, kept: Path | None = None
) -> dict[str, tuple[float, float, float]]:
    """Prints the table, and returns each peer's seconds, ours at its settings, and ours with no options."""
    sets = {path.name.split(".")[0]: read_evaluation_set(path.read_bytes(), path.name) for path in files}
    tokens = (kept or server.data_dir.parent) / "tokens.txt"
    tokens.parent.mkdir(exist_ok=True, parents=True)
    tokens.write_text("".join(Tokenizer().spaced(text) + "\n" for text in documents(corpus, 1)))
    ours = {name: run_ours(server, corpus, name, algorithm=name, **AS_PEERS) for name in peers}
    default = run_ours(server, corpus, "default")
    theirs = {name: run_peer(name, tokens) for name in peers}
    rows = [
        [PEERS[name], f"`{name}`, same settings", *compared(theirs[name], ours[name], sets)] for name in peers
    ]
    rows += [[PEERS[name], "no options", *compared(theirs[name], default, sets)] for name in peers]
    print_table(["peer", "ours", "seconds", "speed", "peak MB", *sets], rows)
    return {name: (theirs[name].seconds, ours[name].seconds, default.seconds) for name in peers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--share", type=float, default=1, help="use only the first part of the corpus")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--keep-peers", type=Path, help="a folder in which peers' runs are kept and reused")
    parser.add_argument(
        "--save", type=Path, help="a new folder for the model that is trained with no options"
    )
    given = parser.parse_args()
    with serving() as server:
        corpus = given.corpus
        if given.share < 1:
            corpus = server.data_dir.with_name("part.txt")
            corpus.write_text("\n".join(documents(given.corpus, given.share)))
        compare(server, corpus, given.sets, given.peers, given.keep_peers)
        if given.save:
            published(server, "default").save(given.save)


if __name__ == "__main__":
    main()
