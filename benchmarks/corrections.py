"""Whole-query correction on a shop's real queries, beside SymSpell's compound lookup.

    python -m benchmarks.corrections SHOP [--sentences MODEL FILE] [--tuning]

SHOP is a search collection with corrections. The half of its queries that nothing was fitted on is reported.
"""

import argparse
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from symspellpy import SymSpell

import nearword
from benchmarks.report import duration, print_table
from benchmarks.search_collections import Collection
from benchmarks.service import timed
from nearword.evaluation.scores import stems
from nearword.evaluation.search import ndcg, ranked
from nearword.evaluation.sets import read_evaluation_set


def symspell(shop):
    """With the corpus's words and pairs of words."""
    peer, texts = SymSpell(), [shop.model.stored.tokenizer.split(text) for text in shop.documents.values()]
    for word, count in Counter(word for text in texts for word in text).items():
        peer.create_dictionary_entry(word, count)
    peer._bigrams = Counter(" ".join(text[at : at + 2]) for text in texts for at in range(len(text) - 1))
    peer.bigram_count_min = 1
    return lambda query: (
        peer.lookup_compound(query, 2, ignore_non_words=True, ignore_term_with_digits=True)[0].term
    )


def quality(shop, query, searched):
    return ndcg([shop.ids[at] for at in ranked(shop.engine.match(searched))], shop.grades[query])


def compare(shop, misspelt, others):
    model, log = shop.model, [*shop.corrections(True), *shop.corrections(False)]
    logged = nearword.train(shop.corpus, queries=log)
    correctors = {
        "uncorrected": str,
        "the reference": lambda query: misspelt.get(query, query),
        "SymSpell's compound lookup": symspell(shop),
        "nearword": lambda query: model.expand(query, 0).corrected,
        "nearword, with the misspelt queries as its log": lambda query: logged.expand(query, 0).corrected,
    }
    for name, correct in correctors.items():
        same = np.mean(
            [stems(model, correct(typed)) == stems(model, meant) for typed, meant in misspelt.items()]
        )
        found = np.mean([quality(shop, query, correct(query)) for query in misspelt if query in shop.grades])
        changed = {
            query: text for query in others if stems(model, text := correct(query)) != stems(model, query)
        }
        lost = sum(
            quality(shop, query, text) < quality(shop, query, query) for query, text in changed.items()
        )
        yield (
            name,
            f"{same:.1%}",
            f"{found:.3f}",
            f"{len(changed) / len(others):.1%}",
            f"{lost / len(others):.2%}",
        )


def calibration(model, meant):
    found = {typed: model.expand(typed, 0) for typed in meant}
    answers = np.array(
        [
            (each.confidence, stems(model, each.corrected) == stems(model, meant[typed]))
            for typed, each in found.items()
            if each.corrected != typed
        ]
    )
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1)):
        band = answers[(low < answers[:, 0]) & (answers[:, 0] <= high)]
        yield f"{low} to {high}", len(band), *(f"{share:.0%}" for share in band.mean(axis=0))


def times(stored, queries):
    """Each query is new to the model."""
    model, text = nearword.Model(stored), " ".join(queries)
    model.warm_up()
    kinds = {"five words": [query for query in queries if len(query.split()) == 5]}
    for name, joined in (("with spaces", text), ("without", "".join(filter(str.isalpha, text)))):
        kinds |= {
            f"{size} characters, {name}": [joined[at : at + size] for at in range(size, 9 * size, size)]
            for size in (256, 1024)
        }
    for name, asked in kinds.items():
        yield name, duration(np.median([timed(model.expand, query) for query in asked]))


def edits(before, after):
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return {(start, end, *after[first:last]) for kind, start, end, first, last in changes if kind != "equal"}


def precision_and_recall(model, rows):
    split, made, wanted, right = model.stored.tokenizer.split, 0, 0, 0
    for typed, meant in rows:
        ours, theirs = (
            edits(split(typed), split(text)) for text in (model.expand(typed[:1024], 0).corrected, meant)
        )
        made, wanted, right = made + len(ours), wanted + len(theirs), right + len(ours & theirs)
    return len(rows), f"{right / made:.1%}", f"{right / wanted:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shop", type=Path)
    parser.add_argument("--sentences", type=Path, nargs=2, metavar=("MODEL", "FILE"))
    parser.add_argument("--tuning", action="store_true", help="report the other half")
    given = parser.parse_args()
    shop = Collection(given.shop)
    misspelt, others = shop.corrections(given.tuning), shop.other_queries(given.tuning)
    print(f"{len(misspelt):,} misspelt queries, and {len(others):,} others\n")
    print_table(
        ["", "as the reference", "nDCG@10", "others changed", "others that lose"],
        compare(shop, misspelt, others),
    )
    print_table(
        ["confidence", "corrections", "mean", "right"],
        calibration(shop.model, misspelt | {query: query for query in others}),
    )
    print_table(["query", "median"], times(shop.model.stored, [*misspelt, *others]))
    if given.sentences:
        folder, file = given.sentences
        rows = read_evaluation_set(file.read_bytes(), file.name)["rows"]
        print_table(["sentences", "precision", "recall"], [precision_and_recall(nearword.load(folder), rows)])


if __name__ == "__main__":
    main()
