"""Fits the weights of whole-query correction and writes them into the package.

    python -m benchmarks.fit_corrector SHOP MODEL...

SHOP is a search collection with corrections, of which only the tuning half is used. Each MODEL is the folder
of a model of prose. Stretches of its text, some with generated slips, keep the weights from suiting one shop
alone.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import nearword
from benchmarks.search_collections import Collection
from benchmarks.typos import mistype
from nearword.evaluation.scores import stems
from nearword.model.parts import Sample, Waiting
from nearword.search.building.pair_counts import adjacent_table, count_adjacent, nearby_table
from nearword.search.correction import context
from nearword.search.correction.readings import WEIGHTS_FILE, fitted_weights
from nearword.text.forms import Forms

ROUNDS = 4
GENERATED = 1500  # for each model
CLEAN_WEIGHT, GENERATED_WEIGHT, PROSE_WEIGHT = 0.9, 0.08, 0.1
RIDGE = 1.0


def slipped(words, chance):
    """With one word misspelt, or two run together, or one cut in two."""
    typed, at, fate = list(words), chance.randrange(len(words)), chance.random()
    if not (typed[at].isalpha() and len(typed[at]) > 2):
        return " ".join(typed)
    if fate < 0.8:
        typed[at] = mistype(typed[at], chance)
    if 0.76 < fate < 0.94:
        typed[at : at + 2] = ["".join(typed[at : at + 2])]
    elif fate >= 0.94:
        cut = chance.randrange(1, len(typed[at]))
        typed[at] = f"{typed[at][:cut]} {typed[at][cut:]}"
    return " ".join(typed)


def with_queries(model, chance):
    """The model without its counts of a part of its text, and queries from that part."""
    stored = model.stored
    tokens, words = stored.parts[Sample].tokens, stored.words
    held_out, rest = tokens[:100_000], tokens[100_000:]
    tables = (
        adjacent_table(count_adjacent(rest, len(words))),
        nearby_table(rest, stored.parts[Forms].families),
    )
    unseen = [word for word in stored.languages.commonest(100_000) if word.isalpha() and word not in words]
    rare, queries = [word for word in stored.parts[Waiting].words if word.isalpha()], {}
    while len(queries) < GENERATED:
        start = chance.randrange(len(held_out) - 6)
        if (ids := held_out[start : start + chance.randint(2, 6)]).min() >= 0:
            meant = words.take(ids.tolist())
            if chance.random() < 0.2:
                meant[chance.randrange(len(meant))] = chance.choice(chance.choice([unseen, rare]))
                queries[" ".join(meant)] = " ".join(meant)
            else:
                queries[slipped(meant, chance) if chance.random() < 0.4 else " ".join(meant)] = " ".join(
                    meant
                )
    return stored.plus(*tables), queries


def path_features(path):
    found = dict(zip(context.FEATURES, path.context, strict=True))
    for edge in path.edges:
        for name, value in edge.reading.features.items():
            found[name] = found.get(name, 0) + value
    found["fixed"] = sum(edge.reading.score for edge in path.edges if not edge.reading.features)
    return found


def is_clean(model, query):
    """Many queries with no correction are misspelt all the same."""
    words, zipf = model.tables.words, model.stored.languages.zipf
    return all(
        words.count(word) or zipf(word) > 1.5 or not word.isalpha()
        for word in model.stored.tokenizer.split(query)
    )


def fit(cases):
    """Maximises the probability of the right paths among those that were found."""
    names = sorted(
        {name for paths, _ in cases for features, _ in paths.values() for name in features} - {"fixed"}
    )
    flat = [path for paths, _ in cases for path in paths.values()]
    rows = np.array([[features.get(name, 0) for name in names] for features, _ in flat], float)
    fixed, right = (
        np.array([features["fixed"] for features, _ in flat]),
        np.array([right for _, right in flat]),
    )
    sizes, weights = np.array([len(paths) for paths, _ in cases]), np.array([weight for _, weight in cases])
    starts = np.cumsum(sizes) - sizes

    def loss(point):
        scores = rows @ point + fixed
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        all_odds, right_odds = (np.add.reduceat(each, starts) for each in (odds, odds * right))
        slopes = odds * (
            np.repeat(weights / all_odds, sizes) - right * np.repeat(weights / right_odds, sizes)
        )
        return weights @ np.log(
            all_odds / right_odds
        ) + RIDGE * point @ point / 2, slopes @ rows + RIDGE * point

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 3000})
    return dict(zip(names, found.x.round(3).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shop", type=Path)
    parser.add_argument("models", type=Path, nargs="*")
    arguments, chance = parser.parse_args(), random.Random(0)
    shop = Collection(arguments.shop)
    clean = [query for query in shop.other_queries(True) if is_clean(shop.model, query)]
    sets = [
        (shop.model.stored, shop.corrections(True), 1),
        (shop.model.stored, {query: query for query in clean}, CLEAN_WEIGHT),
        (shop.model.stored, {slipped(query.split(), chance): query for query in clean}, GENERATED_WEIGHT),
        *((*with_queries(nearword.load(folder), chance), PROSE_WEIGHT) for folder in arguments.models),
    ]
    seen = {}  # paths of every round are kept, or the weights would swing between them
    for _ in range(ROUNDS):
        for number, (stored, queries, weight) in enumerate(sets):
            model = nearword.Model(stored)
            for typed, meant in queries.items():
                paths, _ = seen.setdefault((number, typed), ({}, weight))
                for path in model.corrector.paths(typed):
                    if path.context is not None:
                        paths[path.text] = (
                            path_features(path),
                            stems(model, path.text) == stems(model, meant),
                        )
        usable = [case for case in seen.values() if len({right for _, right in case[0].values()}) == 2]
        fitted_weights().update(fitted := fit(usable))
    Path(str(WEIGHTS_FILE)).write_text(json.dumps(fitted, indent=1, sort_keys=True) + "\n")
    print(f"Fitted on {len(usable):,} queries.")


if __name__ == "__main__":
    main()
