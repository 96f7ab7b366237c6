import gzip
import json

import pytest

from tests.support.planted import CLUSTERS, TEXTS
from tests.support.server import ENDLESS, NO_GPU, QUICK, has_ended, job_processes, problem, wait_for

PLAIN = "\n".join(TEXTS).encode()
JSON_LINES = "\n".join(json.dumps({"id": at, "text": text}) for at, text in enumerate(TEXTS)).encode()
WAIT = QUICK | {"wait": 240, "device": "cpu"}


@pytest.mark.parametrize(
    "request_parts",
    [
        {"content": PLAIN},
        {
            "content": gzip.compress(JSON_LINES),
            "headers": {"content-type": "application/x-www-form-urlencoded"},
        },
        {
            "files": [
                ("corpus", ("a.txt.gz", gzip.compress("\n".join(TEXTS[:9]).encode()))),
                ("corpus", ("b.txt", "\n".join(TEXTS[9:]))),
            ]
        },
    ],
    ids=["raw", "gzipped records", "two files"],
)
def test_each_way_of_sending_gives_the_same_corpus(server, request_parts):
    job = server.post("/train", params=WAIT | {"model": "sent"}, **request_parts).json()
    assert job["corpus"].pop("fields") == (["text"] if "headers" in request_parts else [])
    assert job["corpus"] == {
        "documents": 1500,
        "tokens": 18_000,
        "vocabulary": 96,
        "skipped": {},
        "sample": " ".join(TEXTS).split()[:20],
        "repeats": {"distinct_tokens": 18_000, "most_copies": 1, "sample": []},
    }


def test_order_lines_become_baskets_and_a_later_version_stays_one_of_items(server):
    lines = (f"{order},{item.upper()} 1\n" for order, text in enumerate(TEXTS[:300]) for item in text.split())
    orders, asked = "invoice,sku\n" + "".join(lines), WAIT | {"model": "orders"}
    assert "group_by=invoice" in problem(
        server.post("/train", params=asked, content=orders), 422, "bad_corpus"
    )
    for more in {"items": True}, {"base": "orders@1"}:
        job = server.post("/train", params=asked | more | {"group_by": "invoice"}, content=orders).json()
        assert (job["corpus"]["documents"], job["corpus"]["fields"]) == (300, ["sku"])
        assert job["options"].items() >= {"items": True, "algorithm": "skipgram", "window": 20}.items()
    near = server.json("/similar", model="orders", word=f"{CLUSTERS[0][0].upper()} 1", k=1)["results"]
    assert near[0]["word"] in [f"{word.upper()}_1" for word in CLUSTERS[0]]
    assert "`id_field` is for files" in problem(server.submit(id_field="sku"), 422, "invalid_option")


def test_a_job_reports_its_course(server):
    response = server.post(
        "/train", data=QUICK | {"model": "course", "algorithm": "cbow"}, files={"corpus": PLAIN}
    )
    assert response.status_code == 202
    assert response.headers["location"] == f"/jobs/{response.json()['id']}"
    job = server.finished(response.json()["id"])
    assert (job["state"], job["version"], job["promoted"], job["progress"]) == ("succeeded", 1, True, 1)
    assert len(job["losses"]) == 5
    assert job["words_per_second"] > 0
    assert (job["options"]["algorithm"], job["options"]["negative"]) == ("cbow", 5)
    assert server.json("/jobs", model="course")["jobs"] == [job]
    assert server.json("/models/course")["versions"][0]["index"]["recall_at_10"] >= 0.99
    problem(server.delete(f"/jobs/{job['id']}"), 409, "job_ended")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"epoch": 3}, "Did you mean `epochs`"),
        ({"dim": "many"}, "dim"),
        ({"dim": 5000}, "limit is 4,096"),
        ({"lr": "nan"}, "lr"),
        ({"vectors": "output"}, "output rows"),
        ({"algorithm": "skipgram", "min_n": 2}, "no effect"),
        ({"wait": -1}, "wait"),
    ],
)
def test_unknown_or_impossible_options(server, options, named):
    for response in (
        server.post("/train", params=options, content=PLAIN),
        server.post("/train", data=options, files={"corpus": PLAIN}),
        server.post("/train", json={"texts": TEXTS} | options),
    ):
        assert named in problem(response, 422, "invalid_option")


def test_a_request_with_no_corpus_has_all_else_checked_first(server):
    problem(server.post("/train?model=My Shop"), 422, "invalid_model_name")
    problem(server.post("/train?base=absent@1"), 404, "unknown_model")
    problem(server.post("/train?base=default@1&dim=13"), 422, "invalid_option")
    problem(server.post("/train?base=default@1"), 422, "no_corpus")


def test_a_job_shows_what_was_sent(server):
    files = [("corpus", ("a.jsonl", JSON_LINES)), ("queries", ("log.txt", PLAIN))]
    asked = {"field": ["text"], "promote": "never", "dim": 12}
    job = server.post("/train", params=WAIT | asked | {"model": "shown"}, files=files).json()
    assert job["files"] == {"corpus": ["a.jsonl"], "queries": ["log.txt"]}
    assert job["asked"].items() >= asked.items()
    assert "window" in job["options"].keys() - job["asked"].keys()


def test_bad_uploads(server):
    problem(server.post("/train"), 422, "no_corpus")
    problem(server.post("/train", files={"file": PLAIN}), 422, "bad_upload")
    problem(
        server.post("/train", content=JSON_LINES, headers={"content-type": "application/json"}),
        422,
        "bad_upload",
    )
    cut = b'--b\r\nContent-Disposition: form-data; name="corpus"; filename="a"\r\n\r\n' + PLAIN
    problem(
        server.post("/train", content=cut, headers={"content-type": "multipart/form-data; boundary=b"}),
        422,
        "bad_upload",
    )


def test_a_failed_job_names_its_cause_and_leaves_the_live_version(server):
    before = server.json("/similar", word=CLUSTERS[0][0])
    assert "lr" in problem(server.submit(lr=50, wait=240), 422, "diverged")
    problem(server.submit(texts=["...", ""], wait=240), 422, "no_usable_text")
    failed = server.post("/train", params=WAIT, content=gzip.compress(PLAIN)[:-100])
    problem(failed, 422, "bad_corpus")
    assert server.json(f"/jobs/{failed.json()['job']['id']}")["state"] == "failed"
    assert server.json("/similar", word=CLUSTERS[0][0]) == before


def test_asking_for_a_gpu_that_is_not_there(start_server):
    assert "device=cuda" in problem(start_server(**NO_GPU).submit(device="cuda", wait=240), 503, "no_gpu")


def test_cancelling_ends_the_process_and_removes_the_corpus(server):
    running, queued = (server.submit("cancelled", **ENDLESS).json()["id"] for _ in range(2))
    server.job_when(running, lambda job: job["phase"] == "training")
    (process,) = job_processes(server)
    for job_id in (queued, running):
        assert server.delete(f"/jobs/{job_id}").json()["state"] == "cancelled"
    wait_for(lambda: not process.is_running())
    wait_for(lambda: not any((server.data_dir / "uploads").iterdir()))
    problem(server.get("/models/cancelled"), 404, "unknown_model")


def test_models_and_jobs_outlive_a_killed_server(start_server):
    server = start_server(lease_seconds=3)
    server.train()
    before = server.json("/similar", word=CLUSTERS[0][0])
    job_id = server.submit("cut", epochs=1500).json()["id"]
    server.job_when(job_id, lambda job: job["phase"] == "training")
    (process,) = job_processes(server)
    server.process.kill()
    wait_for(lambda: has_ended(process))
    server.start()
    assert server.json("/similar", word=CLUSTERS[0][0]) == before
    job = server.finished(job_id)
    assert (job["state"], job["version"]) == ("succeeded", 1)
    wait_for(lambda: not any((server.data_dir / "scratch").iterdir()))


def test_jobs_are_forked_from_one_forkserver_which_is_replaced_if_it_dies_and_never_left(start_server):
    server = start_server()

    def running(job_id, attempt=1):
        server.job_when(job_id, lambda job: (job["phase"], job["attempt"]) == ("training", attempt))
        (process,) = job_processes(server)
        return process, process.parent()

    cancelled, job_id = (server.submit("forked", **ENDLESS).json()["id"] for _ in range(2))
    first, forkserver = running(cancelled)
    server.delete(f"/jobs/{cancelled}")
    second, same = running(job_id)
    assert has_ended(first) and same == forkserver
    forkserver.kill()
    third, forkserver = running(job_id, attempt=2)
    assert has_ended(second)
    server.delete(f"/jobs/{job_id}")
    wait_for(lambda: has_ended(third))
    server.process.kill()
    wait_for(lambda: has_ended(forkserver))


def test_a_repeated_request_gets_its_job_after_its_base_is_gone(server):
    def repeat():
        asked = WAIT | {"texts": TEXTS, "model": "repeated", "base": "repeated@1", "promote": "always"}
        return server.post("/train", json=asked, headers={"idempotency-key": "repeated"}).raise_for_status()

    server.train("repeated")
    first = repeat().json()["id"]
    server.delete("/models/repeated@1").raise_for_status()
    assert repeat().json()["id"] == first


def test_a_value_may_be_repeated_in_another_form_and_null_is_no_value(server):
    query = "/train?dim=50&lr=0.10&phrases=false&wait=1"
    same = {"dim": 50, "lr": 0.1, "phrases": False, "wait": 1}
    nulls = dict.fromkeys(["field", "texts", "uri", "queries", "clicks", "base", "epochs"])
    for body in (same, nulls):
        problem(server.post(query, json=body), 422, "no_corpus")
    for dim in (51, "many"):
        assert "given twice" in problem(server.post(query, json={"dim": dim}), 422, "invalid_option")
