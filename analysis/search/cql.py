"""Runs a CQL query's automaton from every possible start at once, with a bit for each position."""

from functools import cache, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Part
from setphrase.analysis.search.matches import Matches, inside_spans, text_order
from setphrase.analysis.tokens import TokenTable, unlabelled_error
from setphrase.core.arrays import Bools, Ints, concatenated_ranges
from setphrase.core.errors import SetphraseError
from setphrase.corpus.cql import SPAN_ATTRIBUTES, Comparison, Condition, Query
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.syntax import POS_TAGS, RELATIONS

LONGEST_MATCH = 100
# A value outside these would match nothing, and is more likely another tag set's than meant.
_CLOSED = {"pos": POS_TAGS, "relation": RELATIONS, "kind": KINDS}


def check_values(query: Query, parts: list[Part]) -> None:
    for column, pattern in sorted(query.comparisons):
        known = _CLOSED.get(column)
        if known and not pc.any(pc.match_substring_regex(pa.array(known), pattern)).as_py():
            own = (TokenTable(part).fitting(column, pattern) for part in parts if column != "kind")
            if not any(fits.any() for fits in own):
                value = pattern.partition("^(?:")[2][:-2]
                raise SetphraseError(
                    f"No {column} matches {value!r}. Choose from: {', '.join(sorted(known))}."
                )


def _bits(positions: frozenset[int] | set[int]) -> np.uint64:
    return np.uint64(sum(1 << position for position in positions))


def find_cql(part: Part, query: Query) -> Matches:
    """As in CWB: the shortest match from each start, and of those that end alike, the earliest."""
    tokens = TokenTable(part)
    numbers = tokens["number"]
    is_last = np.append(numbers[1:] == 1, True)

    @cache
    def meeting(condition: Condition) -> Bools:
        if isinstance(condition, Comparison):
            return _compared(tokens, condition)
        operands = list(map(meeting, condition.operands)) or [np.ones(len(numbers), bool)]
        joined = reduce(np.logical_or if condition.operator == "any" else np.logical_and, operands)
        return ~joined if condition.operator == "not" else joined

    conditions, following = query.automaton.symbols, query.automaton.following
    starts = _starts(query, [meeting(c) for c in query.required], numbers)
    starts = starts[
        np.logical_or.reduce([meeting(conditions[p])[starts] for p in query.whole.first])
    ]
    expected, found = np.full(len(starts), _bits(query.whole.first)), [(starts[:0], starts[:0])]
    for step in range(LONGEST_MATCH):
        if not len(starts):
            break
        places, live = starts + step, int(np.bitwise_or.reduce(expected))
        onward, is_whole = np.zeros_like(expected), np.zeros(len(starts), bool)
        for position in (p for p in range(len(conditions)) if live >> p & 1):
            is_taken = meeting(conditions[position])[places] & (expected & _bits({position}) > 0)
            onward |= is_taken * _bits(following[position])
            if position in query.whole.last:
                is_whole |= is_taken
        if query.closes_sentence:
            is_whole &= is_last[places]
        found.append((starts[is_whole], places[is_whole]))
        goes_on = (onward > 0) & ~is_whole & ~is_last[places]
        starts, expected = starts[goes_on], onward[goes_on]
    firsts, lasts = map(np.concatenate, zip(*reversed(found), strict=True))
    lasts, longest = np.unique(lasts, return_index=True)
    firsts = firsts[longest]
    bounds = tokens["start"][firsts], tokens["end"][lasts]
    return Matches.of_characters(part.index, tokens.documents_at(firsts), *bounds)


def _starts(query: Query, required: list[Bools], numbers: Ints) -> Ints:
    """A match begins in a sentence that has its rarest token, and not after that."""
    if query.opens_sentence:
        return np.flatnonzero(numbers == 1)
    if not required:
        return np.arange(len(numbers))
    hits = np.flatnonzero(min(required, key=np.count_nonzero))
    sizes = np.minimum(numbers[hits], np.diff(hits, prepend=-1))
    return concatenated_ranges(hits + 1 - sizes, sizes)


def _compared(tokens: TokenTable, comparison: Comparison) -> Bools:
    column, pattern = comparison
    if column not in SPAN_ATTRIBUTES:
        return tokens.fitting(column, pattern)[tokens[column]]
    if not tokens.part.segment.spans:
        raise unlabelled_error(tokens.part, "spans")
    spans = tokens.part.spans([column, "parts"])
    spans = spans.filter(pc.match_substring_regex(spans[column], pattern))
    return inside_spans(spans, text_order(tokens.documents_at(slice(None)), tokens["start"]))
