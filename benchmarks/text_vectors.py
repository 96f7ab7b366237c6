"""Text vectors in nDCG@10 on judged collections, and their speed, beside WordLlama and the teacher.

    python -m benchmarks.text_vectors COLLECTION... [--shop COLLECTION]

"Late" models are trained without every fifth document, and then search them all. For --shop, the neighbours
of some everyday words are printed, to be read.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import wordllama
from sentence_transformers import SentenceTransformer

import nearword
from benchmarks.report import print_table
from benchmarks.search import mean_ndcg, print_results
from benchmarks.search_collections import Collection
from benchmarks.service import timed
from nearword.evaluation.search import embedded

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
EVERYDAY = """couch fridge tap trash garbage cooker sheetrock wardrobe cupboard torch spanner lawn yard bin
drapes settee pillow carpet lamp bathtub barbecue hoover plug cable timber glue soil stairs porch garden
bucket spade axe rope heater padlock blanket tv bike duvet"""


def scored(collection, embed):
    """Alone, and joined with plain BM25."""
    queries, vectors = list(collection.sample), embed(list(collection.documents.values()))
    asked = dict(zip(queries, embed(queries), strict=True))

    def cosines(query):
        return vectors @ asked[query] + 2

    def hybrid(query):
        return collection.engine.hybrid(collection.engine.match(query), cosines(query))

    return [mean_ndcg(collection, method, queries) for method in (cosines, hybrid)]


def results(collection, peers, taught):
    texts = list(collection.documents.values())
    early = [text for at, text in enumerate(texts) if at % 5]
    models = {
        "nearword": collection.model,
        "nearword with the teacher": taught,
        "late: nearword": nearword.train(early),
        "late: nearword with the teacher": nearword.train(early, teacher=TEACHER),
    }
    methods = peers | {
        name: lambda texts, model=model: embedded(model, texts) for name, model in models.items()
    }
    found = {"BM25": mean_ndcg(collection, collection.engine.match, collection.sample)}
    for name, embed in methods.items():
        found[name], found[f"{name}, and BM25"] = scored(collection, embed)
    return found


def speeds(collection, peers, taught):
    """Texts a second, on up to 2,000 of them."""
    texts, methods = list(collection.documents.values())[:2000], peers | {"nearword": taught.embed}
    rounds = {name: 1 if name == "the teacher" else 5 for name in methods}
    seconds = {
        name: np.median([timed(embed, texts) for _ in range(rounds[name])]) for name, embed in methods.items()
    }
    return [
        collection.name,
        *(f"{len(texts) / each:,.0f}" for each in seconds.values()),
        *(f"{seconds[name] / seconds['nearword']:.1f}x" for name in peers),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--shop", type=Path)
    logging.disable(logging.INFO)  # which importing WordLlama turns on
    given, teacher = parser.parse_args(), SentenceTransformer(TEACHER, device="cpu")
    llama = wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent)  # its wheel holds the model
    peers = {
        "WordLlama": lambda texts: llama.embed(texts, norm=True),
        "the teacher": lambda texts: teacher.encode(
            texts, normalize_embeddings=True, show_progress_bar=False
        ),
    }
    scores, rates = {}, []
    for folder in given.collections:
        collection = Collection(folder)
        taught = nearword.train(collection.corpus, teacher=TEACHER)
        scores[collection.name] = results(collection, peers, taught)
        rates.append(speeds(collection, peers, taught))
        if folder == given.shop:
            lists = (
                [word, ", ".join(other for other, _ in taught.similar(word, 3))] for word in EVERYDAY.split()
            )
            print_table(["word", "neighbours"], lists)
    print_results(scores)
    print_table(["texts a second", *peers, "nearword", *(f"against {name}" for name in peers)], rates)


if __name__ == "__main__":
    main()
