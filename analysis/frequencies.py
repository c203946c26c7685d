"""Exact frequency and range of any phrase, from the segments' indexes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import distinct_pairs, lengths_of, offsets_of, owners_of
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.search import Patterns, Search
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import (
    encodable,
)

_COUNT_SCHEMA = pa.schema({"phrase": pa.string(), "count": pa.int64(), "documents": pa.int64()})


def count_phrases(snapshot: Snapshot, phrases: Sequence[str]) -> pa.Table:
    readings = [spellings_of(phrase, snapshot.manifest.settings.language) for phrase in phrases]
    patterns = Patterns.of([spelling for spellings in readings for spelling in spellings])
    rows = owners_of(offsets_of(lengths_of(readings)))
    totals = np.zeros((2, len(phrases)), np.int64)
    for segment in snapshot.manifest.segments:
        index = snapshot.index(segment)
        hits = Search(index, patterns).hits()
        holders = distinct_pairs(rows[hits.patterns], index.documents_at(hits.firsts))[0]
        totals += [np.bincount(r, minlength=len(phrases)) for r in (rows[hits.patterns], holders)]
    return pa.table([list(map(encodable, phrases)), *totals], schema=_COUNT_SCHEMA)
