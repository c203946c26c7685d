"""Reads the sources in this process."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import offsets_of
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, MEGABYTE, Record
from setphrase.corpus.reading.columnar import read_columns
from setphrase.corpus.reading.formats import format_of, read_source, small_prose, splits_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.pipeline.parallel_reading import StagedRows

_SPLIT_SIZE, _SPLITS_AT_ONCE = MEGABYTE, 16
# Opening a small file costs more than reading it, so its digest and its text share one read.
_SMALL_FILE, _MOST_HELD = 2**16, 256 * MEGABYTE


class LocalReader:
    def __init__(self, options: ReadOptions, batch_size: int) -> None:
        self._options, self._run_size = options, 1 + min(batch_size, MEGABYTE) // 8
        self._held: dict[str, Source] = {}
        self._room = _MOST_HELD

    def digest(self, source: Source) -> str:
        if source.size <= min(_SMALL_FILE, self._room):
            source = self._held[source.key] = source.in_memory()
            self._room -= source.size
        return source.digest(self._options)

    def read(self, sources: Sequence[Source]) -> Iterator[Iterator[Record | StagedRows]]:
        for source in sources:
            if source.size < 2 * _SPLIT_SIZE:
                document = small_prose(source := self._held.pop(source.key, source), self._options)
                yield iter([document]) if document else read_source(source, self._options)
            else:
                yield self._in_splits(source)

    def _in_splits(self, source: Source) -> Iterator[Record | StagedRows]:
        options, splits = self._options, splits_of(source, self._options, _SPLIT_SIZE)
        form = format_of(source, options) if splits[0].split else ""
        read = partial(read_columns, form=form, options=options)
        for start in range(0, len(splits), _SPLITS_AT_ONCE):
            some = splits[start : start + _SPLITS_AT_ONCE]
            for split, table in zip(some, ThreadExecutor().map(read, some), strict=True):
                yield from read_source(split, options) if table is None else self._runs(table)

    def _runs(self, table: pa.Table) -> Iterator[StagedRows]:
        """Small ones, so that batches and shards come out even."""
        ends = offsets_of(pc.binary_length(table["text"]).to_numpy() + DOCUMENT_OVERHEAD)
        cuts = np.searchsorted(ends, np.arange(0, ends[-1], self._run_size)).tolist()
        for first, last in pairwise(sorted({*cuts, len(table)})):
            yield StagedRows(table, first, last - first, int(ends[last] - ends[first]))
