"""What the network's candidate scorer is told of each candidate."""

from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import kernel
from setphrase.corpus.matching.matcher import Candidates
from setphrase.corpus.matching.variation import VARIATIONS
from setphrase.models.identifier.features import MI_REACH
from setphrase.models.identifier.phrasicon import ENTRY_FACTS

# The tokens whose states are pooled: a candidate's anchors, the other tokens on the dependency
# paths between them, its gaps, its first anchor, and the tokens before and after it.
GROUPS = (4, 3, 3, 1, 1, 1)
_ANCHORS, _PATH, _GAP, _FIRST, _BEFORE, _AFTER, PLACES = np.cumsum([0, *GROUPS]).tolist()
# After its variation: its anchors and gap, their association, and two facts of the parse.
SIZE, GAP_SIZE, ASSOCIATION, LINKED, PATH_SIZE, _OWN_FACTS = range(VARIATIONS, VARIATIONS + 6)
FACTS = _OWN_FACTS + ENTRY_FACTS
_CLIMB = 4


class ScorerInputs(NamedTuple):
    # (candidates, PLACES): rows of the tokens' states. One past the last stands for no token.
    places: Ints
    entries: Ints
    # (candidates, FACTS)
    facts: Floats


def scorer_inputs(
    candidates: Candidates, entry_facts: Floats, heads: Ints, associations: Floats, offsets: Ints
) -> ScorerInputs:
    """heads: each token's, as a place in its sentence. offsets: of the sentences."""
    places = np.full((len(candidates.entries), PLACES), len(heads), np.int64)
    facts = np.zeros((len(places), FACTS), np.float32)
    facts[:, _OWN_FACTS:] = entry_facts[candidates.entries]
    ends = np.searchsorted(offsets, candidates.starts, "right")
    _describe(*candidates[1:], offsets[ends - 1], offsets[ends], heads, associations, places, facts)
    return ScorerInputs(places, candidates.entries, facts)


@kernel
def _describe(
    starts: Ints,
    member_bits: Ints,
    anchor_bits: Ints,
    variations: Ints,
    lows: Ints,
    highs: Ints,
    heads: Ints,
    associations: Floats,
    places: Ints,
    facts: Floats,
) -> None:
    chains = np.empty((2, _CLIMB + 1), np.int64)
    for row in range(len(starts)):
        start, low, own = starts[row], lows[row], places[row]
        anchors = gaps = path = 0
        token, last = start, -1
        while member_bits[row] >> token - start:
            if not member_bits[row] >> token - start & 1:
                own[_GAP + gaps % GROUPS[2]] = token
                gaps += 1
            if anchor_bits[row] >> token - start & 1:
                own[_ANCHORS + anchors % GROUPS[0]] = token
                anchors += 1
                if last < 0:
                    own[_FIRST] = token
                else:
                    if token - last <= MI_REACH:
                        facts[row, ASSOCIATION] += associations[last, token - last - 1]
                    chains[0, 0], chains[1, 0] = last, token
                    for step in range(2 * _CLIMB):
                        side, up = step & 1, step >> 1
                        chains[side, up + 1] = low + heads[chains[side, up]]
                    # How far each must climb to their lowest common ancestor.
                    left = right = _CLIMB
                    for a in range(_CLIMB + 1):
                        for b in range(_CLIMB + 1):
                            if chains[0, a] == chains[1, b] and a + b < left + right:
                                left, right = a, b
                    facts[row, LINKED] += left + right == 1
                    for step in range(1, left + right):
                        on_path = chains[0, step] if step <= left else chains[1, step - left]
                        own[_PATH + path % GROUPS[1]] = on_path
                        path += 1
                last = token
            token += 1
        if start > low:
            own[_BEFORE] = start - 1
        if token < highs[row]:
            own[_AFTER] = token
        for bit in range(VARIATIONS):
            facts[row, bit] = variations[row] >> bit & 1
        facts[row, SIZE], facts[row, GAP_SIZE] = anchors / 4, gaps / 4
        facts[row, PATH_SIZE] = min(path, 8) / 4
        facts[row, ASSOCIATION] /= max(1, anchors - 1)
        facts[row, LINKED] /= max(1, anchors - 1)
