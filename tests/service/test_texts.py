import numpy as np
import openai
import pytest
from langchain_openai import OpenAIEmbeddings

from tests.support.planted import CLUSTERS
from tests.support.server import problem

COMMON, RARE, STRANGER = CLUSTERS[0][0], CLUSTERS[0][-1], CLUSTERS[1][0]
TYPO = COMMON[:3] + COMMON[4] + COMMON[3] + COMMON[5:]


def embed(server, given, **fields):
    return server.post("/v1/embeddings", json={"input": given, "model": "default@1"} | fields)


def test_expand_keeps_corrects_and_relates(server):
    query = f"«{STRANGER.upper()}», {TYPO} щщщщ"
    reply = server.json("/expand", q=query, k=2)
    known, misspelt, unknown = terms = reply.pop("terms")
    assert reply["corrected"] == query.replace(TYPO, COMMON)
    assert [(term["text"], term["match"], term["resolved"]) for term in terms] == [
        (STRANGER.upper(), "exact", STRANGER),
        (TYPO, "corrected", COMMON),
        ("щщщщ", None, None),
    ]
    assert all(query[term["start"] : term["end"]] == term["text"] for term in terms)
    assert unknown["related"] == []
    for term, cluster in ((known, CLUSTERS[1]), (misspelt, CLUSTERS[0])):
        first, second = term["related"]
        assert {first["word"], second["word"]} <= set(cluster[1:])
        assert 1 > first["weight"] >= second["weight"] > 0


def test_min_score_and_k_bound_the_related_words(server):
    def related(**params):
        return server.json("/expand", q=COMMON, **params)["terms"][0]["related"]

    many = related(k=1000, min_score=0)
    assert related(k=1000, min_score=many[3]["score"]) == many[:4]
    assert related(k=0) == []


def test_expand_of_nothing_and_of_too_much(server):
    assert server.json("/expand", q=" ?! ")["terms"] == []
    problem(server.get("/expand", params={"q": "a " * 600}), 422, "query_too_long")
    problem(server.get("/expand", params={"q": "a", "k": 1001}), 422, "invalid_request")


def test_the_openai_client_gets_vectors(server):
    http = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=f"http://127.0.0.1:{server.port}/v1", api_key="none", http_client=http
    ) as client:
        texts = [f"{COMMON} {RARE}", STRANGER]
        packed = client.embeddings.create(model="default@live", input=texts)  # it asks for base64
        plain = client.embeddings.create(
            model="default@1", input=texts, encoding_format="float", dimensions=256
        )
        listed = [model.id for model in client.models.list()]
        with pytest.raises(openai.UnprocessableEntityError) as refusal:
            client.embeddings.create(model="default@1", input=[[1, 2]])
    assert refusal.value.code == "token_ids"
    assert (packed.model, packed.usage.total_tokens) == ("default@1", 3)
    assert [item.index for item in packed.data] == [0, 1]
    vectors = [item.embedding for item in packed.data]
    np.testing.assert_allclose(vectors, [item.embedding for item in plain.data], atol=1e-7)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert [item.known for item in packed.data] == [1, 1]
    assert {"default@live", "default@1"} <= set(listed)


def test_langchain_sends_its_default_batches(server):
    embeddings = OpenAIEmbeddings(
        base_url=f"http://127.0.0.1:{server.port}/v1",
        api_key="none",
        model="default@1",
        check_embedding_ctx_length=False,
        http_client=openai.DefaultHttpxClient(trust_env=False),
    )
    chunks = [f"{COMMON} {STRANGER}, {RARE}. " * 150 + str(at) for at in range(1000)]
    assert np.shape(embeddings.embed_documents([*chunks, "---"])) == (1001, 256)


@pytest.mark.parametrize(
    ("given", "fields", "status", "code", "named"),
    [
        ([COMMON, "", ""], {}, 422, "empty_text", "`input[1]`, `input[2]`"),
        ([1, 2], {}, 422, "token_ids", "input[0]"),
        ([COMMON, [1]], {}, 422, "token_ids", "input[1]"),
        ([], {}, 422, "invalid_request", "input"),
        (COMMON, {"model": "default"}, 422, "version_needed", "NAME@live"),
        (COMMON, {"dimensions": 8}, 422, "invalid_request", "256"),
        (["a " * 300_000] * 30, {}, 413, "batch_too_large", "characters"),
    ],
)
def test_bad_texts_are_named(server, given, fields, status, code, named):
    assert named in problem(embed(server, given, **fields), status, code)
