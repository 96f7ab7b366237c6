"""What a read key must not learn, and text that must not break a reply."""

import json

import pytest
from sqlalchemy import update

from nearword.db.schema import jobs, versions
from nearword.errors import InvalidInput, NotFound
from tests.support.planted import CLUSTERS, TEXTS
from tests.support.registry import finish, open_registry, start, submit

KEY = "9f8a3c1be47d20956ab1c3e8f7d04b62"


def test_secrets_reach_neither_a_model_nor_a_report(server):
    job = server.train("private", [f"api {KEY} card 4111 1111 1111 1111 ann@example.com"] * 9 + TEXTS)
    assert (job["corpus"]["sample"][:3], job["corpus"]["skipped"]["secret"]) == (["api", "card", "api"], 27)
    exported = server.get("/models/private/export", params={"format": "word2vec"}).text
    words = {line.split()[0] for line in exported.splitlines()}
    assert words & {"api", KEY, "4111", "ann", "example.com"} == {"api"}

    with open_registry(server.data_dir).database.write() as connection:  # as an earlier release left them
        connection.execute(update(jobs).filter_by(model="private").values(corpus={"sample": ["api", KEY]}))
        lost = {"words_lost": {"commonest": [KEY]}}
        scores = {
            "s": {"score": 1, "won": [{"query": "to ann@example.com", "corrected": "to ann example.com"}]}
        }
        connection.execute(update(versions).filter_by(model="private").values(changes=lost, scores=scores))
    (shown,) = server.json("/models/private")["versions"][0]["scores"]["s"]["won"]
    assert shown == {"query": "to [secret]", "corrected": "to [secret]"}
    for path in (f"/jobs/{job['id']}", "/models/private"):
        assert '"[secret]"]' in server.get(path).text


def test_deleting_a_model_deletes_its_jobs_samples(registry):
    made = {}
    for name in ("kept", "m", "m", "only-failed"):
        made[(job := start(registry, name)).id] = name
        registry.jobs.renew(
            job, corpus={"tokens": 5, "sample": ["private"], "clicks": {"unknown_id_examples": ["p1"]}}
        )
        registry.jobs.fail(job, InvalidInput("bad_corpus", "")) if len(made) > 2 else finish(registry, job)
    for name in ("m", "only-failed"):
        registry.versions.delete_model(name)
        with pytest.raises(NotFound):
            registry.versions.delete_model(name)
    assert [registry.jobs.get(job_id).corpus["sample"] for job_id in made] == [["private"], [], [], []]
    assert ["p1" in str(registry.jobs.get(job_id).corpus["clicks"]) for job_id in made] == [
        True,
        *[False] * 3,
    ]


def test_deleting_a_model_cancels_its_jobs(registry):
    running, queued, other = start(registry), submit(registry), start(registry, "kept")
    registry.versions.delete_model("m")
    assert not registry.jobs.renew(running, corpus={"sample": ["private"]})
    assert finish(registry, running).state == registry.jobs.get(queued.id).state == "cancelled"
    assert registry.versions.describe() == []
    assert registry.jobs.get(other.id).state == "running"


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/similar", {"words": ["\ud800", "a\udfff\U0001f697"]}),
        ("POST", "/vector", {"words": ["\ud800"], "resolve": "subword"}),
        ("POST", "/v1/embeddings", {"model": "default@live", "input": f"{CLUSTERS[0][0]} \ud83d"}),
        ("PUT", "/models/default/synonyms/reject", {"pairs": [["a\ud800", "b"]]}),
    ],
)
def test_half_a_surrogate_pair_is_read_as_a_question_mark(server, method, path, body, escaped):
    def send(text):
        content = text.encode(errors="surrogatepass")
        response = server.request(method, path, content=content, headers={"content-type": "application/json"})
        return response.status_code, response.json()

    replaced = json.dumps(body, ensure_ascii=False).encode(errors="replace").decode()
    assert send(json.dumps(body, ensure_ascii=escaped)) == (200, send(replaced)[1])
