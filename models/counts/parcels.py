"""Has the shards read the sources, so that no text passes through the process that leads them.

A shard reads whole files, or splits of a large one, and stages their documents in parcels. The
leader learns only each document's size, by which it deals them out to be counted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from setphrase.corpus.arrays import Ints, lengths_of, offsets_of
from setphrase.corpus.documents import BadRecord, Document
from setphrase.corpus.reading.formats import read_source, splits_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import table_of
from setphrase.corpus.store.writer import Staging, new_name
from setphrase.models.crew import Crew

_PARCEL_CHARACTERS = 2**21


class Parcelled(NamedTuple):
    """Stands for a document in a staged file."""

    parcel: str
    row: int
    size: int


class Rows(NamedTuple):
    parcel: str
    first: int
    sizes: Ints


@dataclass(frozen=True)
class _Job:
    sources: Sequence[Source]
    options: ReadOptions
    staging: Staging
    split_size: int


def ranges_of(documents: Sequence[Parcelled]) -> list[tuple[str, int, int]]:
    """Each parcel's first row and number of rows. Rows that belong to none may lie between."""
    runs = groupby(enumerate(documents), lambda item: (item[1].parcel, item[1].row - item[0]))
    return [(parcel, next(run)[1].row, 1 + sum(1 for _ in run)) for (parcel, _), run in runs]


def _survey(job: _Job) -> list[tuple[str, list[Source]]]:
    return [(s.digest(job.options), splits_of(s, job.options, job.split_size)) for s in job.sources]


def _pack(job: _Job) -> list[list[Rows | BadRecord]]:
    """What each source holds. Small ones share a parcel."""
    contents: list[list[Rows | BadRecord]] = []
    name, size, noted = new_name(), 0, 0
    waiting: list[Document] = []

    def note() -> int:
        if len(waiting) > noted:
            contents[-1].append(Rows(name, noted, lengths_of([d.text for d in waiting[noted:]])))
        return len(waiting)

    for source in job.sources:
        contents.append([])
        for record in read_source(source, job.options):
            if isinstance(record, BadRecord):
                noted = note()
                contents[-1].append(record)
                continue
            waiting.append(record)
            size += len(record.text) + 16
            if size >= _PARCEL_CHARACTERS:
                note()
                job.staging.write("documents", name, [table_of("documents", waiting)])
                name, size, noted, waiting = new_name(), 0, 0, []
        noted = note()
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
        self._batch_size = batch_size
        surveys = [one for part in crew.map(_survey, self._jobs(sources)) for one in part]
        self._surveys = {source.key: one for source, one in zip(sources, surveys, strict=True)}

    def _jobs(self, sources: Sequence[Source]) -> list[_Job]:
        """Consecutive sources, with about as many bytes for each shard."""
        offsets = offsets_of(np.array([source.size + 1 for source in sources]))
        shards = (offsets[:-1] + offsets[1:]) * self._crew.size // (2 * offsets[-1] + 1)
        cuts = np.searchsorted(shards, np.arange(self._crew.size + 1)).tolist()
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
            yield (record for _, content in own for part in content for record in _records(part))

    def _contents(self, splits: list[Source]) -> Iterator[tuple[Source, list[Rows | BadRecord]]]:
        rounds = offsets_of(np.array([s.size for s in splits], int))[:-1] // self._batch_size
        for _, numbers in groupby(range(len(splits)), rounds.item):
            some = [splits[number] for number in numbers]
            packed = self._crew.map(_pack, self._jobs(some))
            yield from zip(some, (content for part in packed for content in part), strict=True)


def _records(part: Rows | BadRecord) -> Iterator[Parcelled | BadRecord]:
    if isinstance(part, BadRecord):
        return iter([part])
    return (Parcelled(part.parcel, *row) for row in enumerate(part.sizes.tolist(), part.first))
