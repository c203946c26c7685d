"""Tags, the CRF and the lexicon matcher against brute force."""

import itertools
import random
import re
from collections import Counter

import numpy as np
import pytest

from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.matching.trie import member_bits
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import Expression
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.decoder import decode, marginals
from setphrase.models.identifier.gazetteer import MAX_GAP, Entry, Gazetteer
from setphrase.models.identifier.tags import TAGS, encode

VALID = re.compile("(O|B(o|bi+|I)*I)+")


def expressions_of(sequence):
    found, current = [], {}
    for at, tag in enumerate(sequence):
        if tag in "Bb":
            found.append([])
            current[tag.isupper()] = found[-1]
        if tag in "BbIi":
            current[tag.isupper()].append(at)
    return [tuple(members) for members in found]


def valid_sequences(length):
    return [s for s in map("".join, itertools.product(TAGS, repeat=length)) if VALID.fullmatch(s)]


@pytest.mark.parametrize("length", range(1, 7))
def test_probabilities_are_those_of_all_valid_sequences(length):
    sequences = valid_sequences(length)
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(0, 2, (length, len(TAGS)))
        paths = np.array([[TAGS.index(tag) for tag in sequence] for sequence in sequences])
        shares = np.exp(scores[np.arange(length), paths].sum(axis=1))
        shares /= shares.sum()
        offsets = np.array([0, length])
        expected = np.tensordot(shares, np.eye(len(TAGS))[paths], 1)
        assert marginals(scores, offsets) == pytest.approx(expected)

        totals = Counter()
        for sequence, share in zip(sequences, shares, strict=True):
            for members in expressions_of(sequence):
                totals[members] += share
        found = decode(scores, np.zeros((length, len(TRAINED_KINDS))), offsets, 0.01)
        [expressions] = found.by_sentence(offsets)
        taken = [member for expression in expressions for member in expression.members]
        assert len(taken) == len(set(taken))
        for expression, probability in zip(expressions, found.scores, strict=True):
            assert probability == pytest.approx(totals[expression.members])
        sure = {members for members, share in totals.items() if share > 0.5}
        assert sure <= {expression.members for expression in expressions}


def test_encoding_gives_back_every_valid_sequence():
    for sequence in valid_sequences(6):
        tags, _ = encode(6, [Expression(members, "fixed") for members in expressions_of(sequence)])
        assert "".join(TAGS[tag] for tag in tags) == sequence


def test_a_strong_expression_wins_over_a_weak_one():
    strong, weak = Expression((1, 2), "fixed"), Expression((0, 1, 2), "collocation")
    assert encode(3, [weak, strong]) == ([0, 1, 2], [strong])


@pytest.mark.parametrize("seed", range(10))
def test_the_gazetteer_finds_every_match(seed):
    rng = random.Random(seed)
    phrases = sorted({tuple(rng.choices("abcd", k=rng.randint(2, 4))) for _ in range(12)})
    entries = [Entry(phrase, rng.random() < 0.5) for phrase in phrases]
    words, offsets = rng.choices("abcdx", k=30), [0, 11, 30]
    expected = set()
    for start, end in itertools.pairwise(offsets):
        for number, (stems, may_have_gap) in enumerate(entries):
            for members in itertools.combinations(range(start, end), len(stems)):
                gaps = [b - a - 1 for a, b in itertools.pairwise(members) if b > a + 1]
                fits = len(gaps) <= may_have_gap and sum(gaps) <= MAX_GAP
                if fits and tuple(words[member] for member in members) == stems:
                    expected.add((number, members[0], member_bits(members)))
    tokens = Tokens.from_words([words[start:end] for start, end in itertools.pairwise(offsets)])
    matches = Gazetteer.build(entries, np.ones((len(entries), 1))).match(tokens, Lemmas({}, {}))
    assert sorted(zip(*matches, strict=True)) == sorted(expected)
