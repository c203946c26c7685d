"""Tells part-of-speech tags from words."""

import re
from collections.abc import Sequence

UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB".split()  # noqa: SIM905
)
# The usual tags of Penn, Brown, CLAWS, TreeTagger, STTS and Universal Dependencies.
_USUAL = re.compile(
    rf"""(?:{"|".join(UNIVERSAL_TAGS)}|CONJ|PREP|PRP|PRT|ART|APPR|ADJ[AD]|KON|SENT|PU[NQLR]
    |NN[PS12T0]{{0,2}}|NP[S012]?|NE|JJ[RST]?|RB[RS]?|RP|RR|V[BVHDMA][BDGNPZI0]?|V[VAM]FIN|MD|TO|UH
    |W?DT[IS0]?|WP|WRB|AT[01]?|A[JV]0|C[CDS]|I[INO]|EX|POS|PP[SO]?S?|PNP|BE[DRZN]?Z?|HV[DZ]?|QL
    )[$*]?(?:[-+].*)?""",
    re.VERBOSE,
)
_SHAPE = re.compile(r"[^\d\s/][^\s]{0,23}")
# How many tags show an unknown tag set by coming back.
_ENOUGH = 30


def are_tags(tags: Sequence[str]) -> bool:
    """Whether these, which go with running words, are their tags."""
    named = [tag for tag in tags if any(map(str.isalnum, tag))]
    if sum(bool(_SHAPE.fullmatch(tag)) for tag in named) < 0.9 * len(named):
        return False
    usual = [tag for tag in named if _USUAL.fullmatch(tag.upper())]
    if 2 * len(usual) > len(named) and len({*usual}) > (1 if usual[0].isupper() else 2):
        return True
    # Words in capitals or of a letter or two come back too, but not beside other words.
    coded = sum(tag.isupper() or len(tag) < 3 or not tag.isalpha() for tag in named)
    kinds = len({*named})
    return len(named) >= _ENOUGH and 3 < kinds <= 0.6 * len(named) and coded > 0.7 * len(named)
