"""The record that every interface gives, and found expressions as its spans."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from setphrase.core.arrays import Ints, concatenated_ranges, offsets_of, owners_of
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.syntax import POS_TAGS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import GAP
from setphrase.models.identifier.citation import citation_form
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, Found
from setphrase.models.identifier.frames import MIN_FRAME_WORDS
from setphrase.models.identifier.knowledge import Knowledge

_BUNDLE = KINDS.index("bundle")


class Span(TypedDict):
    start: int
    end: int
    parts: list[list[int]]
    phrase: str
    kind: str
    score: float
    source: str
    function: str | None


class LabelledDocument(TypedDict):
    id: str | None
    model: str
    text: str
    spans: list[Span]


class Finding(NamedTuple):
    """An expression among a batch's tokens."""

    members: list[int]
    phrase: str
    kind: str
    score: float
    source: str
    function: str | None = None


class Marked(NamedTuple):
    span: Span
    # Its tokens' places in the batch.
    members: list[int]
    # Its tokens as a store counts them, with a mark for each gap.
    words: str


def is_unit(span: Span, kinds: Collection[str]) -> bool:
    """Whether its words are joined into one token. By default, all but the model's bundles are."""
    return span["kind"] in kinds if kinds else (span["kind"], span["source"]) != ("bundle", "model")


def with_frames(
    found: Found, frames: Ints, threshold: float, knowledge: Knowledge
) -> tuple[Found, int]:
    """Add frames as bundles, last, and keep what reaches the threshold. Also gives their number.

    A frame that is just part of a likely expression is left out, whatever the threshold. A frame
    has no probability. It takes the place and the score of a phrasicon's bundle that lies within
    it, and otherwise scores 0.5. With no phrasicon, each word past three halves the doubt.
    """
    size = max(frames.max(initial=0), found.members.max(initial=0) + 1)
    expression_at, owners = np.full(size, -1), owners_of(found.member_offsets)
    is_likely = found.scores >= DEFAULT_THRESHOLD
    expression_at[found.members[is_likely[owners]]] = owners[is_likely[owners]]
    first, last = expression_at[frames[:, 0]], expression_at[frames[:, 1] - 1]
    frames = frames[(first < 0) | (first != last)]
    lengths, entries = frames[:, 1] - frames[:, 0], np.full(len(frames), -1)
    scores = 1 - 0.5 ** (1 + (lengths - MIN_FRAME_WORDS) * (not knowledge.phrasicon))
    starts, ends = (
        found.members[at] for at in (found.member_offsets[:-1], found.member_offsets[1:] - 1)
    )
    around = np.searchsorted(frames[:, 0], starts, "right") - 1
    is_within = is_likely & (found.kinds == _BUNDLE) & (ends < np.append(frames[:, 1], 0)[around])
    scores[around[is_within]] = found.scores[is_within]
    entries[around[is_within]] = found.entries[is_within]
    kept, sure = scores >= threshold, (found.scores >= threshold) & ~is_within
    framed = concatenated_ranges(frames[kept, 0], lengths[kept])
    return Found(
        np.concatenate([found.members[sure[owners]], framed]),
        offsets_of(np.concatenate([np.diff(found.member_offsets)[sure], lengths[kept]])),
        np.concatenate([found.kinds[sure], np.full(kept.sum(), _BUNDLE)]),
        np.concatenate([found.scores[sure], scores[kept]]),
        np.concatenate([found.entries[sure], entries[kept]]),
    ), int(kept.sum())


def findings_of(
    found: Found, frames: int, tokens: Tokens, pos: Ints, knowledge: Knowledge
) -> list[Finding]:
    members, form_ids = found.members.tolist(), tokens.form_ids[found.members].tolist()
    tags, phrasicon = pos[found.members].tolist(), knowledge.phrasicon
    findings: list[Finding] = []
    unframed = len(found.kinds) - frames
    for (first, last), number, score, entry in zip(
        pairwise(found.member_offsets.tolist()),
        found.kinds.tolist(),
        found.scores.round(2).tolist(),
        found.entries.tolist(),
        strict=True,
    ):
        kind, own, function = KINDS[number], members[first:last], None
        if phrasicon and entry >= 0:
            function = phrasicon.functions[entry] or None
        if entry >= 0 and phrasicon and phrasicon.cites[entry] and len(findings) < unframed:
            phrase = phrasicon.citations[entry]
        else:
            texts = tokens.forms if kind == "name" else tokens.folded
            words = [texts[form] for form in form_ids[first:last]]
            own_tags = [POS_TAGS[tag] for tag in tags[first:last]]
            gaps = [b - 1 for a, b in pairwise(own) if b > a + 1]
            before = {own.index(at + 1): tokens.folded[tokens.form_ids[at]] for at in gaps}
            phrase = citation_form(words, own_tags, kind, before, knowledge)
        findings.append(Finding(own, phrase, kind, score, "model", function))
    return findings


def marks_of(findings: list[Finding], tokens: Tokens, base: int) -> list[Marked]:
    """In text order, the wider first. `base` is the first token's place in its batch."""
    findings = sorted(findings, key=lambda finding: (finding.members[0], -finding.members[-1]))
    places = np.array([member for finding in findings for member in finding.members], np.int64)
    columns = (tokens.starts, tokens.ends, tokens.form_ids)
    details = zip(*(column[places].tolist() for column in columns), strict=True)
    marks = []
    for members, phrase, kind, score, source, function in findings:
        parts: list[list[int]] = []
        words, previous = [], members[0] - 2
        for member, (start, end, form) in zip(members, details, strict=False):
            if member == previous + 1:
                parts[-1][1] = end
            else:
                words += [GAP] * bool(parts)
                parts.append([start, end])
            words.append(tokens.folded[form])
            previous = member
        span: Span = {
            "start": parts[0][0],
            "end": parts[-1][1],
            "parts": parts,
            "phrase": phrase,
            "kind": kind,
            "score": score,
            "source": source,
            "function": function,
        }
        marks.append(
            Marked(span, [base + m for m in members] if base else members, " ".join(words))
        )
    return marks
