"""The search calls over HTTP. What they answer is tested in `tests/search`."""

import csv
import io

import pytest

from tests.support.catalogue import RECORDS, TITLES, clicks, judgments, write_records
from tests.support.server import problem

OPTIONS = {"model": "hardware", "dim": 12, "epochs": 3, "threads": 1, "device": "cpu", "wait": 240}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hardware")
    tables = {"corpus": RECORDS, "clicks": clicks(), "judgments": judgments()}
    found = {
        part: write_records(folder / f"{part}.jsonl", rows).read_bytes() for part, rows in tables.items()
    }
    return {part: (f"{part}.jsonl", content) for part, content in found.items()} | {
        "queries": ("log.txt", b"brass elbw\n" * 9)
    }


@pytest.fixture(scope="module", autouse=True)
def job(server, files):
    parts = {part: files[part] for part in ("clicks", "corpus", "queries")}
    return server.post("/train", params=OPTIONS, files=parts).raise_for_status().json()


def test_a_log_and_clicks_come_as_files_as_json_or_by_uri(server, job, files, start_server, tmp_path):
    assert (job["corpus"]["queries"]["rows"], job["corpus"]["clicks"]["rows"]) == (9, 1500)
    assert server.json("/similar", word="fridge", model="hardware")["results"][0]["source"] == "clicks"
    assert server.json("/complete", q="bra", model="hardware")["results"][0]["text"] == "brass elbow"
    inline = server.train("inline", TITLES[:300], queries=["a b"], clicks=[{"query": "a", "text": "b"}])
    assert (inline["corpus"]["queries"]["rows"], inline["corpus"]["clicks"]["rows"]) == (1, 1)

    (log := tmp_path / "logs" / "log.txt").parent.mkdir()
    log.write_bytes(files["queries"][1])
    other = start_server(corpus_prefixes=log.parent)
    assert other.train(texts=TITLES[:300], queries_uri=str(log))["corpus"]["queries"]["rows"] == 9
    problem(other.submit(clicks_uri=str(tmp_path)), 403, "uri_not_allowed")


def test_a_batch_of_queries_is_the_single_answers(server):
    queries = ["shower facet", "a " * 600, "12in pipe"]
    first, failed, last = server.post("/expand?k=1", json={"queries": queries, "model": "hardware"}).json()[
        "items"
    ]
    assert failed["error"]["code"] == "query_too_long"
    for query, item in ((queries[0], first), (queries[2], last)):
        assert item | {"model": "hardware", "version": 1} == server.json(
            "/expand", q=query, k=1, model="hardware@1"
        )


@pytest.mark.parametrize(
    "path", ["/expand?q=a&min_scor=1", "/models?limit=1", "/models/hardware/synonyms?kinds=forms"]
)
def test_an_unknown_parameter_is_refused(server, path):
    assert "There is no parameter" in problem(server.get(path), 422, "invalid_request")


def test_only_listed_teachers(server):
    assert "NEARWORD_TEACHERS" in problem(server.submit(teacher="/etc"), 403, "teacher_not_allowed")


def test_lists_may_be_long_and_shape_the_next_lookup(server):
    server.train("ruled", TITLES)
    lists = {
        "words/protect": {"words": ["laddre", *(f"w{at}" for at in range(20_000))]},
        "words/block": {"words": ["faucet"]},
        "corrections": {"pairs": [["tap", "valve"]]},
    }
    for path, content in lists.items():
        server.put(f"/models/ruled/{path}", json=content).raise_for_status()
        assert server.json(f"/models/ruled/{path}") == content
    assert server.json("/expand", q="laddre tap", model="ruled")["corrected"] == "laddre valve"
    assert "faucet" not in [
        each["text"] for each in server.json("/complete", q="fauc", model="ruled")["results"]
    ]


def test_a_kept_set_scores_a_later_version_which_says_what_rules_changed(server, files):
    parts = {"judgments": files["judgments"], "documents": files["corpus"]}
    scores = (
        server.post("/models/hardware/evaluate?name=searches", files=parts)
        .raise_for_status()
        .json()["scores"]
    )
    assert scores["searches"]["methods"]["expand"]["gain"] > 0
    server.post(
        "/train", params=OPTIONS | {"promote": "never"}, files={"corpus": files["corpus"]}
    ).raise_for_status()
    (version,) = server.json("/models/hardware@2")["versions"]
    assert version["changes"]["scores"]["searches"]["before"] == scores["searches"]
    assert ["fridge", "refrigerator"] in version["changes"]["rules"]["dropped"]["commonest"]
    assert ["fridge", "refrigerator"] in server.json("/models/hardware@2/synonyms", format="json")["dropped"]
    first = next(csv.DictReader(io.StringIO(server.get("/models/hardware@1/synonyms?format=csv").text)))
    assert (first["kind"], first["source"], first["word_count"], first["new"]) == (
        "clicks",
        "clicks",
        "0",
        "",
    )


def test_a_set_that_scores_nothing_is_not_kept(server):
    refusal = server.post("/models/default/evaluate?name=foreign", content="щщ\tъъ\t1\nыы\tьь\t2\n")
    assert "no set was kept" in problem(refusal, 422, "bad_evaluation_set")
    problem(server.delete("/models/default/evaluate/foreign"), 404, "unknown_evaluation_set")
