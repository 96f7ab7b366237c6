"""How time and memory grow: ten times the corpus, as many words as tokens, and a large imported model.

    python -m benchmarks.scale CORPUS [--only corpus unique model]

Each step runs in a process of its own. At full size this takes minutes and about 8 GB of disk.
"""

import argparse
import multiprocessing
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import print_table
from nearword.formats.importing import import_model
from nearword.limits import Limits
from nearword.model.queries import Model
from nearword.options import Options
from nearword.progress import no_progress
from nearword.text.corpus import prepare_corpus
from nearword.text.encoded import EncodedCorpus
from nearword.text.readers import CorpusFile, Reader
from nearword.training.trainer import settle, train

MB = 10**6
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


def written(path: Path, blocks: Iterable[bytes]) -> int:
    with path.open("wb") as file:
        return sum(map(file.write, blocks))


def encode(path: Path, options: Options) -> EncodedCorpus:
    blocks = Reader().files([CorpusFile(path, "corpus.txt")])
    return prepare_corpus(blocks, options, path.parent, Limits(), no_progress)[0]


def one_epoch(corpus: EncodedCorpus, options: Options) -> None:
    train(corpus, settle(options, corpus), Limits())


def corpus_rows(corpus: Path, megabytes: int, scratch: Path) -> Iterator[Row]:
    """The larger corpus repeats the smaller, with `min_count` to match, so both have one vocabulary."""
    text = b"".join(Reader().files([CorpusFile(corpus, corpus.name)]))
    text = text * (megabytes * MB // len(text) + 1)
    text, path = text[: text.rindex(b" ", 0, megabytes * MB) + 1], scratch / "corpus"
    options = Options(algorithm="cbow", epochs=1, min_count=1, device="cpu")
    written(path, [text[: text.index(b" ", MB // 10)]])
    one_epoch(encode(path, options), options)  # compiles the kernels
    for name, copies, line_end in ("usual", 1, b"\n"), ("ten times", 10, b"\n"), ("as one line", 10, b" "):
        size = written(path, [text.replace(b"\n", line_end)] * copies)
        options = Options(algorithm="cbow", epochs=1, min_count=5 * copies, device="cpu")
        row, encoded = measured(f"read and encode, {name}", size, encode, path, options)
        yield row
        yield measured(f"one CBOW epoch, {name}", size, one_epoch, encoded, options)[0]


def unique_rows(megabytes: int, scratch: Path) -> Iterator[Row]:
    for size in megabytes * MB, 3 * megabytes * MB:
        starts = range(0, size // 10, 1000)
        lines = (b"a b " + b" ".join(b"w%08x" % at for at in range(n, n + 1000)) + b"\n" for n in starts)
        size = written(scratch / "corpus", lines)
        name = f"count {len(starts) * 1000:,} different tokens"
        yield measured(name, size, encode, scratch / "corpus", Options(min_count=2))[0]


def clustered_word2vec(words: int, dim: int) -> Iterator[bytes]:
    """Broad topics, narrow ones within them, and noise that is as strong as either."""
    random = np.random.default_rng(0)
    topics = random.standard_normal((max(1, words // 100), dim), np.float32)
    topics += topics[random.integers(len(topics) // 100 + 1, size=len(topics))]
    yield b"%d %d\n" % (words, dim)
    for start in range(0, words, 10_000):
        vectors = topics[random.integers(len(topics), size=min(10_000, words - start))]
        vectors += random.standard_normal(vectors.shape, np.float32)
        yield b"".join(b"word%d %s\n" % (at, row.tobytes()) for at, row in enumerate(vectors, start))


def import_file(path: Path, folder: Path) -> str:
    stored = import_model(CorpusFile(path, path.name), path.parent, Limits(), no_progress).indexed()
    stored.write(folder)
    return str(stored.index.tuning)


def open_and_ask(folder: Path) -> None:
    Model.open(folder).vector("word1")


def model_rows(words: int, scratch: Path) -> Iterator[Row]:
    size, folder = written(scratch / "vectors", clustered_word2vec(words, 300)), scratch / "model"
    row, tuning = measured(
        f"import and index {words:,} × 300", size, import_file, scratch / "vectors", folder
    )
    print(tuning, end="\n\n")
    yield row
    yield measured("open it and look up a word", size, open_and_ask, folder)[0]
    shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--megabytes", type=int, default=100, help="of the usual corpus")
    parser.add_argument("--words", type=int, default=2_000_000, help="of the imported model")
    parser.add_argument("--only", nargs="+", choices=["corpus", "unique", "model"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "corpus": corpus_rows(given.corpus, given.megabytes, Path(scratch)),
            "unique": unique_rows(given.megabytes, Path(scratch)),
            "model": model_rows(given.words, Path(scratch)),
        }
        rows = [row for name in given.only or parts for row in parts[name]]
    print_table(["step", "input MB", "seconds", "CPU seconds", "peak resident MB"], rows)


if __name__ == "__main__":
    main()
