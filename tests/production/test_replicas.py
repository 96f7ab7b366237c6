"""Two replicas under load, while versions change and the servers behind them fail."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from nearword.storage.bucket import Bucket
from tests.support.planted import CLUSTERS, TEXTS
from tests.support.server import QUICK, problem, wait_for

WORDS = [cluster[0] for cluster in CLUSTERS]


@pytest.fixture(scope="module")
def replicas(cluster, s3):
    cluster.settings["corpus_prefixes"] = f"s3://{s3.bucket}/corpora"
    cluster.worker()
    return cluster.replica(), cluster.replica()


@contextmanager
def load(replicas, model):
    """Asks without pause, and collects the distinct replies by status and version."""
    done, seen = threading.Event(), defaultdict(set)

    def ask(replica):
        while not done.wait(0.005):
            response = replica.post("/vector", json={"words": WORDS, "model": model})
            seen[response.status_code, response.json().get("version")].add(response.text)

    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(ask, replica) for replica in replicas]
        try:
            yield seen
        finally:
            done.set()
        for asker in askers:
            asker.result()


@contextmanager
def down(*daemons, frozen):
    frozen.freeze()
    for daemon in daemons:
        daemon.stop()
    try:
        yield
    finally:
        for daemon in (*daemons, frozen):
            daemon.start()


def lookup(replica, model):
    return replica.get("/similar", params={"word": WORDS[0], "model": model})


def all_serve(replicas, model, version):
    for replica in replicas:
        wait_for(lambda replica=replica: lookup(replica, model).json().get("version") == version)


def test_publish_rollback_outage_and_delete(replicas, postgres, broker, s3):
    first, second = replicas
    first.train("busy")
    all_serve(replicas, "busy", 1)
    with load(replicas, "busy") as seen:
        second.train("busy", seed=2, promote="always")
        assert lookup(second, "busy").json()["version"] == 2
        all_serve(replicas, "busy", 2)
        wait_for(lambda: (200, 2) in seen)
        first.put("/models/busy/live", json={"version": 1})
        assert lookup(first, "busy").json()["version"] == 1
        all_serve(replicas, "busy", 1)
        assert second.delete("/models/busy@2").status_code == 204
        wait_for(lambda: lookup(first, "busy@2").status_code == 410)

        with down(postgres, broker, frozen=s3):
            for replica in replicas:
                wait_for(lambda replica=replica: replica.json("/ready")["database"] == "down")
                assert lookup(replica, "busy").json()["version"] == 1
                assert "nearword_database_up 0" in replica.get("/metrics").text
                for refused in (replica.get("/jobs"), replica.submit("busy"), replica.delete("/models/busy")):
                    assert "127.0.0.1" not in problem(refused, 503, "database_outage")

        assert set(seen) == {(200, 1), (200, 2)}
        assert first.delete("/models/busy").status_code == 204
        all_serve(replicas, "busy", None)
        wait_for(lambda: (404, None) in seen)
    assert {answer: len(replies) for answer, replies in seen.items()} == {
        (200, 1): 1,
        (200, 2): 1,
        (404, None): 1,
    }
    assert not any("Traceback" in replica.log.read_text() for replica in replicas)


def test_a_corpus_in_s3(replicas, s3, tmp_path):
    api, root = replicas[0], f"s3://{s3.bucket}"
    for name, texts in {
        "corpora/day/a": TEXTS[:900],
        "corpora/day/b": TEXTS[900:],
        "corpora/day-2": TEXTS,
    }.items():
        (tmp_path / "part").write_text("\n".join(texts))
        Bucket(s3.bucket).upload(tmp_path / "part", name)

    def train(*uris):
        return api.post("/train", params=QUICK | {"uri": uris, "model": "by-uri", "wait": 240})

    assert train(f"{root}/corpora/day", f"{root}/corpora/day/b").json()["corpus"]["documents"] == 2100
    problem(train(f"{root}/corpora/none"), 422, "bad_uri")
    for outside in ("/corpora/../up", "/corpora-secret/a", "/corpora//a", "", "-2/corpora/day"):
        problem(train(root + outside), 403, "uri_not_allowed")
