"""Sizes, part numbers and hyphenated words, which people write in many ways."""

import re

# Between two digits a sign means something: 1-1/2 is not 11/2.
_LOOSE_SIGN = re.compile(r"(?<!\d)[-_.' ]|[-_.' ](?!\d)")
parts_of = re.compile("[-_ ]").split  # of a hyphenated word or a phrase


def code_key(text: str) -> str:
    """The same for `dcd771`, `DCD-771` and `dcd 771`, and for `1 1/2` and `1-1/2`."""
    return text.lower() if text.isalnum() else _LOOSE_SIGN.sub("", text.lower()).replace(" ", "-")
