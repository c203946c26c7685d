"""The record that every interface gives, and found expressions as its spans."""

from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from setphrase.corpus.arrays import Ints, concatenated_ranges, offsets_of, owners_of
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import fold
from setphrase.models.identifier.citation import citation_form
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, Found
from setphrase.models.identifier.frames import MIN_FRAME_WORDS
from setphrase.models.identifier.model import Knowledge
from setphrase.models.identifier.syntax import POS_TAGS


class Span(TypedDict):
    start: int
    end: int
    parts: list[list[int]]
    phrase: str
    kind: str
    score: float
    source: str


class LabelledDocument(TypedDict):
    id: str | None
    model: str
    text: str
    spans: list[Span]


class Marked(NamedTuple):
    span: Span
    # Its tokens' places in the batch.
    members: list[int]
    # Its tokens as a store counts them.
    words: str


def with_frames(found: Found, frames: Ints, threshold: float) -> Found:
    """Add frames as bundles, and keep what reaches the threshold.

    A frame that is just part of a likely expression is left out, whatever the threshold.

    A frame has no probability. Its score is 0.5 for three words, and each further word halves the
    doubt that remains, since a longer match is less often chance.
    """
    expression_at = np.full(max(frames.max(initial=0), found.members.max(initial=0) + 1), -1)
    owners = owners_of(found.member_offsets)
    expression_at[found.members] = np.where(found.scores[owners] >= DEFAULT_THRESHOLD, owners, -1)
    first, last = expression_at[frames[:, 0]], expression_at[frames[:, 1] - 1]
    lengths = frames[:, 1] - frames[:, 0]
    scores = 1 - 0.5 ** (lengths - MIN_FRAME_WORDS + 1)
    kept, sure = ((first < 0) | (first != last)) & (scores >= threshold), found.scores >= threshold
    framed = concatenated_ranges(frames[kept, 0], lengths[kept])
    return Found(
        np.concatenate([found.members[sure[owners]], framed]),
        offsets_of(np.concatenate([np.diff(found.member_offsets)[sure], lengths[kept]])),
        np.concatenate([found.kinds[sure], np.full(kept.sum(), KINDS.index("bundle"))]),
        np.concatenate([found.scores[sure], scores[kept]]),
    )


def marks_of(
    found: Found, tokens: Tokens, pos: Ints, knowledge: Knowledge, base: int
) -> list[Marked]:
    """In text order, the wider first. `base` is the first token's place in its batch."""
    members = (found.members + base).tolist()
    starts, ends = tokens.starts[found.members].tolist(), tokens.ends[found.members].tolist()
    forms = [tokens.forms[form] for form in tokens.form_ids[found.members].tolist()]
    words, tags = fold(forms), [POS_TAGS[tag] for tag in pos[found.members].tolist()]
    marks = []
    for (first, last), kind, score in zip(
        pairwise(found.member_offsets.tolist()),
        found.kinds.tolist(),
        found.scores.round(2).tolist(),
        strict=True,
    ):
        parts = [[starts[first], ends[first]]]
        for at in range(first + 1, last):
            if members[at] == members[at - 1] + 1:
                parts[-1][1] = ends[at]
            else:
                parts.append([starts[at], ends[at]])
        span: Span = {
            "start": starts[first],
            "end": ends[last - 1],
            "parts": parts,
            "phrase": citation_form(forms[first:last], tags[first:last], KINDS[kind], knowledge),
            "kind": KINDS[kind],
            "score": score,
            "source": "model",
        }
        marks.append(Marked(span, members[first:last], " ".join(words[first:last])))
    return sorted(marks, key=lambda mark: (mark.members[0], -mark.members[-1]))
