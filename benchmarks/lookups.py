"""`/similar` and `/expand` under wrk."""

import os
import random
import re
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import nearword
from benchmarks.report import Figure, beside_peer
from benchmarks.search_collections import Collection
from benchmarks.service import published, run_job
from tests.support.server import Server, free_port, wait_for

ROUNDS, SECONDS = 3, 5
SCRIPT = """
local paths, at = {{}}, 0
for line in io.lines("{paths}") do paths[#paths + 1] = line end
request = function()
  at = at % #paths + 1
  return wrk.format("GET", paths[at])
end
done = function(summary, latency)
  local errors = summary.errors.status + summary.errors.timeout
  local rate = summary.requests / summary.duration * 1e6
  io.write(string.format("RESULT %f %f %d\\n", rate, latency:percentile(99), errors))
end
"""


def load(server: Server, model: str, port: int | None = None) -> tuple[float, float]:
    """Of `/similar`. `port` is that of a peer with the same words."""
    words = [word for word in published(server, model).stored.words if " " not in word]
    random.Random(0).shuffle(words)
    asked = (f"/similar?model={model}&word={quote(word, safe='')}" for word in words[:200_000])
    return _under_wrk(server, asked, SECONDS, port)


def expanding(server: Server, shop: Collection) -> Iterator[Figure]:
    run_job(server, "/train", shop.corpus, model="shop")
    first, *queries = random.Random(0).sample(sorted(shop.grades), len(shop.grades))
    server.json("/expand", model="shop", q=first)
    asked = [f"/expand?model=shop&q={quote(query, safe='')}" for query in queries]
    runs = [_under_wrk(server, asked, seconds) for seconds in (2, SECONDS, SECONDS)]
    for when, (rate, p99) in (("a new version's first 2 s", runs[0]), ("once they have been seen", runs[-1])):
        cell, met = f"{rate:,.0f}/s, p99 {p99:.1f} ms", rate >= 3000 and p99 < 10
        yield Figure(f"`/expand` on a shop's queries, {when}", "", cell, "3,000/s, p99 10 ms", met)


def _under_wrk(
    server: Server, asked: Iterable[str], seconds: int, port: int | None = None
) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in ms. Requests come again if they run out."""
    paths, script = server.data_dir.with_name("paths"), server.data_dir.with_name("wrk.lua")
    paths.write_text("".join(f"{path}\n" for path in asked))
    script.write_text(SCRIPT.format(paths=paths))
    url = f"http://127.0.0.1:{port or server.port}"
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", str(script), url]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rate, microseconds, errors = map(float, re.findall(r"RESULT (\S+) (\S+) (\S+)", output)[0])
    assert not errors, output
    return rate, microseconds / 1000


@contextmanager
def gensim_serving(vectors: Path) -> Iterator[int]:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.gensim_server", str(vectors), str(port)]
    # A second BLAS thread would only fight wrk for its core.
    with subprocess.Popen(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}) as peer:
        try:
            wait_for(lambda: _listening(port))
            yield port
        finally:
            peer.terminate()


def beside_gensim(server: Server, model: str) -> Figure:
    vectors = server.data_dir.with_name("vectors.bin")
    nearword.export(published(server, model), vectors, "word2vec-binary")
    with gensim_serving(vectors) as port:
        rounds = [[load(server, model, at) for at in (port, None)] for _ in range(ROUNDS)]
    theirs, ours = (sorted(runs)[ROUNDS // 2] for runs in zip(*rounds, strict=True))
    cells = (f"{rate:,.0f}/s, p99 {p99:.1f} ms" for rate, p99 in (theirs, ours))
    return beside_peer("`/similar` over HTTP, beside gensim", *cells, ours[0] / theirs[0], 15, ours[1] < 10)


def while_training(server: Server, model: str, corpus: Path) -> Figure:
    with corpus.open("rb") as file:
        job = server.post("/train?model=busy&epochs=1000", files={"corpus": file}).json()["id"]
    runs = [load(server, model) for _ in range(ROUNDS)]  # the first overlaps the reading
    assert server.json(f"/jobs/{job}")["phase"] == "training"
    server.delete(f"/jobs/{job}").raise_for_status()
    rate, p99 = max(runs, key=lambda run: run[1])
    return Figure(
        "`/similar` while a job trains", "", f"{rate:,.0f}/s, p99 {p99:.1f} ms", "p99 50 ms", p99 < 50
    )


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
