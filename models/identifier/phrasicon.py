"""A model's dictionary of expressions. Its matches are candidates, which the network judges."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.corpus.kinds import KINDS, STRONG_KINDS, TRAINED_KINDS
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.matcher import Candidates, Matcher
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.gazetteer import match_features

_VARIABLE = re.compile(r" (?:an?|the) |one's|oneself|someone|something")
_NOUN = POS_IDS["NOUN"]
_STRONG = np.isin(KINDS, STRONG_KINDS)
# Of a candidate's features for the tagger: one for strong kinds, and one for weak ones.
CHANNELS = 2
ENTRY_FACTS = len(TRAINED_KINDS) + 3


@dataclass(frozen=True)
class Phrasicon:
    matcher: Matcher
    # Each word's commonest part of speech, unless that is a noun. Matching precedes tagging.
    word_tags: Mapping[str, int]
    # The rest have a row for each entry. An attested entry has no meaning or function.
    citations: list[str]
    functions: list[str]
    meanings: list[str]
    kinds: Ints
    # The share of its uses that is expected not to be literal.
    priors: Floats

    def candidates(self, tokens: Tokens) -> Candidates:
        """An entry has one for each set of anchors: the least varied."""
        tags = np.array([self.word_tags.get(word, _NOUN) for word in tokens.folded], np.int8)
        found = self.matcher.find(tokens, tags[tokens.form_ids])
        # A leading article moves the start by one.
        shifts = 1 - (found.anchor_bits & 1)
        keys = found.entries, found.anchor_bits >> shifts, found.starts + shifts
        order = np.lexsort((-found.member_bits, found.variations, *keys))
        is_first = np.diff(np.stack(keys)[:, order], prepend=-1).any(axis=0)
        return found.where(order[is_first])

    @cached_property
    def facts(self) -> Floats:
        """For each entry: its kind, its prior, and whether it was written or only attested."""
        kinds = np.eye(len(TRAINED_KINDS) + 1)[self.kinds]
        return np.column_stack([kinds, self.priors, self.is_written]).astype(np.float32)

    @cached_property
    def is_written(self) -> Bools:
        return np.array(list(map(bool, self.meanings)), bool)

    @cached_property
    def cites(self) -> list[bool]:
        """Whether its spans take its citation form, and not one made from their own words.

        An attested entry stands for all listed phrases with its stems: "use to" for "used to" too.
        So it is used only where it adds an article or a placeholder.
        """
        pairs = zip(self.meanings, self.citations, strict=True)
        return [bool(meaning or _VARIABLE.search(cited)) for meaning, cited in pairs]

    def features(self, candidates: Candidates, tokens: int) -> Floats:
        """For each token, role and channel, the highest prior of a candidate."""
        weights = np.zeros((len(candidates.entries), CHANNELS), np.float32)
        numbers, channels = np.arange(len(weights)), 1 - _STRONG[self.kinds[candidates.entries]]
        doubts = np.where(candidates.variations & v.LOOSE, 0.3, 1)
        weights[numbers, channels] = self.priors[candidates.entries] * doubts
        return match_features(numbers, *candidates[1:3], weights, tokens)
