"""A token's features as bit flags: what counting and sentence splitting need to know of it."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter, methodcaller

import numpy as np

from setphrase.core.arrays import Bools, Ints
from setphrase.corpus.languages import described, has_own_rules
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
    re.findall(
        r"\w+",
        "The This That These Those There It He She They We You I If In But However So What When "
        "Please My Our His Her Their An As After Although While",
    )
)
_NOT_A_PLAIN_WORD = re.compile(
    rf"""(?P<word>[&%$¢-¥₠-₿])|(?P<hyphen>-)|(?P<weak>\.{{2,}}|[:;=]-?[()dp]|<3)
    |(?P<stop>[.!?।؟]+)|(?P<wide>。)|(?P<closer>["'”»)\]」』]|'')
    |(?P<leading>(?:{LEADING_ABBREVIATIONS}|e\.g|i\.e)\.)|(?P<abbreviation>[^\W\d_].*\.)
    |(?P<other_word>[\W_]*+[^\W_].*)""",
    re.VERBOSE | re.IGNORECASE,
)
_FLAGS_BY_GROUP = {
    None: 0,
    "other_word": WORD,
    "hyphen": HYPHEN,
    "weak": WEAK_STOP,
    "stop": STOP,
    "wide": WIDE_STOP,
    "closer": CLOSER,
    "leading": WORD,
    "abbreviation": WORD | ABBREVIATION,
    "word": WORD,
}


def _which(test: Callable[[str], object], forms: Sequence[str]) -> Bools:
    return np.fromiter(map(test, forms), bool, len(forms))


@cache
def opening_words(language: str) -> frozenset[str]:
    """Those that typically begin a sentence, with their capital."""
    if language == "en" or not has_own_rules(language):
        return _OPENING_WORDS
    own = described(language)
    words = own.articles | own.pronouns | own.determiners | own.conjunctions | own.adpositions
    return frozenset(map(str.capitalize, words | own.elisions.keys()))


def flags_of(forms: Sequence[str], language: str = "en") -> Ints:
    flags = np.full(len(forms), WORD, np.int16)
    initials = list(map(itemgetter(0), forms))
    is_plain = _which(str.isalnum, initials) & ~_which(methodcaller("endswith", "."), forms)
    others = np.flatnonzero(~is_plain).tolist()
    matches = [_NOT_A_PLAIN_WORD.fullmatch(forms[index]) for index in others]
    flags[others] = [_FLAGS_BY_GROUP[match and match.lastgroup] for match in matches]
    is_capitalised = _which(str.isupper, initials)
    has_lower_case = _which(str.islower, forms) | (is_capitalised & ~_which(str.isupper, forms))
    flags[is_capitalised] |= CAPITALISED
    flags[has_lower_case] |= HAS_LOWER_CASE
    flags[_which(opening_words(language).__contains__, forms)] |= OPENING_WORD
    if language in ("zh", "ja"):
        # Cleaning has made "！" and "？" narrow.
        flags[[at for at in others if forms[at][0] in "!?"]] = WIDE_STOP
    elif has_own_rules(language) and described(language).has_ordinal_stops:
        flags[[at for at in others if forms[at][0].isdigit()]] |= ABBREVIATION
    return flags
