"""Chooses among the tagger's expressions and the phrasicon's candidates."""

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.function_words import ARTICLES, POSSESSIVES
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.matching.matcher import Candidates
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, Found

# Uses that differ only in these words are the same use. The rest of a use is its core.
VARIABLE_WORDS = ARTICLES | POSSESSIVES | {"-", ",", "'s"}
_LIGHT_VERB, _COLLOCATION = KINDS.index("light-verb"), KINDS.index("collocation")
# What each word of its core adds to a proposal's score, so that the longer of two mostly wins.
_LENGTH_BONUS, _LONG = 0.3, 5
# The tagger's strong expression outweighs an entry of a weak kind from this probability.
_SURE = 0.5


def variable_tokens(tokens: Tokens) -> Bools:
    return np.array([word in VARIABLE_WORDS for word in tokens.folded], bool)[tokens.form_ids]


def select(
    tagged: Found,
    candidates: Candidates,
    kinds: Ints,
    scores: Floats,
    is_variable: Bools,
    least: float,
) -> Found:
    """Where both have the same core, the candidate's score decides: it knows of literal uses.

    Strong expressions share no word, nor do collocations, nor bundles. A weaker span may overlap a
    stronger one, but not lie within it.
    """
    offsets = tagged.member_offsets
    firsts = tagged.members[offsets[:-1]]
    places = tagged.members - np.repeat(firsts, np.diff(offsets))
    starts = np.append(firsts, candidates.starts)
    bits = np.append(np.add.reduceat(1 << places, offsets[:-1]), candidates.member_bits)
    kinds, scores = (
        np.append(tagged.kinds, kinds).astype(np.int64),
        np.append(tagged.scores, scores),
    )
    entries = np.append(tagged.entries, candidates.entries)
    cores, ranks = _reconcile(starts, bits, kinds, scores, entries, is_variable, least)
    levels = np.maximum(0, kinds - _COLLOCATION + 1)
    order = np.lexsort((-ranks, levels))
    order = order[scores[order] >= least]
    kept, members = _fit(order, starts, bits, cores, levels, len(is_variable))
    sizes = np.bitwise_count(bits[kept])
    return Found(members, offsets_of(sizes), kinds[kept], scores[kept], entries[kept])


@kernel
def _reconcile(
    starts: Ints,
    bits: Ints,
    kinds: Ints,
    scores: Floats,
    entries: Ints,
    is_variable: Bools,
    least: float,
) -> tuple[Ints, Floats]:
    """Gives cores and ranks, and changes the rest in place. The tagger's proposals come first."""
    cores, ranks = np.zeros(len(starts), np.int64), np.zeros(len(starts))
    tagged_at = np.full(len(is_variable), -1, np.int32)
    for row in range(len(starts)):
        start, first, size, place = starts[row], -1, 0, 0
        while bits[row] >> place:
            if bits[row] >> place & 1 and not is_variable[start + place]:
                cores[row] |= 1 << place
                first, size = start + place if first < 0 else first, size + 1
            place += 1
        # What reaches the default threshold comes first, so that a lower one only adds spans.
        ranks[row] = scores[row] + _LENGTH_BONUS * min(size, _LONG)
        ranks[row] += 10 * (scores[row] >= DEFAULT_THRESHOLD)
        if first < 0:
            continue
        if entries[row] < 0:
            tagged_at[first] = row
            continue
        other = tagged_at[first]
        is_same = (
            other >= 0 and cores[other] >> first - starts[other] == cores[row] >> first - start
        )
        if kinds[row] == _LIGHT_VERB and size > 1:
            # Its article varies, and so is no member, unless the tagger has it as one.
            starts[row] = starts[other] if is_same else first
            bits[row] = bits[other] if is_same else cores[row] >> first - start
            cores[row] = cores[row] >> first - start << first - starts[row]
        if is_same and kinds[row] < _COLLOCATION:
            scores[other] = 0
        elif is_same and scores[row] >= least:
            if kinds[other] < _COLLOCATION and scores[other] >= _SURE:
                entries[other], scores[row] = entries[row], 0
            else:
                scores[other] = 0
    return cores, ranks


@kernel
def _fit(
    order: Ints, starts: Ints, bits: Ints, cores: Ints, levels: Ints, tokens: int
) -> tuple[Ints, Ints]:
    """Takes each in turn if there is room. Gives those taken, and their members."""
    owners = np.full((3, tokens), -1, np.int32)
    kept, members = [0][:0], [0][:0]
    for row in order:
        start, level, has_room = starts[row], levels[row], True
        for other in range(level + 1):
            owner, is_within, place = -1, other < level, 0
            while bits[row] >> place:
                there = owners[other, start + place]
                if other == level and bits[row] >> place & 1:
                    has_room &= there < 0
                elif cores[row] >> place & 1:
                    is_within &= there >= 0 and (owner < 0 or owner == there)
                    owner = there
                place += 1
            has_room &= not is_within
        if has_room:
            kept.append(row)
            place = 0
            while bits[row] >> place:
                if bits[row] >> place & 1:
                    owners[level, start + place] = row
                    members.append(start + place)
                place += 1
    return np.array(kept), np.array(members)
