"""Fits the speller's weights and writes them into the package.

    python -m benchmarks.fit_speller MODEL CORPUS --hold-out SET...

MODEL is the folder of an English model trained on CORPUS. Misspellings come from the `codespell` package.
Real but unseen words are codespell's corrections and the corpus's words that the vocabulary lacks.
No word that a held-out misspelling or similarity set asks about is used.
"""

import argparse
import json
import random
import string
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.evaluation.sets import read_evaluation_set
from nearword.model.index.spelling import SpellingIndex
from nearword.model.stored import StoredModel
from nearword.model.vocabulary import Vocabulary
from nearword.search.spelling.speller import FEATURES, WEIGHTS_FILE, Speller
from nearword.text.letters import fold

# Vocabularies are cut to several sizes, so that the weights suit small models too.
MISSPELLINGS_AT_SIZE = {300: 1000, 3000: 2000, 20_000: 4000, None: 16_000}
NEW_WORDS_PER_MISSPELLING = 0.4
SAMPLED_BYTES = 20_000_000
RIDGE = 1e-4


def codespell_pairs():
    lines = (files("codespell_lib") / "data/dictionary.txt").read_text("utf-8").splitlines()
    pairs = (line.split("->") for line in lines)
    return [(typo, meant) for typo, meant in pairs if typo.isalpha() and meant.isalpha() and meant.islower()]


def corpus_words(path, tokenizer):
    words, read = Counter(), 0
    for block in Reader().files([CorpusFile(path, path.name)]):
        words.update(tokenizer.split(block.decode(errors="ignore")))
        if (read := read + len(block)) > SAMPLED_BYTES:
            break
    return [word for word in words if word.isalpha()]


def examples(stored, size, wanted, pairs, sources, chance):
    """Yields the features of each example's readings, and which of them is right."""
    words = Vocabulary.of(stored.words[:size])
    speller = Speller(words, stored.counts[:size], SpellingIndex.of(words))

    def some(items, count):
        unseen = [item for item in items if item[0] not in words]
        return chance.sample(unseen, min(len(unseen), int(count)))

    chosen = some([pair for pair in pairs if pair[1] in words], wanted)
    new = len(chosen) * NEW_WORDS_PER_MISSPELLING
    chosen += some([(fold(word), word) for word in words if fold(word).isascii()], wanted / 50)
    for source in sources:
        chosen += some([(word, None) for word in source], new / len(sources))
    noise = ("".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(wanted))
    chosen += some([(word, None) for word in noise], new / 3)
    for typed, meant in chosen:
        ids, features = speller.readings(typed)
        if ids:
            at = words.find(meant) if meant else None
            yield features, ids.index(at) if at in ids else len(ids)


def fit(cases):
    """Maximum likelihood of a softmax over each example's readings."""
    features = np.concatenate([rows for rows, _ in cases])
    sizes = np.array([len(rows) for rows, _ in cases])
    starts = np.cumsum(sizes) - sizes
    right = starts + [answer for _, answer in cases]
    # Only differences within an example matter. Decorrelating them makes the search quick.
    features -= np.repeat(features[right], sizes, axis=0)
    spread = features.T @ features / len(features) + 0.01 * np.eye(len(FEATURES))
    basis = np.linalg.inv(np.linalg.cholesky(spread)).T
    features = features @ basis

    def loss(point):
        odds, weights = np.exp(np.minimum(features @ point, 200)), basis @ point
        totals = np.add.reduceat(odds, starts)
        slope = (odds / np.repeat(totals, sizes)) @ features / len(cases)
        return np.log(totals).mean() + RIDGE * weights @ weights / 2, slope + RIDGE * weights @ basis

    return basis @ minimize(loss, np.zeros(len(FEATURES)), jac=True, method="L-BFGS-B").x


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hold-out", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    stored, held_out = StoredModel.open(arguments.model), set()
    for path in arguments.hold_out:
        rows = read_evaluation_set(path.read_bytes(), path.name)["rows"]
        held_out |= {word.lower() for row in rows for word in row[:2]}
    pairs = codespell_pairs()
    misspelt = {typo for typo, _ in pairs}
    sources = [
        sorted(set(source) - held_out - misspelt)
        for source in ([meant for _, meant in pairs], corpus_words(arguments.corpus, stored.tokenizer))
    ]
    pairs, chance = [pair for pair in pairs if held_out.isdisjoint(pair)], random.Random(0)
    cases = [
        case
        for size, wanted in MISSPELLINGS_AT_SIZE.items()
        for case in examples(stored, size, wanted, pairs, sources, chance)
    ]
    weights = dict(zip(FEATURES, fit(cases).round(3).tolist(), strict=True))
    Path(str(WEIGHTS_FILE)).write_text(json.dumps(weights, indent=1) + "\n")
    print(f"Fitted {len(weights)} weights on {len(cases):,} examples.")


if __name__ == "__main__":
    main()
