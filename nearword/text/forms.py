"""Which words are forms of one word, such as `walk`, `walks` and `walked`.

Two words are forms if they differ only in their endings, the language's stemmer (if it has one) gives them
one stem, they are used alike, and so are many other pairs with those two endings. That holds for `car` and
`cars`, but not for `new` and `news`, `tea` and `tear`, or `steel` and `steele`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Longs
from nearword.jit import compiled
from nearword.text.languages import Languages
from nearword.text.letters import Letters, Spellings, has_digit

Pairs = NDArray[np.int32]
Cosines = NDArray[np.float32]

MOST_WORDS = 300_000  # only the commonest have forms
_SHORTEST_STEM, _LONGEST_ENDING = 3, 4
_LONGEST_KOREAN_ENDING = 8  # in jamo
_PARTNERS = 12  # a word is tried with so many of a stem's commonest
_WORDS_PER_WITNESS = 3000  # among so many words, one stem may take any two endings by chance
_LEAST_USAGE = 0.55  # of the pairs with two endings, as a share of that of all pairs
_LEAST_CLOSENESS = 0.2


class Forms(NamedTuple):
    families: NDArray[np.int32]  # for each word, its family's commonest
    pairs: Pairs  # the commoner word first
    closeness: Cosines  # of each pair
    endings: NDArray[np.int32]  # a number that pairs with the same two endings share; negative if swapped


def find_forms(
    words: Sequence[str], languages: Languages, cosines: Callable[[Pairs], tuple[Cosines, Cosines]]
) -> Forms:
    """`cosines` compares pairs twice: by their vectors, and by their use alone."""
    known, numbers = words[:MOST_WORDS], {"": 0}
    stems = np.array([numbers.setdefault(stem, len(numbers)) for stem in languages.stems(known)])
    stems[np.fromiter(map(has_digit, known), bool)] = -1
    cuts = _cuts(*Spellings.of(known), stems)
    pairs, endings = _pairs(cuts[np.argsort(cuts[:, 0], kind="stable")])
    by_vector, by_use = cosines(pairs)
    closeness = (by_vector + by_use) / 2

    _, kinds, sizes = np.unique(np.abs(endings), return_inverse=True, return_counts=True)
    is_close = closeness >= _LEAST_CLOSENESS
    recurs = np.bincount(kinds, is_close) > len(known) // _WORDS_PER_WITNESS
    usage = np.bincount(kinds, by_use) / sizes
    usual = np.average(usage[recurs], weights=sizes[recurs]) if recurs.any() else 0
    kept = np.flatnonzero(is_close & (recurs & (usage >= _LEAST_USAGE * usual))[kinds])
    kept = kept[np.lexsort((closeness[kept], pairs[kept, 1]))]
    signed = ((kinds + 1) * np.sign(endings)).astype(np.int32)
    return Forms(_families(pairs[kept], len(words)), pairs[kept], closeness[kept], signed[kept])


@compiled()
def _cuts(letters: Letters, ends: Longs, stems: Longs) -> Longs:
    """For each cut of a word: hashes of the stem and the ending, the ending's first letter, the word."""
    cuts, count, start = np.empty((len(ends) * (_LONGEST_KOREAN_ENDING + 1), 4), np.int64), 0, 0
    for word, end in enumerate(ends):
        korean = 0x3131 <= letters[start] <= 0x3163
        first = max(start + _SHORTEST_STEM, end - (_LONGEST_KOREAN_ENDING if korean else _LONGEST_ENDING))
        stem = stems[word] << 20
        for at in range(start, end + 1 if stems[word] >= 0 else start):
            if at >= first:
                ending = 0
                for letter in letters[at:end]:
                    ending = (ending ^ letter) * 0x3C79AC492BA7B653
                    ending ^= ending >> 29
                cuts[count] = stem, ending, np.int64(letters[at]), word
                count += 1
            stem = (stem ^ letters[at]) * 0x100000001B3
        start = end + 1
    return cuts[:count]


@compiled()
def _pairs(cuts: Longs) -> tuple[Pairs, Longs]:
    """Words that share a stem, and the difference between their endings' hashes.

    `cuts` are sorted by stem, then by word.
    """
    pairs, endings = np.empty((len(cuts) * _PARTNERS, 2), np.int32), np.empty(len(cuts) * _PARTNERS, np.int64)
    count = first = 0
    for b in range(len(cuts)):
        if cuts[b, 0] != cuts[first, 0]:
            first = b
        for a in range(first, min(b, first + _PARTNERS)):
            if cuts[a, 2] != cuts[b, 2]:  # or they meet again, at a longer stem
                pairs[count] = cuts[a, 3], cuts[b, 3]
                endings[count] = cuts[a, 1] - cuts[b, 1]
                count += 1
    return pairs[:count], endings[:count]


@compiled()
def _families(pairs: Pairs, words: int) -> NDArray[np.int32]:
    """A word joins its closest commoner form, which comes last. So no word can merge two families."""
    families = np.arange(words, dtype=np.int32)
    for commoner, word in pairs:
        families[word] = families[commoner]
    return families
