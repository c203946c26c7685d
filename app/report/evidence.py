"""The report's evidence for many phrases at once: sampled lines, and counts in each bin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from setphrase.analysis.bins import Bins, places_in
from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.distribution import spread_over
from setphrase.analysis.uses import Spellings, Uses, find_uses, lines_at, splits_a_word
from setphrase.core.arrays import Ints
from setphrase.corpus.tokens.spelling import spell_out

_WIDTH, _LONGEST_MATCH = 56, 200
_FEWEST_LINES, _MOST_LINES = 2, 200


def evidence_for(
    corpus: Corpus,
    by_row: Sequence[Sequence[str]],
    counts: Sequence[int],
    lines: int,
    bins: Sequence[Bins] = (),
    *,
    whole_words: bool = False,
) -> list[dict[str, Any]]:
    """by_row: each phrase's spellings. lines: about how many they share."""
    if not by_row:
        return []
    spellings, per_row = Spellings(by_row), _shares(np.array(counts), lines)
    # Keeping only the uses that have a chance of being drawn saves time and memory.
    limits = (4 * per_row + 30) / np.maximum(counts, 1) * 2.0**64

    def search(part: Part) -> tuple[Uses, Uses, Ints]:
        uses = find_uses(part, spellings)
        uses = uses.where(~splits_a_word(part.index, uses)) if whole_words else uses
        keys = part.index.random_keys(uses.firsts, uses.documents)
        drawn = uses.where(is_low := keys <= limits[uses.rows])
        return uses if bins else drawn, drawn, keys[is_low]

    found, drawn, keys = map(list, zip(*corpus.each(search), strict=True))
    chosen = _sample(drawn, keys, per_row)
    spreads = [_sparse(*spread_over(corpus, own, found, spellings.size)) for own in bins]
    return [
        {"lines": own, "spreads": spread}
        for own, *spread in zip(_lines(corpus, chosen, spellings, bins), *spreads, strict=True)
    ]


def _shares(counts: Ints, lines: int) -> Ints:
    """The first rows, which are opened most, get more."""
    weights = np.arange(20, 20 + len(counts)) ** -0.7
    scales = 2 ** np.arange(0, 20, 0.25)
    options = (np.clip(s * weights, _FEWEST_LINES, _MOST_LINES).astype(int) for s in scales[::-1])
    fitting = (own for own in options if np.minimum(own, counts).sum() <= lines)
    return next(fitting, np.full(len(counts), _FEWEST_LINES))


def _sparse(counts: Ints, documents: Ints) -> list[list[int]]:
    """For each row: bin, count and documents, of each bin that has a use."""
    rows, bins = np.nonzero(counts)
    flat = np.column_stack([bins, counts[rows, bins], documents[rows, bins]]).ravel().tolist()
    bounds = (3 * np.searchsorted(rows, np.arange(len(counts) + 1))).tolist()
    return [flat[start:end] for start, end in pairwise(bounds)]


def _sample(drawn: list[Uses], keys: list[Ints], per_row: Ints) -> list[Uses]:
    """Of each row, the uses with the lowest random keys."""
    rows = np.concatenate([uses.rows for uses in drawn])
    order = np.lexsort((np.concatenate(keys), rows))
    ranks = np.empty(len(rows), np.int64)
    ranks[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    choices = np.split(ranks < per_row[rows], np.cumsum([len(u.rows) for u in drawn])[:-1])
    return [uses.where(chosen) for uses, chosen in zip(drawn, choices, strict=True)]


def _lines(
    corpus: Corpus, chosen: list[Uses], spellings: Spellings, bins: Sequence[Bins]
) -> list[list[Any]]:
    """A line is its left, match, right and form, then its document, start, end and bins."""
    forms = list(map(spell_out, spellings.texts.to_pylist()))
    lines: list[list[Any]] = [[] for _ in range(spellings.size)]
    for number, (part, uses) in enumerate(zip(corpus.parts, chosen, strict=True)):
        uses = uses.where(np.argsort(uses.firsts, kind="stable"))
        bounds = part.index.starts[uses.firsts], part.index.ends_at(uses.lasts)
        places = (places_in(corpus, own, number, uses.firsts, uses.documents) for own in bins)
        numbers = np.column_stack(
            [uses.rows, uses.spellings, part.numbers(uses.documents), *bounds, *places]
        )
        for (row, form, *rest), (left, match, right) in zip(
            numbers.tolist(), lines_at(part, uses, _WIDTH), strict=True
        ):
            lines[row].append([left, match[:_LONGEST_MATCH], right, forms[form], *rest])
    return lines
