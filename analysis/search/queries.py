"""Reads a query, of whichever sort it is, for `count`, `kwic` and `collocates`."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.search.matches import Matches, inside_spans, text_order
from setphrase.analysis.search.variants import VariedSearch, variants_of, varies_inside
from setphrase.analysis.tokens import unlabelled_error
from setphrase.analysis.uses import Spellings, find_uses
from setphrase.core.arrays import Bools
from setphrase.corpus.function_words import ARTICLES
from setphrase.corpus.patterns import (
    check_query_size,
    has_placeholder,
    has_wildcard,
    is_cql,
    spellings_of,
)
from setphrase.corpus.store.index import FIRST_WORD
from setphrase.corpus.store.search import Patterns, Search
from setphrase.corpus.tokens.spelling import SLOT, encodable

Finder = Callable[[Part], Matches]


def is_plain(query: str) -> bool:
    """Whether it is only words, slots and numbers."""
    check_query_size(query)
    return not (is_cql(query) or has_placeholder(query) or any(map(has_wildcard, query.split())))


def finder_for(corpus: Corpus, query: str, *, exact: bool) -> Finder:
    """exact: a plain phrase matches only as it is written."""
    check_query_size(query := encodable(query).strip())
    if is_cql(query):
        from setphrase.analysis.search.cql import check_values, find_cql
        from setphrase.corpus.cql import parse_cql

        check_values(parsed := parse_cql(query), corpus.parts)
        return partial(find_cql, query=parsed)
    spellings = spellings_of(query, corpus.language)
    if any(has_wildcard(symbol) for spelling in spellings for symbol in spelling.split(" ")):
        return lambda part: Matches.union([_with_wildcards(part, s) for s in spellings])
    if exact and not has_placeholder(query):
        return partial(_spelled, spellings=Spellings([spellings]))
    listed = partial(_spelled, spellings=Spellings([variants_of(corpus, query)]))
    if not varies_inside(query, corpus.language):
        return listed
    varied = VariedSearch(query, corpus.language)
    return lambda part: _without_overlaps(Matches.union([varied(part), listed(part)]))


def _spelled(part: Part, spellings: Spellings) -> Matches:
    uses = find_uses(part, spellings)
    return Matches.of_words(part.index, uses.firsts, uses.lasts)


def _without_overlaps(matches: Matches) -> Matches:
    """The two searches may disagree on whether a use begins with its article."""
    return matches.where(np.unique(matches.lasts, return_index=True)[1])


def _with_wildcards(part: Part, spelling: str) -> Matches:
    """The wildcard that fits the fewest words is spelled out. The others are checked slots."""
    index, symbols, fitting = part.index, spelling.split(" "), {}
    for at, symbol in enumerate(symbols):
        if has_wildcard(symbol):
            pattern = ".*".join(map(re.escape, symbol.split(SLOT)))
            found = pc.match_substring_regex(index.vocabulary, f"^{pattern}$")
            fitting[at], symbols[at] = found.to_numpy(zero_copy_only=False), SLOT
            fitting[at][:FIRST_WORD] = False
    spellings = [spelling]
    if fitting:
        at = min(fitting, key=lambda place: fitting[place].sum())
        words = index.vocabulary.filter(fitting[at]).to_pylist()
        spellings = [" ".join([*symbols[:at], word, *symbols[at + 1 :]]) for word in words]
    _, firsts, lasts = Search(index, Patterns.of(spellings)).hits()
    for at, fits in fitting.items():
        firsts, lasts = (own[fits[index.tokens[firsts + at]]] for own in (firsts, lasts))
    return Matches.of_words(index, firsts, lasts)


def only_marked(finder: Finder) -> Finder:
    """Those that lie within a span, and neither begin nor end in its gap."""

    def marked(part: Part) -> Matches:
        if not part.segment.spans:
            raise unlabelled_error(part, "spans")
        matches, spans = finder(part), part.spans(["start", "end", "parts"])
        documents, starts, ends = (spans[name].to_numpy() for name in ("document", "start", "end"))
        order = np.argsort(openings := text_order(documents, starts), kind="stable")
        reach = np.append(-1, np.maximum.accumulate(text_order(documents, ends)[order]))
        # A span may leave out a match's leading article, so its first word needn't be the same.
        seconds = part.index.starts[np.minimum(matches.firsts + 1, matches.lasts)]
        begins = np.where(_is_article(part, matches), seconds, matches.starts)
        begun = np.searchsorted(openings[order], text_order(matches.documents, begins), "right")
        is_marked = reach[begun] >= text_order(matches.documents, matches.ends)
        for edges in (begins, matches.ends - 1):
            places, owners = np.unique(text_order(matches.documents, edges), return_inverse=True)
            is_marked &= inside_spans(spans, places)[owners]
        return matches.where(is_marked)

    return marked


def _is_article(part: Part, matches: Matches) -> Bools:
    return np.isin(part.index.tokens[matches.firsts], [part.index.word_id(w) for w in ARTICLES])
