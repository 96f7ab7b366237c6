"""The rules of the `words` tokeniser, revision 2: those of revision 1, with fractions, stress and elision.

Stored models depend on every detail here. Other rules go in a new module, as a new revision.
"""

import re

import regex

from nearword.text import rules_1

# Each pattern begins with its rare character, which `re` can skip to.
_FRACTION_AFTER_DIGIT = re.compile(r"[¼-¾⅐-⅞](?<=\d.)")  # NFKC would make `11⁄2` of `1½`
_STRESS = re.compile("[\u0300\u0301](?<=[аеиоуыэюяіїєАЕИОУЫЭЮЯІЇЄ].)[\u0300\u0301]*")
_TIMES = re.compile(r"×(?<=\d.)(?=\d)")
_ELISION = re.compile(
    r"""' (?=[aeiouyhàâæéèêîïôœùû])
    (?: (?<=\b[cdjlmnst].) | (?<=\bqu.) | (?<=\bjusqu.) | (?<=\b(?:lors|puis|quoi)qu.) )""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_OR_NEWLINE = regex.compile(rules_1.WORD_OR_NEWLINE.pattern.replace(r"\u2044", "/"), regex.VERBOSE)


def normalized(text: str, lowercase: bool) -> str:
    if text.isascii():
        return rules_1.normalized(text, lowercase)
    text = rules_1.normalized(_FRACTION_AFTER_DIGIT.sub(r" \g<0>", text), lowercase)
    return _TIMES.sub("x", _STRESS.sub("", text).replace("ѐ", "е").replace("\u2044", "/"))


def spaced(normal: str) -> str:
    """The words of normalised text, with spaces between them and its line ends kept."""
    segmented = rules_1.segmented(_ELISION.sub(" ", normal))
    return " ".join(_WORD_OR_NEWLINE.findall(segmented, concurrent=False))  # or each word drops the GIL
