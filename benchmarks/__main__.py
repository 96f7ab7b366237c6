"""The headline figures, each beside its peer and its target, as a table and a chart.

    python -m benchmarks CORPUS [EVALUATION_FILE...] [--shop COLLECTION] [--chart FILE]

It needs wrk, about 10 GB of memory and of disk, and for 16 million words on two cores, a quarter of an hour.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks import lookups, training
from benchmarks.inputs import MB, text_of
from benchmarks.large import large_figures
from benchmarks.peers import PEERS
from benchmarks.report import Figure, beside_peer, draw_chart, duration, machine, print_figures
from benchmarks.scale import encode
from benchmarks.search_collections import Collection
from benchmarks.service import published, run_job, serving, timed
from nearword.options import Options
from tests.support.server import Server

LEAST_SPEEDS = {"fasttext": 21, "skipgram": 19, "cbow": 7}
LEAST_DEFAULT_SPEED = 12


def training_figures(server: Server, corpus: Path, sets: list[Path]) -> Iterator[Figure]:
    seconds = training.compare(server, corpus, sets)
    peer, _, ours = seconds["fasttext"]
    what = "training with no options, beside fastText"
    yield beside_peer(what, duration(peer), duration(ours), peer / ours, LEAST_DEFAULT_SPEED)
    for name, (peer, ours, _) in seconds.items():
        what = f"training at the settings of {PEERS[name]}"
        yield beside_peer(what, duration(peer), duration(ours), peer / ours, LEAST_SPEEDS[name])


def reading_figure(server: Server, corpus: Path) -> Figure:
    size, scratch = len(text_of(corpus)), server.data_dir.parent
    speed = size / MB / sorted(timed(encode, corpus, Options(), scratch) for _ in range(3))[1]
    return Figure(
        "reading, tokenising, counting and encoding", "", f"{speed:.0f} MB/s", "50 MB/s", speed >= 50
    )


def small_job_figure(server: Server, corpus: Path) -> Figure:
    (small := server.data_dir.with_name("small.txt")).write_text(text_of(corpus)[:MB].decode(errors="ignore"))
    word = published(server, "default").stored.words[0]
    seconds = run_job(server, "/train", small, model="small")
    seconds += timed(lambda: server.json("/similar", model="small", word=word))
    return Figure("a 1 MB corpus, from POST to the first answer", "", duration(seconds), "3 s", seconds < 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--shop", type=Path, help="a search collection with thousands of queries")
    parser.add_argument("--chart", type=Path, default=Path("speed.png"))
    parser.add_argument("--words", type=int, default=2_000_000, help="of the large model")
    given = parser.parse_args()
    print(machine(), end="\n\n")
    with serving() as server:
        figures = [
            *training_figures(server, given.corpus, given.sets),
            reading_figure(server, given.corpus),
            small_job_figure(server, given.corpus),
            lookups.beside_gensim(server, "default"),
            lookups.while_training(server, "default", given.corpus),
            *(lookups.expanding(server, Collection(given.shop)) if given.shop else []),
            *large_figures(server, given.corpus, given.words),
        ]
    print_figures(figures)
    method = "Training is timed from POST to a live model. Peers ran in the same run."
    draw_chart(figures, method, given.chart)


if __name__ == "__main__":
    main()
