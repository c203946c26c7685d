"""Lexical bundles as Biber and others list them: every n words above two thresholds."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.bundle_classes import classes_of
from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.keyness import keyness_columns
from setphrase.analysis.uses import (
    Spellings,
    Spread,
    Uses,
    dispersion,
    find_uses,
    splits_a_word,
    spread_of,
)
from setphrase.core.arrays import Ints
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.tokens.spelling import CLITICS, spell_out

_BROKEN = rf"^(?:-|{'|'.join(CLITICS)}) | -$"
# The tokens of a word as it is written.
_WORD = re.compile(rf"\S+(?: - \S+| (?:{'|'.join(CLITICS)})(?!\S))*")
# Two bundles are merged if this share of each one's uses overlaps the other.
_OVERLAPPING = 2 / 3


class Thresholds(NamedTuple):
    length: int
    per_million: float
    min_documents: int
    # Whether bundles that overlap in most of their uses become one.
    merge: bool


def list_bundles(corpus: Corpus, thresholds: Thresholds) -> pa.Table:
    """Unsorted. Words are as written: "don't" and "long-term" are one each."""
    return _with_classes(_counted(corpus, _bundles(corpus, thresholds)), corpus.language)


def compare_bundles(ours: Corpus, theirs: Corpus, thresholds: Thresholds) -> pa.Table:
    """The bundles of either corpus, counted in both."""
    texts = sorted({*_bundles(ours, thresholds), *_bundles(theirs, thresholds)})
    own, other = (_counted(corpus, texts) for corpus in (ours, theirs))
    spreads = (Spread(t["count"].to_numpy(), t["documents"].to_numpy()) for t in (own, other))
    table = pa.table({"phrase": own["phrase"], **keyness_columns(ours, theirs, *spreads)})
    return _with_classes(table, ours.language)


def _bundles(corpus: Corpus, thresholds: Thresholds) -> list[str]:
    """Each as its tokens."""
    length, per_million, min_documents, merge = thresholds
    min_count = max(1, min_documents, math.ceil(round(per_million * corpus.words / 1e6, 6)))
    ngrams = corpus.ngrams(min_count)
    texts = ngrams["phrase"].filter(pc.greater_equal(ngrams["n"], length))
    texts = texts.filter(pc.invert(pc.match_substring_regex(texts, _BROKEN))).to_pylist()
    texts = [text for text in texts if spell_out(text).count(" ") == length - 1]
    counts, documents = _spread(_whole_uses(corpus, texts), len(texts))
    kept = np.flatnonzero((counts >= min_count) & (documents >= min_documents))
    found = {texts[at]: int(counts[at]) for at in kept}
    return _merged(corpus, found) if merge else list(found)


def _merged(corpus: Corpus, counts: dict[str, int]) -> list[str]:
    """After Chen and Baker (2010): "it has been suggested" and "has been suggested that" join."""
    beginning = defaultdict(list)
    for text in counts:
        beginning[" ".join(_WORD.findall(text)[:-1])].append(text)
    pairs = [(a, b) for a in sorted(counts) for b in beginning[" ".join(_WORD.findall(a)[1:])]]
    joint = corpus.counts(Patterns.of([f"{_WORD.findall(a)[0]} {b}" for a, b in pairs]))
    # Over half, so a bundle has at most one of each.
    following = {
        a: b
        for (a, b), count in zip(pairs, joint.tolist(), strict=True)
        if a != b and count >= _OVERLAPPING * max(counts[a], counts[b])
    }
    merged, left = (
        [],
        dict.fromkeys([*sorted(counts.keys() - {*following.values()}), *sorted(counts)]),
    )
    for text in list(left):
        chain: list[str] = []
        link = text
        while link in left:
            del left[link]
            chain.append(_WORD.findall(link)[-1] if chain else link)
            link = following.get(link, "")
        merged += [" ".join(chain)] * bool(chain)
    return merged


def _whole_uses(corpus: Corpus, texts: list[str]) -> list[tuple[Part, Uses]]:
    spellings = Spellings([[text] for text in texts])

    def uses_in(part: Part) -> tuple[Part, Uses]:
        uses = find_uses(part, spellings)
        return part, uses.where(~splits_a_word(part.index, uses))

    return corpus.each(uses_in)


def _spread(found: list[tuple[Part, Uses]], size: int) -> Ints:
    return sum(
        (np.array(spread_of(uses, size)) for _, uses in found), np.zeros((2, size), np.int64)
    )


def _counted(corpus: Corpus, texts: list[str]) -> pa.Table:
    counts, documents = _spread(found := _whole_uses(corpus, texts), len(texts))
    return pa.table(
        {
            "phrase": pa.array(map(spell_out, texts), pa.string()),
            "count": counts,
            "per_million": counts * 1e6 / max(1, corpus.words),
            "documents": documents,
            "dp": dispersion(corpus, found, counts),
        }
    )


def _with_classes(table: pa.Table, language: str) -> pa.Table:
    phrases = table["phrase"].to_pylist()
    rows = [classes_of(phrase) if language == "en" else (None, None) for phrase in phrases]
    for at, name in enumerate(("structure", "function")):
        table = table.append_column(name, pa.array([row[at] for row in rows], pa.string()))
    return table
