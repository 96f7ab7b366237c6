"""The manual's recipes, in a real engine."""

import csv
import random
import re

import pytest

from nearword import opensearch_query
from tests.support.catalogue import RECORDS, TITLES, judgments
from tests.support.manual import code_blocks, defined_by, run_shell
from tests.support.opensearch import opensearch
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
DOCUMENTS = [
    "keyboard with a cable",
    "the garden shovel",
    "wireless charger",
    "хорошо",
    "point of sale terminal",
]
index_with_synonyms = defined_by("docs/synonyms.md")["index_with_synonyms"]


@pytest.fixture(scope="module")
def engine():
    with opensearch(need("opensearch")) as engine:
        yield engine


def create(engine, index, settings, texts):
    engine.put(f"/{index}", json=settings)
    for text in texts:
        engine.post(f"/{index}/_doc", json={"text": text})
    engine.post(f"/{index}/_refresh")


def found(engine, index, query):
    hits = engine.post(f"/{index}/_search", json={"query": query}).json()["hits"]["hits"]
    return [hit["_source"]["text"] for hit in hits]


def test_rules_load_and_match(server, engine):
    odd_texts = [" ".join(random.Random(seed).sample(ODD, 8)) for seed in range(300)]
    server.train("engine", LOG + odd_texts, tokenizer="whitespace", threads=1)
    pairs = [["pos", "point of sale"], ["Point of sale", "shovel"], ["charger a", "shovel"], ["it", "shovel"]]
    server.put("/models/engine/synonyms/accept", json={"pairs": pairs}).raise_for_status()

    def rules(**params):
        return server.get("/models/engine/synonyms", params=params).text

    create(engine, "ruled", index_with_synonyms(rules(), "text"), DOCUMENTS)
    wanted = {"Keybaord": [0], "keyboards": [0], "shvoel": [], "the": []}
    for query, places in (wanted | {"pos": [4], "point of sale": [1, 4], "charger": [2]}).items():
        hits = found(engine, "ruled", {"match": {"text": query}})
        assert sorted(map(DOCUMENTS.index, hits)) == places, query

    every_kind = {"kind": ["misspellings", "forms", "related"], "k": 20, "min_score": 0.3, "mutual": False}
    engine.put("/all", json=index_with_synonyms(rules(**every_kind), "text"))
    with pytest.raises(AssertionError, match="Failed to build synonyms"):
        engine.put("/fatal", json=index_with_synonyms(rules(**every_kind, stop_words=""), "text"))

    synonyms = {"type": "synonym_graph", "synonyms": rules(**every_kind).splitlines()}
    for word in ODD[:6]:
        analysis = {"tokenizer": "whitespace", "filter": ["stop", synonyms], "text": word}
        tokens = {token["token"] for token in engine.post("/_analyze", json=analysis).json()["tokens"]}
        assert set(ODD[:6]) <= tokens <= {*ODD[:6], *" ".join(LOG).split()}


def test_each_list_changes_the_hits_and_survives_a_retraining(server, engine):
    texts = ["ladder", "drill", "drills", "faucet", "sofa", "valve"]
    create(engine, "listed", {}, texts)
    server.train("overruled", TITLES, threads=1)

    def hits():
        replies = server.post("/expand", json={"queries": list(changes), "model": "overruled"}).json()[
            "items"
        ]
        return [sorted(found(engine, "listed", opensearch_query(reply, "text", "all"))) for reply in replies]

    changes = {
        "laddre": ("words/protect", {"words": ["laddre"]}, ["ladder"], []),
        "faucte": ("words/block", {"words": ["faucet", "faucets"]}, ["faucet"], []),
        "drill": ("synonyms/reject", {"pairs": [["drill", "drills"]]}, ["drill", "drills"], ["drill"]),
        "settee": ("synonyms/accept", {"pairs": [["settee", "sofa"]]}, [], ["sofa"]),
        "stopcock": ("corrections", {"pairs": [["stopcock", "valve"]]}, [], ["valve"]),
    }
    paths, contents, before, after = map(list, zip(*changes.values(), strict=True))
    assert hits() == before
    for path, content in zip(paths, contents, strict=True):
        server.put(f"/models/overruled/{path}", json=content).raise_for_status()
    assert hits() == after
    assert server.train("overruled", TITLES, threads=1, seed=2)["promoted"]
    assert hits() == after


def test_the_tutorial_and_then_requiring_every_term(start_server, engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {
        "products.csv": [("sku", "title"), *(each.values() for each in RECORDS[:600])],
        "judgments.csv": [
            ("query", "sku", "relevance"),
            *(each.values() for each in judgments() if int(each["id"][1:]) < 600),
        ],
    }
    for name, rows in tables.items():
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    server = start_server()
    printed = run_shell("".join(code_blocks("docs/tutorial.md", "sh")), server)
    names, code = {}, "".join(code_blocks("docs/tutorial.md", "python"))
    exec(code.replace("1:8000", f"1:{server.port}").replace("1:9200", f"1:{engine.base_url.port}"), names)
    gain = names["ndcg"](names["expanded"]) - names["ndcg"](names["plain"])
    assert "\ncordless drill\n" in f"\n{printed}" and gain > 0.05
    assert float(re.search(r"\nexpand(?:\t\S+){3}\t(\S+)", printed)[1]) == pytest.approx(gain, abs=0.02)

    def titles(query):
        hits = defined_by("docs/search.md")["search"](engine, server.json("/expand", q=query, model="shop"))
        return [hit["_source"]["title"] for hit in hits]

    assert titles("the brass pipe") == titles("brass pipe") == titles("brass qqqq pipe") != []
    assert all("brass" in title and "pipe" in title for title in titles("the brass pipe"))
