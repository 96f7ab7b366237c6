"""Each limit refuses without reading or holding what is past it."""

import gzip
import json
import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.limits import GIB, MIB
from nearword_app.http.body_limits import _Values
from tests.support.planted import CLUSTERS
from tests.support.server import ENDLESS, QUICK, Server, problem, wait_for

JSON = {"content-type": "application/json"}
FORM = {"content-type": "multipart/form-data; boundary=b"}
WORD = CLUSTERS[0][0]


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """It and its jobs may take little more memory than it has at rest."""
    folder = tmp_path_factory.mktemp("capped")
    limits = {"upload_bytes": 100 * MIB, "expanded_bytes": 20 * MIB, "queued_jobs": 2}
    server = Server(
        folder / "data", folder / "log", backlog=2, **{f"limits__{k}": v for k, v in limits.items()}
    )
    server.train()
    if sys.platform == "linux":
        process = psutil.Process(server.process.pid)
        process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + 400 * MIB,) * 2)
    yield server
    server.stop()
    assert "Traceback" not in server.log.read_text()


def part(name, filename=""):
    return f'--b\r\nContent-Disposition: form-data; name="{name}"{filename}\r\n\r\n'.encode()


@pytest.mark.parametrize(
    ("path", "headers", "head", "endless", "refusal"),
    [
        ("/train", {}, b"", b"word ", (413, "upload_too_large")),
        ("/train", FORM, part("corpus", '; filename="a"'), b"word ", (413, "upload_too_large")),
        ("/train", FORM, b"", part("corpus") + b"word\r\n", (413, "upload_too_large")),
        ("/train", FORM, b"", b"--b\r\nName: value\r\n\r\n\r\n", (413, "upload_too_large")),
        ("/train", FORM, b"", part("field") + b"x" * 60_000 + b"\r\n", (422, "bad_upload")),
        ("/train", JSON, b'{"texts": ["', b"word ", (413, "upload_too_large")),
        ("/similar", JSON, b'{"words": ["', b"word,", (413, "upload_too_large")),
        ("/similar", {}, b"", b"word ", (413, "upload_too_large")),
        ("/train", JSON, b'{"texts": [', b"[],", (413, "batch_too_large")),
        ("/vector", JSON, b'{"words": [', b"1,", (413, "batch_too_large")),
    ],
    ids=[
        "raw",
        "file",
        "files",
        "nameless parts",
        "fields",
        "texts",
        "word",
        "untyped",
        "tiny texts",
        "tiny words",
    ],
)
def test_endless_bodies(capped, path, headers, head, endless, refusal):
    body = chain([head], repeat(endless * (MIB // len(endless))))
    problem(capped.post(path, content=body, headers=headers), *refusal)
    assert not any(capped.data_dir.glob("scratch/*"))


def begin_upload(server, length):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(
        f"POST /train HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
    )
    return connection


def test_a_declared_length_is_refused_before_the_body(capped):
    with begin_upload(capped, 21 * GIB) as connection:
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 413")


def test_an_upload_that_is_cut_off_leaves_nothing(capped):
    with begin_upload(capped, MIB):
        wait_for(lambda: any(capped.data_dir.glob("scratch/*/0")))
    wait_for(lambda: not any(capped.data_dir.glob("scratch/*")))
    wait_for(lambda: '"status": 400' in capped.log.read_text())


def test_a_hugely_compressed_file(capped):
    ten_gibibytes = gzip.compress(b"word " * (2 * MIB)) * 1024
    problem(
        capped.post("/train", params={"wait": 240} | QUICK, content=ten_gibibytes), 413, "corpus_too_large"
    )


def test_a_job_that_would_not_fit_in_memory(capped):
    words = " ".join(f"w{n}" for n in range(200_000))
    wide = {"dim": 4096, "min_n": 1, "max_n": 16, "buckets": 50_000_000, "min_count": 1}
    problem(capped.submit("wide", [words], wait=240, **wide), 413, "not_enough_memory")


def test_a_full_queue_still_answers_a_repeated_request(capped):
    def submit(key, **options):
        return capped.post(
            "/train", params=ENDLESS | options, content=b"a b c " * 9999, headers={"idempotency-key": key}
        )

    ids = [submit("first").json()["id"]]
    capped.job_when(ids[0], lambda job: job["state"] == "running")
    ids += [submit(key).json()["id"] for key in ("second", "third")]
    refused = submit("fourth")
    problem(refused, 429, "queue_full")
    assert refused.headers["retry-after"]
    assert submit("second", wait=0.01).json()["id"] == ids[1]
    assert ids[1] in problem(submit("second", seed=2), 409, "idempotency_key_reused")
    other_text = capped.post("/train", params=ENDLESS, content=b"d e", headers={"idempotency-key": "second"})
    problem(other_text, 409, "idempotency_key_reused")
    metrics = capped.get("/metrics").text
    assert 'nearword_jobs{state="queued"} 2.0' in metrics
    assert 'nearword_request_seconds_count{method="POST",route="/train",status="429"} 1.0' in metrics
    for job_id in reversed(ids):
        capped.delete(f"/jobs/{job_id}")


def test_health_and_lookups_are_answered_while_slow_calls_overflow(capped):
    def flood(_):
        return capped.post("/similar", json={"words": [WORD] * 1500, "k": 50}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(flood, range(8))
        wait_for(lambda: '"/similar", "status": 429' in capped.log.read_text())
        assert capped.json("/health") == {"status": "ok"}
        assert capped.json("/similar", word=WORD)["results"]
        assert set(statuses) == {200, 429}


def test_uploads_stop_before_the_disk_is_full(start_server):
    problem(start_server(limits__free_disk_bytes=1 << 60).submit(), 507, "disk_full")


def test_sigterm_answers_waiting_callers_and_keeps_their_jobs(start_server):
    server = start_server()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.submit, wait=3600, **ENDLESS)
        wait_for(lambda: server.json("/jobs", state="running")["jobs"])
        server.stop()
        assert waiting.result().status_code == 202
    server.start()
    server.job_when(waiting.result().json()["id"], lambda job: job["attempt"] == 2)


@given(st.lists(st.text('",\\a'), min_size=1), st.integers(1, 5))
def test_values_are_counted_wherever_the_body_is_cut(words, size):
    body, values = json.dumps({"words": words}).encode(), _Values()
    assert [values.count(body[at : at + size]) for at in range(0, len(body), size)][-1] == len(words) + 1
