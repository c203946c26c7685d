"""Turns the network's tags and heads into lemmas and well-formed dependency trees."""

from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, owners_of
from setphrase.core.compiled import kernel
from setphrase.corpus.annotation import Annotation, Layer
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.syntax import POS_TAGS, RELATION_IDS, RELATIONS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.inference import Outputs

_ROOT, _UNSPECIFIED, _PARATAXIS = (RELATION_IDS[name] for name in ("root", "dep", "parataxis"))


class Parse(NamedTuple):
    """The network's choice for each token, made without regard to its other choices."""

    pos: Ints
    # How many tokens further on the head is.
    distances: Ints
    relations: Ints

    @classmethod
    def of(cls, outputs: Outputs, offsets: Ints) -> "Parse":
        places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
        return cls(outputs.pos, outputs.heads - places, outputs.relations)


def annotate(tokens: Tokens, parts: list[Parse], lemmas: Lemmas) -> Annotation:
    """parts: for consecutive runs of the tokens."""
    if not parts:
        return Annotation.blank(0)
    pos, distances, relations = map(np.concatenate, zip(*parts, strict=True))
    keys, ids = np.unique(tokens.form_ids * np.int64(len(POS_TAGS)) + pos, return_inverse=True)
    forms, folded = tokens.forms, tokens.folded
    pairs = zip(*(part.tolist() for part in np.divmod(keys, len(POS_TAGS))), strict=True)
    names = [lemmas.lemma(forms[form], folded[form], POS_TAGS[tag]) for form, tag in pairs]
    heads, offsets = np.arange(len(pos)) + distances, tokens.sentence_offsets
    make_trees(heads, relations, offsets)
    numbers = np.where(relations == _ROOT, 0, heads + 1 - offsets[owners_of(offsets)])
    return Annotation(
        Layer(names, ids),
        Layer(POS_TAGS, pos),
        numbers,
        Layer(RELATIONS, relations),
        Layer.blank(len(pos)),
    )


@kernel
def make_trees(heads: Ints, relations: Ints, offsets: Ints) -> None:
    """In place. A sentence's first root stays; other roots, and each cycle, are attached to it."""
    visitors = np.full(len(heads), -1)
    for sentence in range(len(offsets) - 1):
        start, end, root = offsets[sentence], offsets[sentence + 1], -1
        for token in range(start, end):
            if root < 0 and heads[token] == token:
                root = token
        for token in range(start, end):
            at = token
            while visitors[at] < 0:
                visitors[at], at = token, heads[at]
            if visitors[at] == token:
                root = at if root < 0 else root
                if heads[at] == at:
                    relations[at] = _PARATAXIS
                heads[at] = root
        for token in range(start, end):
            if token == root or relations[token] == _ROOT:
                relations[token] = _ROOT if token == root else _UNSPECIFIED
