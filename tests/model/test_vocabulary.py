import random
from zlib import crc32

import pytest

from nearword.model.vocabulary import Vocabulary


@pytest.mark.parametrize("size", [0, 1, 3, 5000])
def test_words_of_any_script_are_found_singly_and_together_under_their_crc(size):
    chance = random.Random(size)
    asked = list(
        dict.fromkeys("".join(chance.choices("ab \n\0é한😀", k=chance.randrange(7))) for _ in range(20_000))
    )
    words = asked[:size]
    vocabulary, expected = Vocabulary.of(words), [*range(size), *[-1] * (len(asked) - size + 1)]
    asked.append("a\ud800")

    assert list(vocabulary) == words
    assert vocabulary.hashes().tolist() == sorted(crc32(word.encode()) for word in words)
    assert vocabulary.find_all(asked).tolist() == expected
    assert [-1 if at is None else at for at in map(vocabulary.find, asked)] == expected


def test_words_with_one_crc_are_told_apart():
    assert crc32(b"plumless") == crc32(b"buckeroo")
    assert Vocabulary.of(["plumless", "buckeroo"]).find_all(["buckeroo", "plumless"]).tolist() == [1, 0]
    assert Vocabulary.of(["plumless"]).find_all(["buckeroo"]).tolist() == [-1]
    assert Vocabulary.of(["plumless"]).find("buckeroo") is None
