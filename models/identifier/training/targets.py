"""What a network should predict for annotated sentences, and the loss if it doesn't."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier import tags
from setphrase.models.identifier.decoder import marginals

_RULED_OUT = -200.0
_KIND_WEIGHT = 0.5


class ExpressionTargets(NamedTuple):
    """A row for each token."""

    # A teacher's tag scores, or 0 for the tags that agree with the annotation.
    guide: Floats
    is_taught: Bools
    # The probability of being in an expression of each kind.
    kinds: Floats

    def at(self, tokens: Ints) -> "ExpressionTargets":
        return ExpressionTargets(self.guide[tokens], self.is_taught[tokens], self.kinds[tokens])


def expression_targets(
    sentences: Sequence[AnnotatedSentence], *, knows_other_kinds: bool = False
) -> ExpressionTargets:
    knows_other_kinds |= any(sentence.coverage == "all" for sentence in sentences)
    parts = [
        _annotated(sentence, knows_other_kinds)
        if sentence.teacher_scores is None
        else _taught(sentence.teacher_scores)
        for sentence in sentences
    ]
    return ExpressionTargets(*map(np.concatenate, zip(*parts, strict=True)))


def _taught(scores: Floats) -> ExpressionTargets:
    guide, kinds = np.split(scores.astype(np.float32), [len(tags.TAGS)], axis=1)
    outside = marginals(guide, np.array([0, len(guide)]))[:, [tags.OUTSIDE, tags.GAP]].sum(axis=1)
    kinds = np.exp(kinds - kinds.max(axis=1, keepdims=True))
    kinds *= ((1 - outside) / kinds.sum(axis=1))[:, None]
    return ExpressionTargets(guide, np.ones(len(guide), bool), kinds)


def _annotated(sentence: AnnotatedSentence, knows_other_kinds: bool) -> ExpressionTargets:
    """Where only verbal expressions are marked, other words may belong to other kinds.

    Unless the data has no other kinds: then an unmarked word is outside every expression.
    """
    length = len(sentence.words)
    learnable = [e for e in sentence.expressions if e.kind in (*TRAINED_KINDS, None)]
    sequence, kept = tags.encode(length, learnable)
    allowed = np.eye(len(tags.TAGS), dtype=bool)[sequence]
    if sentence.coverage == "none":
        allowed[:] = True
    elif sentence.coverage == "verbal" and knows_other_kinds:
        for index, tag in enumerate(sequence):
            if tag in (tags.OUTSIDE, tags.GAP):
                allowed[index, tag:] = True
                if sentence.tags and sentence.tags[index] == "VERB":
                    allowed[index, [tags.BEGIN, tags.GAP_BEGIN]] = False
    kinds = np.zeros((length, len(TRAINED_KINDS)), np.float32)
    for members, kind in kept:
        # With no kind given, the catch-all gets a trace of weight, and wins if nothing else does.
        kinds[list(members), TRAINED_KINDS.index(kind or "fixed")] = 1 if kind else 0.01
    guide = np.where(allowed, 0, _RULED_OUT).astype(np.float32)
    return ExpressionTargets(guide, np.zeros(length, bool), kinds)


def expression_loss(
    tag_scores: Tensor, kind_scores: Tensor, targets: ExpressionTargets, sentence_offsets: Ints
) -> Tensor:
    """A sum with the gradient of the CRF's loss, plus the cross entropy of kinds.

    That gradient is the CRF's marginals less the wanted ones: a teacher's, or the CRF's own among
    the tag sequences that agree with the annotation. Scores are (tokens, tags or kinds).
    """
    scores = tag_scores.detach().float().cpu().numpy()
    wanted = marginals(targets.guide + scores * ~targets.is_taught[:, None], sentence_offsets)
    gradient = torch.from_numpy(marginals(scores, sentence_offsets) - wanted).to(tag_scores)
    kinds = torch.from_numpy(targets.kinds).to(kind_scores)
    return (gradient * tag_scores).sum() - _KIND_WEIGHT * (kinds * kind_scores.log_softmax(1)).sum()
