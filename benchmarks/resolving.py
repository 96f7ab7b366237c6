"""The time to resolve an unseen word, and the cost of the spelling index, beside SymSpell.

    python -m benchmarks.resolving MODEL [--typos FILE] [--words N]

The model is timed as it is, and grown to N words by splicing its own. Misspellings come from FILE, or
are generated.
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import thread_time

import numpy as np
from symspellpy import SymSpell, Verbosity

from benchmarks.inputs import spliced
from benchmarks.misspellings import generated_pairs
from benchmarks.report import print_table
from nearword.errors import NearwordError
from nearword.evaluation.sets import read_evaluation_set
from nearword.lookups import Model
from nearword.model.index.spelling import SpellingIndex
from nearword.model.vocabulary import Vocabulary


def grown(stored, size):
    words = spliced(stored.words, size)
    return replace(
        stored,
        words=Vocabulary.of(words),
        counts=np.pad(stored.counts, (0, len(words) - len(stored.words)), constant_values=1),
        units=np.resize(stored.floats, (len(words), stored.units.shape[1])),
        lengths=np.resize(stored.lengths, len(words)),
    )


def timed(work, *arguments):
    began = thread_time()
    return work(*arguments), thread_time() - began


def milliseconds(resolve, words):
    def attempt(word):
        with suppress(NearwordError):
            resolve(word)

    for word in words[:50]:
        attempt(word)
    times = [1000 * timed(attempt, word)[1] for word in words]
    return [f"{time:.3f}" for time in (np.mean(times), *np.percentile(times, (50, 99)))]


def ours(stored, typos):
    index, seconds = timed(SpellingIndex.of, stored.words)
    unseen, size = [typo for typo in typos if typo not in stored.words], sum(part.nbytes for part in index)
    times = milliseconds(Model(replace(stored, spelling=index)).resolve, unseen)
    return "nearword", f"{len(stored.words):,}", f"{seconds:.2f}", f"{size / 1e6:.0f}", *times


def symspell(stored, typos):
    """It finds the spelling only, within two edits, and gives no vector."""
    peer, unseen = SymSpell(), [typo for typo in typos if typo not in stored.words]
    seconds = timed(list, map(peer.create_dictionary_entry, stored.words, stored.counts.tolist()))[1]
    times = milliseconds(lambda word: peer.lookup(word, Verbosity.TOP), unseen)
    return "SymSpell", f"{len(stored.words):,}", f"{seconds:.2f}", "", *times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--typos", type=Path)
    parser.add_argument("--words", type=int, default=1_000_000)
    arguments = parser.parse_args()
    model, file = Model.open(arguments.model), arguments.typos
    pairs = read_evaluation_set(file.read_bytes(), file.name)["rows"] if file else generated_pairs(model)
    stored, typos = model.stored, [typo for typo, _ in pairs]
    SpellingIndex.of(["loads the compiled code"])
    print_table(
        ["", "words", "index, s", "index, MB", "mean, ms", "median, ms", "99th percentile, ms"],
        [symspell(stored, typos), ours(stored, typos), ours(grown(stored, arguments.words), typos)],
    )


if __name__ == "__main__":
    main()
