"""Exact frequency and range of any query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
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
    finders = [finder_for(corpus, query, exact=True) for query in queries]
    own = corpus.each(lambda part: part.values(field))
    values = pa.chunked_array(own, pa.string()).unique().sort()
    words, totals = (
        np.zeros(len(values), np.int64),
        np.zeros((2, len(queries), len(values)), np.int64),
    )
    for part, given in zip(corpus.parts, own, strict=True):
        places = pc.index_in(given, values).to_numpy()
        np.add.at(words, places, part.index.document_words())
        for row, finder in enumerate(finders):
            documents = finder(part).documents
            for total, some in zip(totals[:, row], (documents, np.unique(documents)), strict=True):
                total += np.bincount(places[some], minlength=len(values))
    columns = [
        pa.array([encodable(query) for query in queries for _ in words], pa.string()),
        values.take(np.tile(np.arange(len(values)), len(queries))),
        totals[0].ravel(),
        (1e6 * totals[0] / np.maximum(words, 1)).ravel(),
        totals[1].ravel(),
        np.tile(words, len(queries)),
    ]
    return pa.table(columns, ["phrase", field, "count", "per_million", "documents", "words"])
