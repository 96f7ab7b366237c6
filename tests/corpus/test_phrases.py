import random
from collections import Counter

import numpy as np
import pytest

from nearword.corpus.encoding import phrases
from nearword.corpus.encoding.interner import BREAK
from nearword.corpus.encoding.prepare import prepare_corpus
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import no_progress

PHRASES = ["los angeles", "new york", "new york stock exchange"]
_random = random.Random(0)
_PARTS = [f"w{number}" for number in range(100)] + [*PHRASES, "new york", "new york", "new", "new"]
LINES = ["kong " + " ".join(_random.choices(_PARTS, k=20)) + " hong" for _ in range(1500)]


def prepared(folder, lines=LINES, **limits):
    blocks = ["\n".join(lines).encode()]
    return prepare_corpus(blocks, Options(phrases=True), folder, Limits(**limits), no_progress)[0]


@pytest.mark.parametrize("short_of_memory", [False, True])
def test_collocations_become_words_and_their_parts_stay_words(tmp_path, monkeypatch, short_of_memory):
    if short_of_memory:
        monkeypatch.setattr(phrases, "_CHUNK_TOKENS", 3000)
        monkeypatch.setattr(phrases, "_MOST_PAIRS", 200)
    corpus = prepared(tmp_path)
    learnt = {word for word in corpus.words if " " in word}
    assert set(PHRASES) <= learnt
    assert all(phrase in PHRASES[2] for phrase in learnt - {"los angeles"})  # so never `hong kong`
    assert {"los", "angeles", "york", "exchange"} <= set(corpus.words)

    tokens = ["\n" if at == BREAK else corpus.words[at] for at in np.fromfile(corpus.path, np.int32)]
    assert [line.strip() for line in " ".join(tokens).split("\n")[:-1]] == LINES
    assert Counter(tokens) == dict(zip(corpus.words, corpus.counts, strict=True)) | {"\n": len(LINES)}
    assert list(corpus.counts) == sorted(corpus.counts, reverse=True)


def test_a_corpus_without_phrases_is_unchanged(tmp_path):
    assert sorted(prepared(tmp_path, ["a", "b", "a b"]).words) == ["a", "b"]


def test_phrases_stay_within_the_vocabulary_limit(tmp_path):
    assert [word for word in prepared(tmp_path, vocabulary=109).words if " " in word] == ["new york"]
