"""Compiles the kernels that default jobs and lookups use, by running some. An image's build calls it."""

import random
import string
from pathlib import Path
from tempfile import TemporaryDirectory

import nearword
from nearword.evaluation.changes import compare, rule_changes
from nearword.evaluation.recent import Recent
from nearword.model.parts import Sample
from nearword.search.building.shrinking import with_packed_vectors


def precompile() -> None:
    chance = random.Random(0)
    stems = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(2500)]
    words = [stem + ending for stem in stems for ending in ("", "s")]  # enough to be given an index
    texts = [" ".join(chance.choices(words, k=20)) for _ in range(3000)]
    small = nearword.train(texts[:50], epochs=1, min_count=1)
    as_for_a_large_corpus = nearword.train(texts, epochs=1, vectors="both", whiten=True)
    packed = with_packed_vectors(as_for_a_large_corpus.stored)
    for stored in (small.stored, as_for_a_large_corpus.stored, packed):
        with TemporaryDirectory() as scratch:
            stored.write(Path(scratch, "model"))
            model = nearword.load(Path(scratch, "model"))  # a mapped array is a type of its own
            model.warm_up()
            a, b, c = model.stored.words[:3]
            model.expand(f"{a} {b}{c} {c}q")
            model.embed([f"{a} {c}q"])
            model.analogy(a, b, c, method="mul")
            compare(model.stored, model.stored, True, Recent(), model.stored.parts[Sample].tokens)
            rule_changes(model, model)


if __name__ == "__main__":
    precompile()
