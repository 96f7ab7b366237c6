"""`/similar` under wrk, beside gensim behind FastAPI with the same vectors, one process each.

    python -m benchmarks.lookups CORPUS

Each request asks for another word, and a run ends before the vocabulary does.
"""

import argparse
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from gensim.models import KeyedVectors

from benchmarks.report import print_table
from tests.support.server import Server, free_port, wait_for

ROUNDS = 3
SCRIPT = """
local paths, at = {{}}, 0
for line in io.lines("{paths}") do paths[#paths + 1] = line end
request = function()
  at = at + 1
  if at >= #paths then wrk.thread:stop() end
  return wrk.format("GET", paths[math.min(at, #paths)])
end
done = function(summary, latency)
  local errors = summary.errors.status + summary.errors.timeout
  local rate = summary.requests / summary.duration * 1e6
  io.write(string.format("RESULT %f %f %d\\n", rate, latency:percentile(99), errors))
end
"""


def load(port: int, script: Path, seconds: int) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in ms."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", str(script), f"http://127.0.0.1:{port}"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rate, microseconds, errors = map(float, re.findall(r"RESULT (\S+) (\S+) (\S+)", output)[0])
    assert not errors, output
    return rate, microseconds / 1000


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, given.corpus.open("rb") as corpus:
        vectors, paths, script = (Path(scratch, name) for name in ("vectors.bin", "paths", "load.lua"))
        server, port, peer = Server(Path(scratch, "data")), free_port(), None
        try:
            server.post("/train?wait=86400", files={"corpus": corpus}, timeout=None).raise_for_status()
            vectors.write_bytes(server.get("/models/default/export?format=word2vec-binary").content)
            words = list(KeyedVectors.load_word2vec_format(str(vectors), binary=True).index_to_key)
            random.Random(0).shuffle(words)
            paths.write_text("".join(f"/similar?word={quote(word, safe='')}\n" for word in words))
            script.write_text(SCRIPT.format(paths=paths))
            # A second BLAS thread would only fight wrk for its core.
            command = [sys.executable, "-m", "benchmarks.gensim_server", str(vectors), str(port)]
            peer = subprocess.Popen(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
            wait_for(lambda: listening(port))
            rounds = [[load(at, script, given.seconds) for at in (port, server.port)] for _ in range(ROUNDS)]
        finally:
            server.stop()
            if peer:
                peer.terminate()
    theirs, ours = (sorted(runs)[ROUNDS // 2] for runs in zip(*rounds, strict=True))
    rows = [
        [name, f"{rate:,.0f}", f"{p99:.1f}", f"{rate / theirs[0]:.1f}x"]
        for name, (rate, p99) in (("gensim behind FastAPI", theirs), ("nearword", ours))
    ]
    print_table([f"{len(words):,} words", "requests/s", "p99 ms", "speed"], rows)


if __name__ == "__main__":
    main()
