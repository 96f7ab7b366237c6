import numpy as np
import pytest

from tests.support.planted import CLUSTERS
from tests.support.server import problem

WORD, NEIGHBOUR, STRANGER = CLUSTERS[0][0], CLUSTERS[0][1], CLUSTERS[1][0]


def vector(server, word, **params):
    return np.array(server.json("/vector", word=word, **params)["vector"])


def test_raw_similar_lists_the_cluster_by_exact_cosine(server):
    reply = server.json("/similar", word=WORD.upper(), k=5, raw=True)
    results = reply.pop("results")
    assert reply == {
        "model": "default",
        "version": 1,
        "word": WORD.upper(),
        "match": "exact",
        "resolved": WORD,
        "confidence": 1,
        "forms": [],
    }
    assert len(results) == 5
    assert {result["word"] for result in results} <= set(CLUSTERS[0]) - {WORD}
    for result in results:
        assert result["score"] == pytest.approx(
            vector(server, WORD) @ vector(server, result["word"]), abs=1e-5
        )


def test_vectors_have_unit_length_unless_asked(server):
    unit, plain = vector(server, WORD), vector(server, WORD, normalize=False)
    assert np.linalg.norm(unit) == pytest.approx(1)
    assert np.linalg.norm(plain) != pytest.approx(1)
    np.testing.assert_allclose(plain / np.linalg.norm(plain), unit, atol=1e-6)


def test_an_unseen_word_is_composed_from_its_ngrams(server):
    reply = server.json("/vector", word=WORD + "s", resolve="subword")
    assert (reply["match"], reply["resolved"]) == ("subword", None)
    assert np.array(reply["vector"]) @ vector(server, WORD) > 0.8
    problem(server.get("/vector", params={"word": WORD + "s", "resolve": "exact"}), 404, "unknown_word")


@pytest.mark.parametrize("word", ["щщщщ", "?!", "\0"])
def test_a_word_with_no_evidence_is_not_found(server, word):
    problem(server.get("/similar", params={"word": word}), 404, "unknown_word")


def test_similarity(server):
    near, far = (server.json("/similarity", a=WORD, b=other)["score"] for other in (NEIGHBOUR, STRANGER))
    assert near == pytest.approx(vector(server, WORD) @ vector(server, NEIGHBOUR), abs=1e-5)
    assert near > far


@pytest.mark.parametrize("method", ["add", "mul"])
def test_analogy_leaves_out_its_own_words(server, method):
    results = server.json("/analogy", a=WORD, b=STRANGER, c=NEIGHBOUR, k=3, method=method)["results"]
    assert len(results) == 3
    assert {result["word"] for result in results} <= set(CLUSTERS[1]) - {STRANGER}


@pytest.mark.parametrize("path", ["/similar", "/vector"])
def test_a_batch_keeps_its_order_and_fails_items_singly(server, path):
    reply = server.post(path, json={"words": [WORD, "щщщщ", "", STRANGER]}).json()
    first, unknown, empty, last = reply["items"]
    assert unknown["error"]["code"] == empty["error"]["code"] == "unknown_word"
    for item in (first, last):
        assert item | {"model": "default", "version": 1} == server.json(path, word=item["word"])


def test_a_batch_takes_its_options_from_the_body_or_the_query(server):
    assert len(server.post("/similar?k=2", json={"words": [WORD]}).json()["items"][0]["results"]) == 2
    assert len(server.post("/similar", json={"words": [WORD], "k": 3}).json()["items"][0]["results"]) == 3


@pytest.mark.parametrize(
    ("params", "status", "code"),
    [
        ({"k": 0}, 422, "invalid_request"),
        ({"k": 1001}, 422, "invalid_request"),
        ({"word": "x" * 1025}, 422, "word_too_long"),
        ({"word": f"{WORD} {STRANGER}"}, 422, "several_words"),
        ({"model": "absent"}, 404, "unknown_model"),
        ({"model": "default@7"}, 404, "unknown_version"),
        ({"model": "../default"}, 422, "invalid_model_name"),
    ],
)
def test_bad_lookups(server, params, status, code):
    problem(server.get("/similar", params={"word": WORD} | params), status, code)


def test_batch_limits(server):
    problem(server.post("/vector", json={"words": ["a"] * 10_001}), 413, "batch_too_large")
    problem(server.post("/similar", json={"words": ["a"] * 2000, "k": 1000}), 413, "batch_too_large")


def test_openapi_describes_the_training_options(server):
    train = server.json("/openapi.json")["paths"]["/train"]["post"]
    assert {"algorithm", "dim", "wait"} <= {parameter["name"] for parameter in train["parameters"]}
    example = train["requestBody"]["content"]["application/json"]["example"]
    assert server.post("/train?model=example&wait=240", json=example | {"dim": 12}).status_code == 200


@pytest.mark.parametrize(
    ("query", "status"),
    [
        (f"word=x&word={WORD}&k=9&k=2", 200),
        (f"word=+{WORD}%21&k=%32", 200),
        (f"word={WORD}&kk=2", 422),
        (f"word={WORD}&k=2.0", 200),
        (f"word={WORD}&k=", 422),
        (f"word={WORD}&resolve=any", 422),
        ("word=&k=2", 422),
        ("k=2", 422),
    ],
)
def test_the_fast_path_reads_a_query_as_the_framework_does(server, query, status):
    reply = server.get(f"/similar?{query}")
    assert (
        server.head(f"/similar?{query}").status_code == reply.status_code == status
    )  # HEAD goes the long way
    if status == 200:
        assert reply.json()["results"] == server.json("/similar", word=WORD, k=2)["results"]
