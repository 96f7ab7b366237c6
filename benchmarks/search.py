"""What /expand adds to a stemmed BM25 search, in nDCG@10 on judged collections.

    python -m benchmarks.search COLLECTION... [--clicks COLLECTION] [--opensearch]

Each model is trained on its collection's documents, with no options. For --clicks, the well-rated products of
half of the queries stand in for clicks, and the other half is scored. --opensearch runs the same searches in
that engine, which must be on the path.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import orjson

import nearword
from benchmarks.report import print_table
from benchmarks.search_collections import Collection, is_for_tuning
from nearword.evaluation.search import ndcg, ranked
from tests.support.opensearch import opensearch

FEEDBACK, QUERY_SHARE = 10, 0.8  # RM3's documents and words
BATCH = 100


def mean_ndcg(collection, scores_of, queries):
    return np.mean(
        [
            ndcg([collection.ids[at] for at in ranked(scores_of(query))], collection.grades[query])
            for query in queries
        ]
    )


def rm3(collection, query):
    engine, feedback = collection.engine, Counter()
    first = engine.match(query)
    for at in ranked(first)[:FEEDBACK]:
        stems = engine.analysed(collection.documents[collection.ids[at]])
        feedback.update({stem: first[at] * count / len(stems) for stem, count in Counter(stems).items()})
    chosen = dict(feedback.most_common(FEEDBACK))
    added = sum(weight * engine.scores(stem) for stem, weight in chosen.items()) / (sum(chosen.values()) or 1)
    return QUERY_SHARE * first / max(1, len(engine.analysed(query))) + (1 - QUERY_SHARE) * added


def built_in(collection):
    engine, model = collection.engine, collection.model
    methods = {
        "BM25": engine.match,
        "BM25 with RM3": lambda query: rm3(collection, query),
        "`/expand`": lambda query: engine.expanded(model.expand(query)),
    }
    return {name: mean_ndcg(collection, method, collection.sample) for name, method in methods.items()}


def post_lines(engine, path, pairs):
    for at in range(0, len(pairs), BATCH):
        body = b"".join(orjson.dumps(line) + b"\n" for pair in pairs[at : at + BATCH] for line in pair)
        yield engine.post(path, content=body, headers={"content-type": "application/x-ndjson"}).json()


def in_opensearch(collection, engine):
    index, text = f"/{collection.name}", {"type": "text", "analyzer": "english"}
    engine.put(index, json={"mappings": {"_source": {"enabled": False}, "properties": {"text": text}}})
    documents = [({"index": {"_id": id}}, {"text": text}) for id, text in collection.documents.items()]
    assert not any(reply["errors"] for reply in post_lines(engine, f"{index}/_bulk", documents))
    engine.post(f"{index}/_refresh")

    def measured(build):
        searches = [({}, {"query": build(query), "size": 10}) for query in collection.sample]
        replies = [
            one for reply in post_lines(engine, f"{index}/_msearch", searches) for one in reply["responses"]
        ]
        rankings = ([hit["_id"] for hit in reply["hits"]["hits"]] for reply in replies)
        return np.mean(list(map(ndcg, rankings, collection.sample.values())))

    return {
        "OpenSearch": measured(lambda query: {"match": {"text": query}}),
        "OpenSearch with `/expand`": measured(
            lambda query: nearword.opensearch_query(collection.model.expand(query), "text")
        ),
    }


def with_clicks(shop):
    clicks = [
        {"query": query, "id": id, "count": int(grade)}
        for query, id, grade in shop.rows
        if is_for_tuning(query) and grade > 0
    ]
    models = {"titles alone": shop.model, "with clicks": nearword.train(shop.corpus, clicks=clicks)}
    others = [query for query in shop.grades if not is_for_tuning(query)]
    for name, model in models.items():
        score = mean_ndcg(shop, lambda query, model=model: shop.engine.expanded(model.expand(query)), others)
        yield name, f"{score:.3f}"


def print_results(results):
    """`results` holds each collection's score by method."""
    methods = {
        method: [scores[method] for scores in results.values()] for method in next(iter(results.values()))
    }
    print_table(
        ["nDCG@10", *results, "mean"],
        (
            [method, *(f"{score:.3f}" for score in [*scores, np.mean(scores)])]
            for method, scores in methods.items()
        ),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--clicks", type=Path)
    parser.add_argument("--opensearch", action="store_true")
    given = parser.parse_args()
    collections = list(map(Collection, given.collections))
    results = {collection.name: built_in(collection) for collection in collections}
    if given.opensearch:
        with opensearch(
            shutil.which("opensearch") or parser.error("opensearch is not on the path")
        ) as engine:
            for collection in collections:
                results[collection.name] |= in_opensearch(collection, engine)
    print_results(results)
    if given.clicks:
        print_table(
            ["`/expand`, on queries with no clicks", "nDCG@10"], with_clicks(Collection(given.clicks))
        )


if __name__ == "__main__":
    main()
