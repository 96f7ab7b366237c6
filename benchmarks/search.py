"""MRR@10 of title queries in OpenSearch: plain, with its fuzzy matching, and with GET /expand.

    python -m benchmarks.search MODEL CORPUS [--typos FILE]

CORPUS is gzipped JSON lines with `title` and `text`, and MODEL the folder of a model trained on it. A title
should find its own text. One word of it is misspelt, as FILE has it or by a generated slip. `opensearch`
must be on the path.
"""

import argparse
import gzip
import random
import re
import shutil
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
import orjson

from benchmarks.report import print_table
from benchmarks.typos import mistype
from nearword.evaluation.sets import read_evaluation_set
from nearword.lookups import Model
from tests.support.opensearch import opensearch, recipe

BATCH = 100


def post_lines(engine, path, pairs):
    for at in range(0, len(pairs), BATCH):
        body = b"".join(orjson.dumps(line) + b"\n" for pair in pairs[at : at + BATCH] for line in pair)
        yield engine.post(path, content=body, headers={"content-type": "application/x-ndjson"}).json()


def index(engine, texts):
    mappings = {"_source": {"enabled": False}, "properties": {"text": {"type": "text"}}}
    engine.put("/corpus", json={"mappings": mappings})
    documents = [({"index": {"_id": at}}, {"text": text}) for at, text in enumerate(texts)]
    assert not any(reply["errors"] for reply in post_lines(engine, "/corpus/_bulk", documents))
    engine.post("/corpus/_refresh")


def reciprocal_rank(engine, queries, build):
    searches = [({}, {"query": build(query), "size": 10}) for _, query in queries]
    replies = [
        one for reply in post_lines(engine, "/corpus/_msearch", searches) for one in reply["responses"]
    ]
    return np.mean(
        [
            sum(1 / rank for rank, hit in enumerate(reply["hits"]["hits"], 1) if hit["_id"] == str(wanted))
            for (wanted, _), reply in zip(queries, replies, strict=True)
        ]
    )


def misspelt(titles, spellings, chance):
    """`spellings` gives the ways to misspell a word, if any."""
    for at, title in titles:
        words = re.finditer(r"[^\W\d]{4,}", title)
        if ways := [(word, typo) for word in words for typo in spellings(word[0].lower())]:
            word, typo = chance.choice(ways)
            yield at, title[: word.start()] + typo + title[word.end() :]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--typos", type=Path)
    parser.add_argument("--queries", type=int, default=1000, help="the most of each kind")
    arguments = parser.parse_args()
    model, chance, expanded_query = Model.open(arguments.model), random.Random(0), recipe()["expanded_query"]
    with gzip.open(arguments.corpus) as lines:
        records = list(map(orjson.loads, lines))
    titles = chance.sample([(at, record["title"]) for at, record in enumerate(records)], len(records))
    kinds = {
        "clean": titles,
        "misspelt, generated": misspelt(titles, lambda word: [mistype(word, chance)], chance),
    }
    if arguments.typos:
        real = defaultdict(list)
        for typo, meant in read_evaluation_set(arguments.typos.read_bytes(), "--typos")["rows"]:
            real[meant.lower()].append(typo)
        kinds["misspelt, real"] = misspelt(titles, real.__getitem__, chance)
    methods = {
        "plain": lambda query: {"match": {"text": query}},
        "fuzziness AUTO": lambda query: {"match": {"text": {"query": query, "fuzziness": "AUTO"}}},
        "/expand": lambda query: expanded_query(map(asdict, model.expand(query)), "text"),
    }
    with opensearch(shutil.which("opensearch") or parser.error("opensearch is not on the path")) as engine:
        index(engine, [record["text"] for record in records])
        rows = []
        for kind, made in kinds.items():
            queries = list(made)[: arguments.queries]
            scores = (reciprocal_rank(engine, queries, build) for build in methods.values())
            rows.append([kind, f"{len(queries):,}", *(f"{score:.3f}" for score in scores)])
    print_table(["titles", "queries", *methods], rows)


if __name__ == "__main__":
    main()
