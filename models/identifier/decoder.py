"""From a network's scores to expressions, each with its kind and probability."""

from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import kernel
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.reading.annotated import Expression
from setphrase.models.identifier.tags import (
    BEGIN,
    GAP,
    GAP_BEGIN,
    GAP_INSIDE,
    INSIDE,
    MAY_FOLLOW,
    OUTSIDE,
    TAGS,
)

DEFAULT_THRESHOLD = 0.35
# An expression's members are the bits of one integer.
_WIDEST = 62
_STATES = len(TAGS)
_FOLLOWS = MAY_FOLLOW.astype(np.float64)


class Found(NamedTuple):
    """Members are places in the batch's tokens."""

    members: Ints
    member_offsets: Ints
    kinds: Ints
    scores: Floats
    # Of the phrasicon, or -1.
    entries: Ints

    def by_sentence(self, sentence_offsets: Ints) -> list[list[Expression]]:
        sentences: list[list[Expression]] = [[] for _ in sentence_offsets[1:]]
        owners = np.searchsorted(sentence_offsets, self.members[self.member_offsets[:-1]], "right")
        for index, sentence in enumerate(owners - 1):
            members = self.members[self.member_offsets[index] : self.member_offsets[index + 1]]
            places = tuple((members - sentence_offsets[sentence]).tolist())
            sentences[sentence].append(Expression(places, KINDS[self.kinds[index]]))
        return sentences


def decode(
    tag_scores: Floats, kind_scores: Floats, sentence_offsets: Ints, threshold: float
) -> Found:
    """Take the likeliest expressions that fit together, down to a probability of `threshold`.

    The scores define a linear-chain CRF over valid tag sequences. An expression's probability is
    the share of that distribution in which exactly these words form one expression.

    tag_scores: (tokens, tags). kind_scores: (tokens, kinds).
    """
    members, offsets, scores = _search(
        _potentials(tag_scores), _FOLLOWS, sentence_offsets, threshold
    )
    kinds = np.add.reduceat(kind_scores[members], offsets[:-1]).argmax(axis=1)
    return Found(members, offsets, kinds, scores, np.full(len(kinds), -1))


def marginals(tag_scores: Floats, sentence_offsets: Ints) -> Floats:
    """The probability of each tag at each token, under the same CRF."""
    return _marginals(_potentials(tag_scores), _FOLLOWS, sentence_offsets)


def _potentials(tag_scores: Floats) -> Floats:
    # A floor keeps some valid sequence possible, however sure the network is of an invalid one.
    relative = tag_scores.astype(np.float64) - tag_scores.max(axis=1, keepdims=True)
    potentials: Floats = np.exp(np.maximum(relative, -70.0), order="C")
    return potentials


@kernel
def _marginals(potentials: Floats, follows: Floats, sentence_offsets: Ints) -> Floats:
    for sentence in range(len(sentence_offsets) - 1):
        base, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        forward, backward, _ = _forward_backward(potentials[base:end], follows)
        for token in range(end - base):
            for tag in range(_STATES):
                potentials[base + token, tag] = forward[token, tag] * backward[token, tag]
    return potentials


@kernel
def _forward_backward(potentials: Floats, follows: Floats) -> tuple[Floats, Floats, Floats]:
    """Scaled so that forward[t] @ backward[t] is 1. Also gives the potentials, scaled alike."""
    length = len(potentials)
    forward, backward = np.zeros((length, _STATES)), np.zeros((length, _STATES))
    scaled = potentials.copy()
    for token in range(length):
        total = 0.0
        for tag in range(_STATES):
            reach = follows[OUTSIDE, tag] if token == 0 else 0.0
            for before in range(_STATES if token else 0):
                reach += forward[token - 1, before] * follows[before, tag]
            if token == length - 1:
                reach *= follows[tag, OUTSIDE]
                backward[token, tag] = follows[tag, OUTSIDE]
            forward[token, tag] = reach * potentials[token, tag]
            total += forward[token, tag]
        for tag in range(_STATES):
            forward[token, tag] /= total
            scaled[token, tag] /= total
    for token in range(length - 1, 0, -1):
        for before in range(_STATES):
            for tag in range(_STATES):
                onward = scaled[token, tag] * backward[token, tag]
                backward[token - 1, before] += follows[before, tag] * onward
    return forward, backward, scaled


@kernel
def _candidates(
    potentials: Floats, follows: Floats, threshold: float
) -> list[tuple[float, int, int]]:
    """Each expression of one sentence that is likely enough: -probability, start, member bits."""
    forward, backward, scaled = _forward_backward(potentials, follows)
    length = len(potentials)
    found = [(0.0, 0, 0)][:0]
    # An expression so far: its last member, its member bits, and the mass of the paths that hold
    # it, at the top level and in another's gap.
    partial = [(0, 0, 0.0, 0.0)][:0]
    for start in range(length - 1):
        partial.append((start, 1, forward[start, BEGIN], forward[start, GAP_BEGIN]))
        while partial:
            last, bits, top, in_gap = partial.pop()
            top_tag, gap_tag = (BEGIN, GAP_BEGIN) if last == start else (INSIDE, GAP_INSIDE)
            share = top * backward[last, top_tag] + in_gap * backward[last, gap_tag]
            if share < threshold:
                continue
            # What is left of the share once every way of going on is taken from it ends here.
            if last + 1 < length:
                for tag in (INSIDE, GAP, GAP_BEGIN):
                    share -= top * scaled[last + 1, tag] * backward[last + 1, tag]
                in_gap *= scaled[last + 1, GAP_INSIDE]
                share -= in_gap * backward[last + 1, GAP_INSIDE]
            if last > start and share >= threshold:
                found.append((-share, start, bits))
            # Mass after a member or an o, after a b, and after an i.
            free, begun, nested = top, 0.0, 0.0
            for token in range(last + 1, min(length, start + _WIDEST)):
                joined = (free + nested) * scaled[token, INSIDE]
                partial.append((token, bits | 1 << (token - start), joined, in_gap))
                free, begun, nested, in_gap = (
                    (free + nested) * scaled[token, GAP],
                    (free + nested) * scaled[token, GAP_BEGIN],
                    (begun + nested) * scaled[token, GAP_INSIDE],
                    0.0,
                )
                left = free * backward[token, GAP] + begun * backward[token, GAP_BEGIN]
                if left + nested * backward[token, GAP_INSIDE] < threshold:
                    break
    return found


@kernel
def _search(
    potentials: Floats, follows: Floats, sentence_offsets: Ints, threshold: float
) -> tuple[Ints, Ints, Floats]:
    tokens = len(potentials)
    is_taken = np.zeros(tokens, np.bool_)
    bits_at, score_at = np.zeros(tokens, np.int64), np.zeros(tokens)
    for sentence in range(len(sentence_offsets) - 1):
        base, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        candidates = _candidates(potentials[base:end], follows, threshold)
        candidates.sort()
        for cost, start, bits in candidates:
            first, clashes = base + start, False
            for place in range(min(_WIDEST, end - first)):
                clashes |= is_taken[first + place] and bits >> place & 1 == 1
            if not clashes:
                bits_at[first], score_at[first] = bits, min(1.0, -cost)
                for place in range(min(_WIDEST, end - first)):
                    is_taken[first + place] |= bits >> place & 1 == 1
    members, offsets = np.empty(tokens, np.int64), np.zeros(tokens + 1, np.int64)
    scores = np.empty(tokens)
    count = size = 0
    for first in range(tokens):
        bits, token = bits_at[first], first
        if bits:
            while bits:
                members[size] = token
                size += bits & 1
                bits >>= 1
                token += 1
            scores[count] = score_at[first]
            count += 1
            offsets[count] = size
    return members[:size], offsets[: count + 1], scores[:count]
