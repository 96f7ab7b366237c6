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
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from benchmarks.peers import PEERS
from benchmarks.report import print_table
from nearword.formats.evaluation_sets import read_evaluation_set
from nearword.formats.importing import import_model
from nearword.limits import Limits
from nearword.model.evaluation import answerable, score
from nearword.model.queries import Model
from nearword.progress import no_progress
from nearword.registry.names import Reference
from nearword.registry.registry import Registry
from nearword.registry.settings import Settings
from nearword.text.readers import CorpusFile, Reader
from nearword.text.tokenizer import Tokenizer
from tests.support.server import Server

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
    params = options | {"model": name, "threads": THREADS, "device": "cpu", "wait": 86_400}
    with corpus.open("rb") as file, peak_memory(psutil.Process(server.process.pid).children) as peak:
        began = time.perf_counter()
        server.post("/train", params=params, files={"corpus": file}, timeout=None).raise_for_status()
        seconds = time.perf_counter() - began
    registry = Registry(Settings(data_dir=server.data_dir))
    location = registry.versions.catalog().locate(Reference(name, None)).location
    return Run(seconds, peak[0], registry.open_model(location))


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


def documents(corpus: Path, share: float) -> list[str]:
    """The first documents, up to a share of the text."""
    text = b"".join(Reader().files([CorpusFile(corpus, corpus.name)])).decode()
    return text[: text.find("\n", int(share * (len(text) - 1)))].split("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--share", type=float, default=1, help="use only the first part of the corpus")
    parser.add_argument("--defaults-only", action="store_true", help="skip the runs at the peers' settings")
    parser.add_argument("--keep-peers", type=Path, help="a folder in which peers' runs are kept and reused")
    given = parser.parse_args()
    sets = {path.name.split(".")[0]: read_evaluation_set(path.read_bytes(), path.name) for path in given.sets}

    with tempfile.TemporaryDirectory() as scratch:
        corpus, texts = given.corpus, documents(given.corpus, given.share)
        if given.share < 1:
            (corpus := Path(scratch, "part.txt")).write_text("\n".join(texts))
        tokens = (given.keep_peers or Path(scratch)) / "tokens.txt"
        tokens.parent.mkdir(exist_ok=True, parents=True)
        tokens.write_text("".join(Tokenizer().spaced(text) + "\n" for text in texts))
        server = Server(Path(scratch, "data"))
        try:
            server.train("warm-up", dim=100)  # the first job ever compiles the kernel
            same = [] if given.defaults_only else PEERS
            ours = {name: run_ours(server, corpus, name, algorithm=name, **AS_PEERS) for name in same}
            default = run_ours(server, corpus, "default")
        finally:
            server.stop()
        peers = {name: run_peer(name, tokens) for name in PEERS}
        rows = [
            [PEERS[name], f"`{name}`, 5 epochs", *compared(peers[name], ours[name], sets)] for name in ours
        ]
        rows += [[PEERS[name], "no options", *compared(peers[name], default, sets)] for name in PEERS]
    print_table(["peer", "ours", "seconds", "speed", "peak MB", *sets], rows)


if __name__ == "__main__":
    main()
