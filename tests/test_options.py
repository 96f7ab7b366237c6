import pytest

from nearword.errors import InvalidInput
from nearword.limits import usable_cores
from nearword.options import Options
from nearword.training.options import for_corpus
from tests.support.planted import learn_texts


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"dim": 0}, "dim"),
        ({"dim": 1.5}, "dim"),
        ({"dim": True}, "dim"),
        ({"lr": float("nan")}, "lr"),
        ({"algorithm": "glove"}, "algorithm"),
        ({"min_n": 5, "max_n": 4}, "min_n"),
        ({"vectors": "output"}, "output rows"),
        ({"algorithm": "cbow", "max_n": 6}, "max_n"),
        ({"algorithm": "skipgram", "combine": "mean"}, "combine"),
        ({"loss": "softmax", "negative": 5}, "negative"),
        ({"tokenizer": "whitespace", "lowercase": True}, "lowercase"),
    ],
)
def test_impossible_options_are_named(options, named):
    with pytest.raises(InvalidInput, match=named):
        Options(**options)


def test_defaults_keep_what_was_set_and_skip_what_has_no_effect():
    used = for_corpus(Options(algorithm="cbow", epochs=2), 10**7, 10**5).as_dict()
    assert (used["epochs"], used["min_count"], used["dim"]) == (2, 5, 100)
    assert "buckets" not in used


def test_ngram_lengths_make_room_for_the_one_that_was_set():
    assert for_corpus(Options(max_n=2), 10**7, 10**5).min_n == 2
    assert for_corpus(Options(min_n=8), 10**7, 10**5).max_n == 8


def test_small_corpora_get_more_epochs_and_keep_rarer_words():
    small, large = for_corpus(Options(), 10**4, 10**3), for_corpus(Options(), 10**9, 10**6)
    assert small.epochs > large.epochs
    assert small.min_count < large.min_count


@pytest.mark.parametrize(("text", "jamo"), [("빨간 자동차 파란 car", True), ("red car blue 자동차", False)])
def test_jamo_is_for_corpora_that_are_mostly_korean(text, jamo):
    assert learn_texts([text] * 50, dim=12, epochs=1).embeddings.ngrams.scheme.jamo is jamo


def test_a_tiny_vocabulary_is_not_shared_between_threads_unless_asked():
    assert for_corpus(Options(), 10**7, 50).threads == 1
    assert for_corpus(Options(threads=4), 10**7, 50).threads == 4
    assert for_corpus(Options(), 10**7, 10**6).threads == usable_cores()


def test_forms_are_blended_unless_a_plain_table_or_no_ngrams_were_asked_for():
    asked = ({}, {"vectors": "input"}, {"algorithm": "cbow"})
    assert [for_corpus(Options(**each), 10**7, 10**5).blend_forms for each in asked] == [True, False, False]
