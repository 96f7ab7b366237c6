"""One test, so that OpenSearch starts once however the tests are shared out."""

import random

import pytest

from tests.support.opensearch import opensearch, recipe
from tests.support.programs import need
from tests.support.shop import LOG

ODD = [
    "p,q",
    "x=>y",
    "#tag",
    "c#",
    "back\\slash",
    "end\\",
    "=>,",
    "the",
    "state-of-the-art",
    "?!",
    "ab\x85cd",
]
DOCUMENTS = ["keyboard with a cable", "the garden shovel", "wireless charger", "хорошо"]


def test_opensearch_loads_the_rules_and_runs_the_recipe(server):
    program, manual = need("opensearch"), recipe()
    odd_texts = [" ".join(random.Random(seed).sample(ODD, 8)) for seed in range(300)]
    server.train("engine", LOG + odd_texts, tokenizer="whitespace", threads=1)

    def rules(**params):
        return server.get("/models/engine/synonyms", params=params).text

    every_kind = {"kind": ["misspellings", "forms", "related"], "k": 20, "min_score": 0.3, "mutual": False}
    with opensearch(program) as engine:

        def found(query):
            hits = engine.post("/shop/_search", json={"query": query}).json()["hits"]["hits"]
            return [hit["_source"]["text"] for hit in hits]

        def expanded(query):
            return found(
                manual["expanded_query"](server.json("/expand", q=query, model="engine")["terms"], "text")
            )

        engine.put("/shop", json=manual["index_with_synonyms"](rules(), "text"))
        for text in DOCUMENTS:
            engine.post("/shop/_doc?refresh=true", json={"text": text})
        assert (
            found({"match": {"text": "Keybaord"}}) == found({"match": {"text": "keyboards"}}) == DOCUMENTS[:1]
        )
        assert found({"match": {"text": "shvoel"}}) == expanded("") == []
        assert expanded("shvoel") == DOCUMENTS[1:2]
        assert expanded("[jhjij") == DOCUMENTS[3:]

        # The stop filter stands before the synonyms, where a stop word in a rule is fatal.
        engine.put("/all", json=manual["index_with_synonyms"](rules(**every_kind), "text"))
        with pytest.raises(AssertionError, match="Failed to build synonyms"):
            engine.put(
                "/fatal", json=manual["index_with_synonyms"](rules(**every_kind, stop_words=""), "text")
            )

        synonyms = {"type": "synonym_graph", "synonyms": rules(**every_kind).splitlines()}
        for word in ODD[:6]:
            analysis = {"tokenizer": "whitespace", "filter": ["stop", synonyms], "text": word}
            tokens = {token["token"] for token in engine.post("/_analyze", json=analysis).json()["tokens"]}
            assert set(ODD[:6]) <= tokens <= {*ODD[:6], *" ".join(LOG).split()}
