"""How time and memory grow: ten times the corpus, and as many words as tokens.

    python -m benchmarks.scale CORPUS

Each step runs in a process of its own. At full size this takes minutes and about 4 GB of disk.
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.inputs import MB, text_of
from benchmarks.report import print_table
from benchmarks.service import run_job, serving
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.prepare import prepare_corpus
from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.files import write_whole
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import no_progress
from nearword.training.trainer import resolve_options, train

Row = list[str]


def measured(name: str, size: int, step: Callable[..., Any], *arguments: Any) -> tuple[Row, Any]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        result, wall, cpu, peak = pool.apply(_timed, (step, *arguments))
    return [name, f"{size / MB:,.0f}", f"{wall:.2f}", f"{cpu:.2f}", f"{peak / MB:,.0f}"], result


def _timed(step: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float, int]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = step(*arguments)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    # Unlike ru_maxrss, this is not inherited from the parent.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return result, wall, cpu, 1024 * int(peak)


def encode(path: Path, options: Options, scratch: Path) -> EncodedCorpus:
    blocks = Reader().files([CorpusFile(path, path.name)])
    return prepare_corpus(blocks, options, scratch, Limits(), no_progress)[0]


def one_epoch(corpus: EncodedCorpus, options: Options) -> None:
    train(corpus, resolve_options(options, corpus), Limits())


def corpus_rows(corpus: Path, megabytes: int, scratch: Path) -> Iterator[Row]:
    """The larger corpus repeats the smaller, with `min_count` to match, so both have one vocabulary."""
    text = text_of(corpus)
    text = text * (megabytes * MB // len(text) + 1)
    text, path = text[: text.rindex(b" ", 0, megabytes * MB) + 1], scratch / "corpus"
    options = Options(algorithm="cbow", epochs=1, min_count=1, device="cpu")
    write_whole(path, [text[: text.index(b" ", MB // 10)]])
    one_epoch(encode(path, options, scratch), options)  # compiles the kernels
    for name, copies, line_end in ("usual", 1, b"\n"), ("ten times", 10, b"\n"), ("as one line", 10, b" "):
        size = write_whole(path, [text.replace(b"\n", line_end)] * copies)
        options = Options(algorithm="cbow", epochs=1, min_count=5 * copies, device="cpu")
        row, encoded = measured(f"read and encode, {name}", size, encode, path, options, scratch)
        yield row
        yield measured(f"one CBOW epoch, {name}", size, one_epoch, encoded, options)[0]
    with serving() as server:
        seconds = run_job(server, "/train", path, **options.as_dict())
    yield ["the same, from POST to `succeeded`", f"{size / MB:,.0f}", f"{seconds:.2f}", "", ""]


def unique_rows(megabytes: int, scratch: Path) -> Iterator[Row]:
    for size in megabytes * MB, 3 * megabytes * MB:
        starts = range(0, size // 10, 1000)
        lines = (b"a b " + b" ".join(b"w%08x" % at for at in range(n, n + 1000)) + b"\n" for n in starts)
        size = write_whole(scratch / "corpus", lines)
        name = f"count {len(starts) * 1000:,} different tokens"
        yield measured(name, size, encode, scratch / "corpus", Options(min_count=2), scratch)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--megabytes", type=int, default=100, help="of the usual corpus")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            *corpus_rows(given.corpus, given.megabytes, Path(scratch)),
            *unique_rows(given.megabytes, Path(scratch)),
        ]
    print_table(["step", "input MB", "seconds", "CPU seconds", "peak resident MB"], rows)


if __name__ == "__main__":
    main()
