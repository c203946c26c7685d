"""Reads the sources in tasks, so that no text passes through the driver.

A task reads whole files, or splits of a large one, and stages their documents. The driver learns
only the sizes of runs of documents, by which it divides them among the ranks to be counted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.arrays import even_cuts, offsets_of
from setphrase.core.executor import Executor
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, BadRecord, Document
from setphrase.corpus.reading.formats import read_source, splits_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import table_of
from setphrase.corpus.store.staging import Staging, new_name

_FILE_CHARACTERS = 2**21
_RUNS_IN_A_SPLIT = 32


class StagedRows(NamedTuple):
    """Stands for consecutive documents in a staged file, or in a table in memory."""

    file: Any
    first: int
    rows: int
    size: int

    def after(self, rows: int) -> "StagedRows":
        left = self.rows - rows
        return StagedRows(self.file, self.first + rows, left, self.size * left // self.rows)


@dataclass(frozen=True)
class _Job:
    sources: Sequence[Source]
    options: ReadOptions
    staging: Staging
    split_size: int


def table_from(staging: Staging, records: Sequence[Document | StagedRows]) -> pa.Table:
    tables = []
    for _, group in groupby(records, lambda r: type(r) is Document or _key_of(r[0])):
        own: list[Any] = list(group)
        if type(own[0]) is Document:
            tables.append(table_of("documents", own))
            continue
        if isinstance(table := own[0].file, str):
            with (staging.folder / table).open("rb") as stream:
                table = pq.ParquetFile(pa.BufferReader(stream.read())).read()
        tables += [table.slice(run.first, run.rows) for run in own]
    return pa.concat_tables(tables).combine_chunks()


def _key_of(file: object) -> object:
    return file if isinstance(file, str) else id(file)


def _stage(staging: Staging, name: str, documents: list[Document]) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table_of("documents", documents), sink, use_dictionary=False, compression="lz4")
    (staging.folder / name).write_bytes(sink.getvalue())


def _plan(job: _Job) -> list[tuple[str, list[Source]]]:
    return [(s.digest(job.options), splits_of(s, job.options, job.split_size)) for s in job.sources]


def _read(job: _Job) -> list[list[StagedRows | BadRecord]]:
    """What each source holds. Small ones share a staged file."""
    contents: list[list[StagedRows | BadRecord]] = []
    name, size, noted, noted_size = new_name(), 0, 0, 0
    waiting: list[Document] = []

    def note() -> tuple[int, int]:
        if len(waiting) > noted:
            contents[-1].append(StagedRows(name, noted, len(waiting) - noted, size - noted_size))
        return len(waiting), size

    for source in job.sources:
        contents.append([])
        for record in read_source(source, job.options):
            if isinstance(record, BadRecord):
                noted, noted_size = note()
                contents[-1].append(record)
                continue
            waiting.append(record)
            size += len(record.text) + DOCUMENT_OVERHEAD
            if size >= _FILE_CHARACTERS:
                note()
                _stage(job.staging, name, waiting)
                name, size, noted, noted_size, waiting = new_name(), 0, 0, 0, []
            elif (size - noted_size) * _RUNS_IN_A_SPLIT >= job.split_size:
                noted, noted_size = note()
        noted, noted_size = note()
    if waiting:
        _stage(job.staging, name, waiting)
    return contents


class ParallelReader:
    """Reads ahead by about a batch."""

    def __init__(
        self,
        executor: Executor,
        staging: Staging,
        sources: Sequence[Source],
        options: ReadOptions,
        batch_size: int,
    ) -> None:
        self._executor, self._staging, self._options = executor, staging, options
        self._batch_size = min(batch_size, 1 + sum(source.size for source in sources))
        plans = [one for part in executor.map(_plan, self._jobs(sources)) for one in part]
        self._plans = {source.key: one for source, one in zip(sources, plans, strict=True)}

    def _jobs(self, sources: Sequence[Source]) -> list[_Job]:
        """Consecutive sources, with about as many bytes for each task."""
        cuts = even_cuts([source.size + 1 for source in sources], self._executor.size)
        split_size = 1 + self._batch_size // (8 * self._executor.size)
        return [
            _Job(sources[cuts[k] : cuts[k + 1]], self._options, self._staging, split_size)
            for k in range(self._executor.size)
        ]

    def digest(self, source: Source) -> str:
        return self._plans[source.key][0]

    def read(self, sources: Sequence[Source]) -> Iterator[Iterator[StagedRows | BadRecord]]:
        splits = [split for source in sources for split in self._plans[source.key][1]]
        for _, own in groupby(self._contents(splits), lambda item: item[0].key):
            yield (record for _, content in own for record in content)

    def _contents(
        self, splits: list[Source]
    ) -> Iterator[tuple[Source, list[StagedRows | BadRecord]]]:
        rounds = offsets_of(np.array([s.size for s in splits], int))[:-1] // self._batch_size
        for _, numbers in groupby(range(len(splits)), rounds.item):
            some = [splits[number] for number in numbers]
            parts = self._executor.map(_read, self._jobs(some))
            yield from zip(some, (content for part in parts for content in part), strict=True)
