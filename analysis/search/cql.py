"""Runs a CQL query's automaton from every possible start at once, with a bit for each position."""

from collections.abc import Sequence
from functools import cache, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Part
from setphrase.analysis.search.matches import Matches, inside_spans, text_order
from setphrase.analysis.tokens import TokenTable, unlabelled_error
from setphrase.core.arrays import Bools, Ints, concatenated_ranges
from setphrase.core.errors import SetphraseError
from setphrase.corpus.annotation import EMPTY
from setphrase.corpus.cql import SPAN_ATTRIBUTES, Comparison, Condition, Query
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.syntax import POS_TAGS, RELATIONS

LONGEST_MATCH = 100
_TAG_SETS, _LISTED = ("pos", "tag"), 100
# A value outside these would match nothing, and is more likely another tag set's than meant.
_CLOSED = {"pos": POS_TAGS, "tag": POS_TAGS, "relation": RELATIONS, "kind": KINDS}


def check_values(query: Query, parts: list[Part]) -> None:
    for column, pattern in sorted(query.comparisons):
        if (known := _CLOSED.get(column)) and not _fits_any(known, pattern):
            tables = [TokenTable(part) for part in parts if column != "kind"]
            names = _TAG_SETS if column in _TAG_SETS else [column]
            own = {v for t in tables for n in names for v in t.column(n).dictionary.to_pylist()}
            if not _fits_any([*own, *known], pattern):
                value, choices = pattern.partition("^(?:")[2][:-2], sorted({*own, *known} - {EMPTY})
                raise SetphraseError(
                    f"No {column} matches {value!r}. Choose from: {', '.join(choices[:_LISTED])}."
                )


def _fits_any(values: Sequence[str], pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(pa.array(values), pattern)).as_py())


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
    if column in _TAG_SETS:
        # CWB calls a corpus's own tags `pos`. Each set stands in where a token lacks the other.
        is_own = column == "tag" or not _fits_any(POS_TAGS, pattern)
        first, second = _TAG_SETS[::-1] if is_own else _TAG_SETS
        fits, lacks = tokens.fitting(first, pattern), tokens.fitting(first, f"^{EMPTY}$")
        if not lacks.any():
            return fits[tokens[first]]
        others = tokens.fitting(second, pattern)[tokens[second]]
        return np.where(lacks[tokens[first]], others, fits[tokens[first]])
    if column not in SPAN_ATTRIBUTES:
        return tokens.fitting(column, pattern)[tokens[column]]
    if not tokens.part.segment.spans:
        raise unlabelled_error(tokens.part, "spans")
    spans = tokens.part.spans([column, "parts"])
    spans = spans.filter(pc.match_substring_regex(spans[column], pattern))
    return inside_spans(spans, text_order(tokens.documents_at(slice(None)), tokens["start"]))
