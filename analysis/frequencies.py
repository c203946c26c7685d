"""Exact frequency and range of any query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from setphrase.analysis.bins import values_of
from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.distribution import spread_over, with_counts
from setphrase.analysis.lookup import Lookup, as_uses, matches_of
from setphrase.analysis.search.queries import finder_for, is_plain
from setphrase.core.arrays import Ints, distinct_pairs, lengths_of, offsets_of, owners_of
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.search import Patterns, Search
from setphrase.corpus.tokens.spelling import encodable

_COUNT_SCHEMA = pa.schema({"phrase": pa.string(), "count": pa.int64(), "documents": pa.int64()})


def count_queries(corpus: Corpus, queries: Sequence[str]) -> pa.Table:
    """Plain phrases are searched for all at once."""
    finders = {
        row: finder_for(corpus, query, exact=True)
        for row, query in enumerate(queries)
        if not is_plain(query)
    }
    readings = [
        [] if row in finders else spellings_of(query, corpus.language)
        for row, query in enumerate(queries)
    ]
    patterns = Patterns.of([spelling for spellings in readings for spelling in spellings])
    rows = owners_of(offsets_of(lengths_of(readings)))

    def tally(part: Part) -> Ints:
        hits = Search(part.index, patterns).hits()
        holders = distinct_pairs(rows[hits.patterns], part.index.documents_at(hits.firsts))[0]
        own = np.array(
            [np.bincount(r, minlength=len(queries)) for r in (rows[hits.patterns], holders)]
        )
        for row, finder in finders.items():
            documents = finder(part).documents
            own[:, row] = len(documents), np.count_nonzero(np.bincount(documents))
        return own

    totals = sum(corpus.each(tally), np.zeros((2, len(queries)), np.int64))
    return pa.table([list(map(encodable, queries)), *totals], schema=_COUNT_SCHEMA)


def count_by_field(corpus: Corpus, queries: Sequence[str], field: str) -> pa.Table:
    """A row for each query and each value of the field, also where it doesn't occur."""
    bins, tables = values_of(corpus, field), []
    for query in queries:
        found = [as_uses(own) for own in matches_of(corpus, Lookup(query, exact=True))]
        table = with_counts(bins.rows, spread_over(corpus, bins, found, 1))
        table = table.rename_columns({"value": field})
        tables.append(table.add_column(0, "phrase", pa.repeat(encodable(query), len(table))))
    if not tables:
        return count_by_field(corpus, [""], field)[:0]
    return pa.concat_tables(tables)
