"""How often the intended word comes first, beside SymSpell with the same counts.

    python -m benchmarks.misspellings MODEL... [--typos FILE] [--rare-words FILE]

Each MODEL is a model's folder, and is scored on generated misspellings. The files are for the first.
"""

import argparse
import random
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
from symspellpy import SymSpell, Verbosity

from benchmarks.report import print_table
from benchmarks.typos import mistype
from nearword.errors import NearwordError
from nearword.evaluation.scores import score
from nearword.evaluation.sets import read_evaluation_set
from nearword.lookups import Model
from nearword.model.parts import Waiting
from nearword.text.letters import fold

GENERATED = 1000


def resolved(model, word, how="auto"):
    try:
        return model.resolve(word, how)
    except NearwordError:
        return None


def percent(*shares):
    return [f"{share:.1%}" for share in shares]


def generated_pairs(model):
    """Words are drawn by the square root of their count, between running text and a word list."""
    chance, words = random.Random(0), model.stored.words
    drawn = chance.choices(words, np.sqrt(model.stored.counts), k=3 * GENERATED)
    pairs = [(mistype(word, chance), word) for word in drawn if word.isalpha() and len(fold(word)) > 3]
    return [pair for pair in pairs if pair[0] not in words][:GENERATED]


def symspell_score(peer, pairs, spell):
    """With whichever reach does better."""
    return max(
        np.mean(
            [
                [found.term for found in peer.lookup(spell(typo), Verbosity.TOP, reach)] == [spell(meant)]
                for typo, meant in pairs
            ]
        )
        for reach in (2, 3)
    )


def compare(name, model, sets):
    # SymSpell is given jamo too, without which it has no chance on Korean.
    spell = fold if model.stored.ngrams and model.stored.ngrams.scheme.jamo else str
    peer = SymSpell(max_dictionary_edit_distance=3)
    for word, count in zip(model.stored.words, model.stored.counts.tolist(), strict=True):
        peer.create_dictionary_entry(spell(word), count)
    plain = Model(replace(model.stored, ngrams=None))
    for kind, pairs in sets.items():
        ours, no_ngrams = (score(scored, "typos", pairs)["score"] for scored in (model, plain))
        nearest, theirs = score(model, "typos", pairs, "subword")["score"], symspell_score(peer, pairs, spell)
        found = [(resolved(model, typo), meant) for typo, meant in pairs]
        corrected = np.mean([bool(word) and word.resolved == meant for word, meant in found])
        yield name, kind, f"{len(pairs):,}", *percent(ours, corrected, no_ngrams, nearest, theirs)


def calibration(model, pairs):
    answers = [(resolved(model, typo), meant) for typo, meant in pairs]
    corrected = np.array(
        [(found.confidence, found.resolved == meant) for found, meant in answers if found and found.resolved]
    )
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1)):
        band = corrected[(low < corrected[:, 0]) & (corrected[:, 0] <= high)]
        yield f"{low} to {high}", f"{len(band):,}", *percent(*band.mean(axis=0))


def correlations(model, rows):
    for how in ("auto", "subword"):
        scored = score(model, "similarity", rows, how)
        yield how, f"{scored['score']:.4f}", *percent(scored["coverage"])


def unseen_words(model, rows):
    chance = random.Random(1)
    groups = {
        "real rare words": {word for row in rows for word in row[:2]},
        "random letters": {
            "".join(chance.choices(string.ascii_lowercase, k=chance.randint(6, 12))) for _ in range(GENERATED)
        },
    }
    for name, words in groups.items():
        found = [resolved(model, word) for word in words if not resolved(model, word, "exact")]
        matches = [word and word.match for word in found]
        shares = (matches.count(match) / len(found) for match in ("corrected", "subword", None))
        yield name, f"{len(found):,}", *percent(*shares)


def own_rare_words(name, model):
    """Words of the corpus that were too rare to learn. Some are misspellings, but most are not."""
    rare = [word for word in model.stored.parts[Waiting].words if word.isalpha()]
    found = [resolved(model, word) for word in random.Random(2).sample(rare, min(GENERATED, len(rare)))]
    return name, *percent(np.mean([bool(word) and word.match == "corrected" for word in found]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--typos", type=Path)
    parser.add_argument("--rare-words", type=Path)
    arguments = parser.parse_args()
    first, real = Model.open(arguments.models[0]), {}
    if arguments.typos:
        rows, words = read_evaluation_set(arguments.typos.read_bytes(), "--typos")["rows"], first.stored.words
        pairs = [(typo.lower(), meant.lower()) for typo, meant in rows]
        real["real"] = [(typo, meant) for typo, meant in pairs if meant in words and typo not in words]
    rows, spoilt = [], []
    for at, folder in enumerate(arguments.models):
        model = Model.open(folder)
        rows += compare(folder.name, model, ({} if at else real) | {"generated": generated_pairs(model)})
        spoilt.append(own_rare_words(folder.name, model))
    print_table(["model", "its corpus's rarest words that read `corrected`"], spoilt)
    print_table(
        [
            "model",
            "misspellings",
            "pairs",
            "auto",
            "as `resolved`",
            "auto, no n-grams",
            "subword",
            "SymSpell",
        ],
        rows,
    )
    if real:
        print_table(["confidence", "corrections", "mean", "right"], calibration(first, real["real"]))
    if arguments.rare_words:
        rows = read_evaluation_set(arguments.rare_words.read_bytes(), "--rare-words")["rows"]
        print_table(["resolve", "rare-word correlation", "pairs answered"], correlations(first, rows))
        print_table(["unseen", "words", "corrected", "subword", "404"], unseen_words(first, rows))


if __name__ == "__main__":
    main()
