"""How often a word's ten neighbours hold a synonym, and how many only look like the word.

    python -m benchmarks.neighbours MODEL [--peers FILE...] [--analogies FILE] [--others MODEL...]

MODEL is the folder of an English model, and the peers are gensim's binary files of the same text, as
`benchmarks.training --keep-peers` leaves them. Synonyms are WordNet's, from Debian's `wordnet-base`.
The others are Russian or Korean models.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import Stemmer
from gensim.models import KeyedVectors

import nearword
from benchmarks.report import print_table
from nearword.evaluation.scores import score

ASKED = slice(200, 20_000)
stem = Stemmer.Stemmer("english").stemWord


def looks_alike(a, b):
    return a[:4] == b[:4] or a in b or b in a


def synonyms(stored, wordnet):
    """The stems of each asked word's synonyms that the corpus holds 20 times and that do not look like it."""
    counts, found = dict(zip(stored.words, stored.counts.tolist(), strict=True)), defaultdict(set)
    for path in wordnet.glob("data.*"):
        for fields in (line.split() for line in path.read_text().splitlines() if line[0] != " "):
            words = {re.sub(r"\(.*", "", word).lower() for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]}
            for word in words:
                found[word] |= {
                    stem(other)
                    for other in words
                    if counts.get(other, 0) >= 20 and not looks_alike(word, other)
                } - {stem(word)}
    return {word: found[word] for word in stored.words[ASKED] if found[word]}


def judged(neighbours, wanted):
    lists = {word: [other for other, _ in neighbours(word)] for word in wanted}
    hits = [
        any(stem(other) in wanted[word] and not looks_alike(word, other) for other in found)
        for word, found in lists.items()
    ]
    alike = [looks_alike(word, other) for word, found in lists.items() for other in found]
    return f"{np.mean(hits):.3f}", f"{np.mean(alike):.1%}"


def analogies(model, path):
    """In Google's file, the sections of grammar are called `gram...`."""
    rows = {"of meaning": [], "of grammar": []}
    for name, *lines in (part.splitlines() for part in path.read_text().split(": ")[1:]):
        rows["of grammar" if name.startswith("gram") else "of meaning"] += map(str.split, lines)
    rows["all"] = [row for each in rows.values() for row in each]
    return [(name, score(model, "analogy", each)["score"]) for name, each in rows.items()]


def same_stem(model, raw):
    """By Snowball's stems. It has none for Korean, where two first syllables stand in, or the only one."""
    stems = model.stored.languages.stems

    def shares(word, other):
        if "가" <= word[0] <= "힣":
            return word[:2] == other[:2] or word in (other[0], other) or other == word[0]
        return len(set(stems([word, other]))) == 1

    asked = [word for word in model.stored.words[ASKED][::5] if word.isalpha() and not word.isascii()]
    return (
        f"{np.mean([shares(word, other) for word in asked for other, _ in model.similar(word, raw=raw)]):.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--peers", type=Path, nargs="+", default=[])
    parser.add_argument("--analogies", type=Path)
    parser.add_argument("--others", type=Path, nargs="+", default=[])
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    given = parser.parse_args()
    model = nearword.load(given.model)
    peers = {path.stem: KeyedVectors.load_word2vec_format(path, binary=True) for path in given.peers}
    wanted = {
        word: others
        for word, others in synonyms(model.stored, given.wordnet).items()
        if all(word in peer for peer in peers.values())
    }
    methods = {f"gensim {name}": peer.most_similar for name, peer in peers.items()}
    methods |= {"nearword, `raw=true`": lambda word: model.similar(word, raw=True), "nearword": model.similar}
    print_table(
        [f"{len(wanted):,} words", "a synonym in the top ten", "look-alikes"],
        ([name, *judged(method, wanted)] for name, method in methods.items()),
    )
    if given.analogies:
        print_table(["analogies", "right"], analogies(model, given.analogies))
    others = {folder.name: nearword.load(folder) for folder in given.others}
    print_table(
        ["results with the word's stem", "`raw=true`", "default"],
        ([name, same_stem(each, True), same_stem(each, False)] for name, each in others.items()),
    )


if __name__ == "__main__":
    main()
