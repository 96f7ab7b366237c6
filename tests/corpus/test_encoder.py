import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.corpus.encoding import blocks as splitting
from nearword.corpus.encoding import encoder, segments
from nearword.corpus.encoding.interner import BREAK, Interner, scan
from nearword.errors import TooLarge
from nearword.limits import Limits
from nearword.text.tokenizer import Tokenizer


def encoded(folder, blocks, min_count=1, tokenizer=None, **limits):
    corpus = encoder.encode(blocks, tokenizer or Tokenizer(), folder, lambda _: min_count, Limits(**limits))
    text = " ".join("\n" if at == BREAK else corpus.words[at] for at in np.fromfile(corpus.path, np.int32))
    return corpus, [
        words for line in text.split("\n") if (words := [word for word in line.split(" ") if word])
    ]


@pytest.mark.parametrize("kind", ["words", "whitespace"])
@given(
    lines=st.lists(st.text("abBё́ﬁ차,.-' \t\u00a0\u2028", max_size=30), max_size=20), cut=st.integers(1, 50)
)
def test_encoding_equals_tokenising_each_line(tmp_path_factory, kind, lines, cut):
    lines, tokenizer = ["two words", *lines], Tokenizer(kind)
    data = "\n".join(lines).encode()
    expected = [words for line in lines if (words := tokenizer.split(line))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_BLOCK_BYTES", 100)
        patch.setattr(segments, "_SEGMENT_STRINGS", 8)
        blocks = [data[at : at + cut] for at in range(0, len(data), cut)]
        corpus, documents = encoded(tmp_path_factory.mktemp("corpus"), blocks, tokenizer=tokenizer)
    assert documents == expected
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(
        word for line in expected for word in line
    )
    assert (corpus.documents, corpus.tokens) == (len(expected), sum(map(len, expected)))
    assert list(corpus.counts) == sorted(corpus.counts, reverse=True)


def test_a_very_long_line_loses_no_token(tmp_path):
    corpus, _ = encoded(tmp_path, ["один two 셋 ".encode() * 200_000])
    assert (corpus.documents, list(corpus.counts)) == (1, [200_000] * 3)


def test_rare_and_long_tokens_are_counted_as_skipped(tmp_path):
    corpus, documents = encoded(tmp_path, [b"a b rare a b " + b"x" * 1025], min_count=2)
    assert documents == [["a", "b", "a", "b"]]
    assert corpus.skipped == {"long_token": 1, "rare_word": 1}


def test_too_many_words_are_refused(tmp_path):
    with pytest.raises(TooLarge, match="min_count"):
        encoded(tmp_path, [b"a b c d"], vocabulary=3)


@pytest.mark.parametrize("unit", ["wi-fi,3.5mm;c++/ёжик", "我们在北京学习自然语言。", "北京学习"])
def test_a_long_run_without_white_space_gives_no_false_tokens(tmp_path, monkeypatch, unit):
    monkeypatch.setattr(splitting, "_BLOCK_BYTES", 1009)
    text = (unit + "!" * ("," in unit)) * 1000
    assert encoded(tmp_path, [text.encode()], token_bytes=30)[1] == [Tokenizer().split(text)]


@pytest.mark.parametrize("kind", ["words", "whitespace"])
@pytest.mark.parametrize("letters", [505, 1020, 5000])
def test_the_tail_of_a_huge_token_is_no_word(tmp_path, monkeypatch, kind, letters):
    monkeypatch.setattr(splitting, "_BLOCK_BYTES", 1009)
    corpus, documents = encoded(
        tmp_path, [f"a {'я' * letters} b".encode()], 1, Tokenizer(kind), token_bytes=30
    )
    assert (documents, corpus.skipped) == ([["a", "b"]], {"long_token": 1})


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\u200d\u0316", "\u0f73"])
def test_a_long_run_of_marks_is_never_normalised(tmp_path, monkeypatch, marks):
    normalize, lengths = unicodedata.normalize, []
    monkeypatch.setattr(
        unicodedata, "normalize", lambda *given: lengths.append(len(given[1])) or normalize(*given)
    )
    corpus, documents = encoded(tmp_path, [f"a x{marks * 30_000}@ b".encode()])
    assert (documents, corpus.skipped) == ([["a", "b"]], {"long_token": 1})
    assert 0 < max(lengths) < 5000


@given(st.lists(st.text("a\0\x1f!я", min_size=1, max_size=20), max_size=50))
def test_strings_of_any_length_are_told_apart(strings):
    strings += [f"{string}{end}" for string in strings for end in ("", "\0", "a")]
    numbers = {string: at for at, string in enumerate(dict.fromkeys(strings))}
    text = " ".join(strings).encode()
    same_hashes = (scanned := scan(text))._replace(hashes=np.zeros_like(scanned.hashes))
    for given_text in (text, same_hashes):
        assert Interner().ids(given_text).tolist() == [numbers[string] for string in strings]
