"""A night that fails or is held back is noticed."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families

from nearword.db.jobs import NOT_ASKED
from nearword.db.versions import Candidate
from nearword.errors import InvalidInput
from nearword.settings import load_settings
from nearword_worker.webhook import notify
from tests.support.planted import TEXTS
from tests.support.registry import start
from tests.support.server import problem, wait_for


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        self.server.heard.append((status, self.path, notice))
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.heard, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}/s3cret"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def metric(server, name):
    families = text_string_to_metric_families(server.get("/metrics").text)
    return {
        each.labels["model"]: each.value
        for family in families
        if family.name == name
        for each in family.samples
    }


def test_metrics_and_the_webhook_tell_of_bad_nights_alone(start_server, hook, tmp_path):
    hook.statuses = [307]
    log = tmp_path / "log"
    server = start_server(
        log=log, webhook_url=hook.url, lease_seconds=4, sweep_seconds=0.2, log_level="debug"
    )
    server.train("shop")
    server.train("shop", promote="never")
    assert metric(server, "nearword_held_back_jobs") == {"shop": 0}
    age = metric(server, "nearword_live_version_age_seconds")["shop"]
    held = server.train("shop", TEXTS[:300])
    failed = server.submit("shop", ["..."], wait=60).json()["job"]
    assert metric(server, "nearword_held_back_jobs") == {"shop": 1}
    assert 0 < age < metric(server, "nearword_live_version_age_seconds")["shop"] < 600

    wait_for(lambda: len(hook.heard) == 3)
    assert [(status, path) for status, path, _ in hook.heard] == [(307, "/s3cret"), *[(204, "/s3cret")] * 2]
    notices = {notice["event"]: notice for _, _, notice in hook.heard[1:]}
    assert notices["held_back"].items() >= {"job": held["id"], "model": "shop", "version": 3}.items()
    assert notices["held_back"]["reasons"] == held["held_back"]["reasons"]
    assert notices["failed"]["text"] == f"A job for shop failed. {failed['error']['detail']}"
    assert "answered 307" in log.read_text() and "s3cret" not in log.read_text()

    problem(server.submit("shop", webhook_url=hook.url), 422, "invalid_option")
    server.train("shop")
    assert metric(server, "nearword_held_back_jobs") == {"shop": 0}


def test_of_many_processes_one_sends_each_notice(registry, hook):
    for held_back in (["It shrank."], [NOT_ASKED]):
        registry.versions.publish(start(registry), Candidate("", {"dim": 2}, {}, None, None, held_back))
    registry.jobs.fail(start(registry), InvalidInput("bad_corpus", "It is empty."))
    registry.jobs.cancel(start(registry).id)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: notify(registry.jobs, hook.url, 0.001), range(8)))
    assert sorted(notice["reasons"] for _, _, notice in hook.heard) == [["It is empty."], ["It shrank."]]
    assert (registry.versions.held_back_jobs(), registry.versions.live_ages()) == ({"m": 1}, {})
    registry.versions.promote("m", 1)
    assert registry.versions.held_back_jobs() == {"m": 0}
    assert 0 <= registry.versions.live_ages()["m"] < 600


def test_a_webhook_that_is_no_http_url_is_refused_unshown():
    with pytest.raises(InvalidInput, match="NEARWORD_WEBHOOK_URL") as refusal:
        load_settings(webhook_url="hooks/s3cret")
    assert "s3cret" not in refusal.value.detail
