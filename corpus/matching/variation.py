"""How a use differs from a phrase's wording, as bit flags, and the loop that works that out.

A wording's anchors are the words that the trie finds. Articles, placeholders, hyphens and commas
are not anchors: they are what the gap between two anchors is expected to hold.
"""

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.compiled import kernel
from setphrase.corpus.syntax import POS_IDS

VARIATIONS = 13
(
    INFLECTED,  # kicked the bucket
    REINFLECTED,  # A word that is listed in an inflected form has another: spill the bean
    HYPHENATED,  # state-of-the-art
    PUNCTUATED,  # easy come, easy go
    MODIFIED,  # spill the political beans
    OBJECT_ADDED,  # give the plan up
    OBJECT_DROPPED,  # was taken into account
    DETERMINER_ADDED,  # "make effort" in "made an effort"
    DETERMINER_CHANGED,  # make several decisions
    DETERMINER_DROPPED,  # make decisions
    REORDERED,  # the beans were spilled
    NO_VERB,  # Its verb isn't tagged as one.
    LOOSE,  # A gap holds what no rule above explains.
) = (1 << bit for bit in range(VARIATIONS))

# What a token is, and what a gap expects.
INDEFINITE, DEFINITE, POSSESSIVE, HYPHEN, COMMA, GENITIVE, QUOTE, STOP = (1 << n for n in range(8))
# Only of gaps: an object; the join of a fronted noun and its verb; and whether a verb, a slot or a
# particle that ends the phrase comes next.
OBJECT, JOIN, BEFORE_VERB, BEFORE_SLOT, BEFORE_PARTICLE = (1 << n for n in range(8, 13))
ARTICLE = INDEFINITE | DEFINITE
_MARKS, _SPECIFIERS = HYPHEN | COMMA | QUOTE, ARTICLE | POSSESSIVE
_IMPOSSIBLE = -1


def _tags(names: str) -> int:
    return sum(1 << POS_IDS[name] for name in names.split())


_VERBS, _NOUNS, _DETERMINERS = _tags("VERB AUX"), _tags("NOUN ADJ"), _tags("DET")
_MODIFIERS, _NOMINAL = _tags("ADJ ADV NUM"), _tags("PRON DET NOUN PROPN ADJ NUM")
_JOINING = _tags("AUX ADV PART PRON PROPN SCONJ")


@kernel
def _is_determiner(token_class: int, tag: int) -> bool:
    return token_class & (_SPECIFIERS | GENITIVE) != 0 or 1 << tag & _DETERMINERS != 0


@kernel
def _gap(classes: Ints, pos: Ints, low: int, high: int, expected: int) -> tuple[int, int]:
    """The variation between two anchors, and which of the tokens from `low` are members."""
    determiner, words, marks, members = -1, 0, 0, 0
    wants_one = expected & _SPECIFIERS != 0
    may_have_one = expected & (OBJECT | JOIN) == 0 and 1 << pos[high] & _NOUNS != 0
    for at in range(low, high):
        if classes[at] & STOP:
            return _IMPOSSIBLE, 0
        marks |= classes[at] & _MARKS
        words += classes[at] & _MARKS == 0
        members |= (classes[at] & _MARKS != 0) << at - low
        # "'s" is more often "is", unless a determiner is expected.
        is_possible = wants_one or (may_have_one and classes[at] & GENITIVE == 0)
        if expected & POSSESSIVE:
            is_possible = classes[at] & (POSSESSIVE | GENITIVE) != 0
        if is_possible and _is_determiner(classes[at], pos[at]):
            determiner = at
    found = classes[determiner] if determiner >= 0 else 0
    variation, is_own = 0, found & expected & _SPECIFIERS != 0
    if expected & POSSESSIVE and determiner < 0:
        return _IMPOSSIBLE, 0
    if determiner < 0:
        variation |= DETERMINER_DROPPED * wants_one
    elif not is_own and not expected & POSSESSIVE:
        variation |= DETERMINER_CHANGED if wants_one else DETERMINER_ADDED
    if words > is_own:
        # The marks may belong to the inserted words.
        variation |= LOOSE * (marks & COMMA != 0)
        members = 0
    else:
        variation |= HYPHENATED * ((marks ^ expected) & HYPHEN != 0)
        variation |= PUNCTUATED * (marks & ~expected & (COMMA | QUOTE) != 0)
    members |= is_own << max(0, determiner - low)
    # An object or a possessor stands before any determiner, and modifiers stand after it.
    split = determiner if determiner >= 0 else high
    before = after = 0
    for at in range(low, high):
        if not classes[at] & (_MARKS | GENITIVE) and at != determiner:
            before, after = before | (at < split) << pos[at], after | (at > split) << pos[at]
    if after:
        variation |= MODIFIED | LOOSE * (after & ~_MODIFIERS != 0)
    if expected & JOIN:
        variation |= REORDERED | LOOSE * (before == 0 or before & ~_JOINING != 0)
    elif expected & OBJECT and not before:
        variation |= OBJECT_DROPPED
    elif expected & OBJECT or found & GENITIVE:
        variation |= LOOSE * (before & ~_NOMINAL != 0)
    elif before & ~_MODIFIERS:
        variation |= LOOSE if before & ~_NOMINAL else OBJECT_ADDED
    elif before or (words > (determiner >= 0) and not after):
        variation |= MODIFIED
    return variation, members


@kernel
def _edge(token_class: int, tag: int, expected: int) -> tuple[int, bool]:
    """The variation in the token beside a phrase's first or last anchor; whether it is a member."""
    if token_class & expected & _SPECIFIERS:
        return 0, True
    if expected & POSSESSIVE:
        return 0 if token_class & GENITIVE else _IMPOSSIBLE, False
    change = DETERMINER_CHANGED if _is_determiner(token_class, tag) else DETERMINER_DROPPED
    return change if expected & ARTICLE else 0, False


@kernel
def verify(
    matches: Ints,
    wordings: Ints,
    anchors: Ints,
    form_ids: Ints,
    forms: Ints,
    classes: Ints,
    pos: Ints,
) -> Ints:
    """The matches whose variation is allowed: entry, start, member bits, anchor bits, variation.

    matches: rows of a wording, a start, anchor bits, and the bounds of its sentence.
    wordings: rows of an entry, the allowed variation, the first anchor, and what is expected last.
    anchors: rows of a word, what is expected before it, and the most tokens there.
    forms: rows of a form's word, and of its lemma as a verb and as a noun.
    """
    found, size = np.empty((len(matches), 5), np.int64), 0
    for wording, start, bits, low, high in matches:
        entry, allowed, anchor, ending = wordings[wording]
        # Bits count from the token before the start, which may be an article.
        variation = members = own = 0
        last, remaining, token = -1, bits, start
        while remaining and variation & ~allowed == 0:
            if remaining & 1:
                word, expected, most = anchors[anchor]
                same, verb, noun = forms[form_ids[token]]
                if word >= 0 and word != same:
                    variation |= INFLECTED if word in (verb, noun) else REINFLECTED
                if expected & BEFORE_VERB and not 1 << pos[token] & _VERBS:
                    variation |= NO_VERB
                if last < 0:
                    at = max(low, token - 1)
                    change, is_own = _edge(
                        classes[at] * (at < token), pos[at] * (at < token), expected
                    )
                    members |= is_own
                    # A noun that comes before its verb may have any determiner, or none.
                    variation |= 0 if change > 0 and ending & JOIN else change
                elif token - last - 1 > most:
                    variation = _IMPOSSIBLE
                else:
                    change, inner = _gap(classes, pos, last + 1, token, expected)
                    variation, members = variation | change, members | inner << last + 2 - start
                    # In "put the book on the table", "on" has an object of its own.
                    governs = token + 1 < high and 1 << pos[token + 1] & _NOMINAL != 0
                    if change & OBJECT_ADDED and expected & BEFORE_PARTICLE and governs:
                        variation |= LOOSE
                is_inner = last >= 0 and (remaining > 1 or ending & ARTICLE != 0)
                own |= (not (is_inner and expected & BEFORE_SLOT != 0)) << token + 1 - start
                last, anchor = token, anchor + 1
            remaining, token = remaining >> 1, token + 1
        if ending & _SPECIFIERS:
            if token == high or not classes[token] & ending & _SPECIFIERS:
                continue
            members |= 1 << token + 1 - start
        members |= own
        # One word is no phrase, unless that is all that the wording has.
        if variation & ~allowed == 0 and (members & (members - 1) or not variation & ~INFLECTED):
            shift = 1 - (members & 1)
            found[size] = (
                np.int64(entry),
                start - 1 + shift,
                members >> shift,
                own >> shift,
                variation,
            )
            size += 1
    return found[:size]
