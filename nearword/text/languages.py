"""What is known of a corpus's languages beforehand: how common each word is, and its stem."""

import gzip
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

import langcodes
import msgpack
import numpy as np
import regex
import Stemmer
import wordfreq
from numpy.typing import NDArray

from nearword.text.codes import parts_of

# What the engines' `stop` filter removes unless it is given a list.
ENGLISH_STOP_WORDS = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these "
    "they this to was will with"
)
_SAMPLE = 2000  # of the corpus's commonest words
_COMMON_BANDS = 470  # wordfreq lists words by hundredths of a Zipf unit, from 9 down
_LEAST_SHARE, _FEWEST = 0.08, 3  # of a script's words that are common in its language
_SCRIPTS = {"Kore": "Hang", "Jpan": "Hani", "Hans": "Hani", "Hira": "Hani", "Kana": "Hani"}
_ALPHABETS = ["Latn", "Cyrl", "Hang", "Hani", "Hira", "Kana", "Arab", "Hebr", "Grek", "Deva", "Beng", "Taml"]
_SCRIPT = regex.compile("|".join(rf"(?P<{name}>\p{{Script={name}}})" for name in _ALPHABETS)).match
# From how often, in Zipf units, a word is like `the`; known to most; surely no slip; and more than noise.
GRAMMAR_ZIPF, FAMILIAR_ZIPF, REAL_WORD_ZIPF, LISTED_ZIPF = 6.0, 3.0, 2.5, 1.5
_IN_USE_ZIPF = 2.0
_RIVAL_ENDINGS = {"а": ("ой", "ом")}  # no one Russian noun takes both


@dataclass(frozen=True)
class Languages:
    """One language for each script, since a Russian shop also has English names."""

    codes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def detect(cls, words: Sequence[str]) -> "Languages":
        """`words` are a corpus's, the commonest first."""
        by_script, codes = defaultdict[str, list[str]](list), {}
        for word in filter(str.isalpha, words[:_SAMPLE]):
            by_script[_script(word[0])].append(word.casefold())
        for script, sample in by_script.items():
            hits = {code: len(_common_words(code).intersection(sample)) for code in _languages()[script]}
            if hits and max(hits.values()) >= max(_FEWEST, _LEAST_SHARE * len(sample)):
                codes[script] = max(hits, key=hits.__getitem__)
        return cls(codes)

    def of(self, word: str) -> str | None:
        return self.codes.get(_script(word[:1]))

    def zipf(self, word: str) -> float:
        """The log of its uses in a billion words of the language; 0 if it is not listed."""
        if not (code := self.of(word)):
            return 0.0
        if frequency := _frequencies(code).get(word.casefold()):
            return math.log10(frequency) + 9
        if word.isalpha() or len(parts := parts_of(word)) == 1:
            return 0.0
        return max(0.0, min(map(self.zipf, parts)) - 1)

    def zipfs(self, words: Sequence[str]) -> NDArray[np.float32]:
        return np.fromiter(map(self.zipf, words), np.float32, len(words))

    def is_thorough(self, word: str) -> bool:
        """Whether its language's list holds rare words too, so that being absent says something."""
        return self.of(word) in _thorough()

    def is_grammar(self, word: str) -> bool:
        return self.zipf(word) >= GRAMMAR_ZIPF

    def is_homonym(self, word: str) -> bool:
        """Whether it is a form of two words: `полка` is a shelf, and also "of a regiment"."""
        endings = _RIVAL_ENDINGS.get(word[-1], ())
        return bool(endings) and min(self.zipf(word[:-1] + ending) for ending in endings) >= _IN_USE_ZIPF

    def commonest(self, count: int) -> list[str]:
        """So many words of each language."""
        return [word for code in self.codes.values() for word in islice(_frequencies(code), count)]

    def stems(self, words: Sequence[str]) -> list[str]:
        """Snowball's stem of each word, or "" where it has no stemmer."""
        stemmers = {script: _stemmer(code) for script, code in self.codes.items()}
        chosen = (stemmers.get(_script(word[:1])) for word in words)
        return [stem.stemWord(word.lower()) if stem else "" for stem, word in zip(chosen, words, strict=True)]

    def stemmed(self, words: Sequence[str]) -> list[str]:
        """Each word's stem, or the word itself where it has no stemmer."""
        return [stem or word for stem, word in zip(self.stems(words), words, strict=True)]


@lru_cache(1 << 14)
def _script(letter: str) -> str:
    name = (found.lastgroup or "") if (found := _SCRIPT(letter)) else ""
    return _SCRIPTS.get(name, name)


@cache
def _languages() -> dict[str, list[str]]:
    """By script."""
    found = defaultdict[str, list[str]](list)
    for code in sorted(wordfreq.available_languages("small")):
        script = langcodes.Language.get(code).maximize().script or ""
        found[_SCRIPTS.get(script, script)].append(code)
    return found


@cache
def _common_words(code: str) -> set[str]:
    """Reads only the head of the list: wordfreq's own calls would load every language whole."""
    with gzip.open(wordfreq.available_languages("small")[code]) as file:
        bands = msgpack.Unpacker(file, read_size=1 << 14)
        bands.read_array_header()
        return {word for band in islice(bands, 1, _COMMON_BANDS) for word in band}


@cache
def _frequencies(code: str) -> dict[str, float]:
    frequencies = wordfreq.get_frequency_dict(code)
    wordfreq.get_frequency_list.cache_clear()  # which every full garbage collection would walk
    return frequencies


@cache
def _thorough() -> set[str]:
    return set(wordfreq.available_languages("large"))


def _stemmer(code: str) -> Stemmer.Stemmer | None:
    """A new one, since threads cannot share it."""
    name = "norwegian" if code == "nb" else code
    try:
        return Stemmer.Stemmer(name, 0)
    except KeyError:
        return None
