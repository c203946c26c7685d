"""What counting and sentence splitting need to know about a token."""

from collections.abc import Sequence

import numpy as np
import regex

from setphrase.corpus.arrays import Ints
from setphrase.corpus.tokens.english import LEADING_ABBREVIATIONS

# Counted: it has a letter or a digit, or is a sign that is read as a word.
WORD = 1
HYPHEN = 2
# Ends a sentence if a space follows.
STOP = 4
# Ends a sentence even with no space after it, as in Chinese.
WIDE_STOP = 8
# Ends a sentence if a capital follows: an ellipsis or an emoticon.
WEAK_STOP = 16
# Ends a sentence if a word follows that typically begins one.
ABBREVIATION = 32
CLOSER = 64
CAPITALISED = 128
HAS_LOWER_CASE = 256
OPENING_WORD = 512

_OPENING_WORDS = frozenset(
    regex.findall(
        r"\w+",
        "The This That These Those There It He She They We You I If In But However So What When "
        "Please My Our His Her Their An As After Although While",
    )
)
_NOT_A_PLAIN_WORD = regex.compile(
    rf"""(?P<hyphen>-)|(?P<weak>\.{{2,}}|[:;=]-?[()dp]|<3)|(?P<stop>[.!?।؟]+)|(?P<wide>。)
    |(?P<closer>["'”»)\]」』]|'')|(?P<leading>(?:{LEADING_ABBREVIATIONS}|e\.g|i\.e)\.)
    |(?P<abbreviation>\p{{L}}.*\.)|(?P<word>[&%\p{{Sc}}]|[^\p{{L}}\p{{N}}]*+[\p{{L}}\p{{N}}].*)""",
    regex.VERBOSE | regex.IGNORECASE,
)
_TRAITS_BY_GROUP = {
    "hyphen": HYPHEN,
    "weak": WEAK_STOP,
    "stop": STOP,
    "wide": WIDE_STOP,
    "closer": CLOSER,
    "leading": WORD,
    "abbreviation": WORD | ABBREVIATION,
    "word": WORD,
}


def _traits(form: str) -> int:
    if form.isalnum():
        traits = WORD
    elif match := _NOT_A_PLAIN_WORD.fullmatch(form):
        traits = _TRAITS_BY_GROUP[str(match.lastgroup)]
    else:
        return 0
    if form.islower():
        return traits | HAS_LOWER_CASE
    if form[0].isupper():
        traits |= CAPITALISED | (0 if form.isupper() else HAS_LOWER_CASE)
    return traits | OPENING_WORD if form in _OPENING_WORDS else traits


def traits_of(forms: Sequence[str]) -> Ints:
    return np.fromiter(map(_traits, forms), np.int16, len(forms))
