"""Generated misspellings, for languages and queries that have no real ones to hand."""

import unicodedata


def mistype(word, chance):
    """One letter dropped, doubled, swapped with the next, or replaced by another of its kind.

    Hangul is edited by jamo. Nothing here knows of the speller's keyboard or its sounds.
    """
    while True:
        letters = list(unicodedata.normalize("NFD", word) if "가" <= word[0] <= "힣" else word)
        at = chance.randrange(len(letters))
        letters[at : at + 2] = chance.choice(
            [
                letters[at + 1 : at + 2],
                [letters[at], *letters[at : at + 2]],
                letters[at : at + 2][::-1],
                [_another(letters[at], chance), *letters[at + 1 : at + 2]],
            ]
        )
        typo = unicodedata.normalize("NFC", "".join(letters))
        if typo != word and not any("ᄀ" <= letter <= "ᇿ" for letter in typo):  # whole syllables only
            return typo


def _another(letter, chance):
    for first, last in ("az", "ая", "ᄀᄒ", "ᅡᅵ", "ᆨᇂ"):
        if first <= letter <= last:
            return chr(chance.randint(ord(first), ord(last)))
    return letter
