import pytest

from nearword.text.ngrams import NgramScheme

MODULUS = 2**31 - 1


def hashes(word, min_n=3, max_n=3, **scheme):
    return list(NgramScheme(min_n, max_n, MODULUS, **scheme).hash([word])[1])


@pytest.mark.parametrize(
    ("word", "length", "at", "fasttext_hash"),
    [
        ("car", 3, 0, 1066916747),
        ("car", 5, 0, 3960442399),
        ("café", 3, -1, 3937609697),
        ("ёж", 3, 0, 1829779603),
        ("자동차", 3, 1, 1408170554),
    ],
)
def test_hashes_are_fasttexts(word, length, at, fasttext_hash):
    assert hashes(word, length, length)[at] == fasttext_hash % MODULUS


def test_a_word_is_not_the_ngram_that_spells_it():
    assert len(hashes("where")) == 5
    assert hashes("where")[2] == hashes("her")[1]
    assert hashes("her", 5, 5)[0] not in hashes("where", 3, 6)


def test_single_marks_and_the_end_of_line_are_no_ngrams():
    assert len(hashes("ab", 1, 1)) == 2
    assert hashes("</s>") == []


def test_jamo_split_hangul_only():
    assert len(hashes("차", jamo=True)) == 2
    assert hashes("café", jamo=True) == hashes("café")
