"""Expressions as tags that allow gaps (Schneider et al. 2014), and the way back.

B and I are an expression's first and later words, and O is any other word. Inside a gap the same
three are written b, i and o, so an expression may nest in another's gap.
"""

from collections.abc import Sequence

import numpy as np

from setphrase.core.arrays import Bools
from setphrase.corpus.reading.annotated import Expression

TAGS = "OBIobi"
OUTSIDE, BEGIN, INSIDE, GAP, GAP_BEGIN, GAP_INSIDE = range(len(TAGS))
_FOLLOWERS = {"O": "OB", "B": "Iob", "I": "OBIob", "o": "Iob", "b": "i", "i": "Iobi"}
# A sentence begins as if after an O, and ends as if before one.
MAY_FOLLOW: Bools = np.array([[tag in _FOLLOWERS[before] for tag in TAGS] for before in TAGS])


def encode(length: int, expressions: Sequence[Expression]) -> tuple[list[int], list[Expression]]:
    """The tags of a sentence, and the expressions that they could hold.

    Of expressions that share a word or interleave, the stronger and then the wider one stays.
    """

    def priority(expression: Expression) -> tuple[bool, int]:
        return expression.kind == "collocation", expression.members[0] - expression.members[-1]

    tags, kept = [OUTSIDE] * length, []
    for expression in sorted(expressions, key=priority):
        first, last = expression.members[0], expression.members[-1]
        covered = tags[first : last + 1]
        is_free = all(tags[member] == OUTSIDE for member in expression.members)
        if is_free and not {GAP, GAP_BEGIN} & set(covered):
            # Whatever lies in its gaps has no gap itself, and moves down a level.
            tags[first : last + 1] = [tag + GAP for tag in covered]
            begin, inside = BEGIN, INSIDE
        elif set(covered) == {GAP} and not expression.has_gap:
            begin, inside = GAP_BEGIN, GAP_INSIDE
        else:
            continue
        for member in expression.members:
            tags[member] = begin if member == first else inside
        kept.append(expression)
    return tags, kept
