"""Has the shards read the sources, so that no text passes through the process that leads them.

A shard reads whole files, or splits of a large one, and stages their documents in parcels. The
leader learns only the sizes of runs of documents, by which it deals them out to be counted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import even_cuts, offsets_of
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, BadRecord, Document
from setphrase.corpus.reading.formats import read_source, splits_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import table_of
from setphrase.corpus.store.writer import Staging, new_name
from setphrase.models.crew import Crew

_PARCEL_CHARACTERS = 2**21
_RUNS_IN_A_SPLIT = 32


class Parcelled(NamedTuple):
    """Stands for consecutive documents in a staged file."""

    parcel: str
    first: int
    rows: int
    size: int

    def after(self, rows: int) -> "Parcelled":
        left = self.rows - rows
        return Parcelled(self.parcel, self.first + rows, left, self.size * left // self.rows)


@dataclass(frozen=True)
class _Job:
    sources: Sequence[Source]
    options: ReadOptions
    staging: Staging
    split_size: int


def read_parcelled(staging: Staging, runs: Sequence[Parcelled]) -> pa.Table:
    tables = []
    for name, own in groupby(runs, lambda run: run.parcel):
        parcel = staging.read("documents", name)
        tables += [parcel.slice(run.first, run.rows) for run in own]
    return pa.concat_tables(tables)


def _survey(job: _Job) -> list[tuple[str, list[Source]]]:
    return [(s.digest(job.options), splits_of(s, job.options, job.split_size)) for s in job.sources]


def _pack(job: _Job) -> list[list[Parcelled | BadRecord]]:
    """What each source holds. Small ones share a parcel."""
    contents: list[list[Parcelled | BadRecord]] = []
    name, size, noted, noted_size = new_name(), 0, 0, 0
    waiting: list[Document] = []

    def note() -> tuple[int, int]:
        if len(waiting) > noted:
            contents[-1].append(Parcelled(name, noted, len(waiting) - noted, size - noted_size))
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
            if size >= _PARCEL_CHARACTERS:
                note()
                job.staging.write("documents", name, [table_of("documents", waiting)])
                name, size, noted, noted_size, waiting = new_name(), 0, 0, 0, []
            elif (size - noted_size) * _RUNS_IN_A_SPLIT >= job.split_size:
                noted, noted_size = note()
        noted, noted_size = note()
    if waiting:
        job.staging.write("documents", name, [table_of("documents", waiting)])
    return contents


class ShardReader:
    """Reads ahead by about a batch."""

    def __init__(
        self,
        crew: Crew,
        staging: Staging,
        sources: Sequence[Source],
        options: ReadOptions,
        batch_size: int,
    ) -> None:
        self._crew, self._staging, self._options = crew, staging, options
        self._batch_size = min(batch_size, 1 + sum(source.size for source in sources))
        surveys = [one for part in crew.map(_survey, self._jobs(sources)) for one in part]
        self._surveys = {source.key: one for source, one in zip(sources, surveys, strict=True)}

    def _jobs(self, sources: Sequence[Source]) -> list[_Job]:
        """Consecutive sources, with about as many bytes for each shard."""
        cuts = even_cuts([source.size + 1 for source in sources], self._crew.size)
        split_size = 1 + self._batch_size // (8 * self._crew.size)
        return [
            _Job(sources[cuts[k] : cuts[k + 1]], self._options, self._staging, split_size)
            for k in range(self._crew.size)
        ]

    def digest(self, source: Source) -> str:
        return self._surveys[source.key][0]

    def read(self, sources: Sequence[Source]) -> Iterator[Iterator[Parcelled | BadRecord]]:
        splits = [split for source in sources for split in self._surveys[source.key][1]]
        for _, own in groupby(self._contents(splits), lambda item: item[0].key):
            yield (record for _, content in own for record in content)

    def _contents(
        self, splits: list[Source]
    ) -> Iterator[tuple[Source, list[Parcelled | BadRecord]]]:
        rounds = offsets_of(np.array([s.size for s in splits], int))[:-1] // self._batch_size
        for _, numbers in groupby(range(len(splits)), rounds.item):
            some = [splits[number] for number in numbers]
            packed = self._crew.map(_pack, self._jobs(some))
            yield from zip(some, (content for part in packed for content in part), strict=True)
