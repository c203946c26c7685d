"""Reads what is new in a scan's sources, in batches that become one commit each."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from setphrase.corpus.arrays import offsets_of
from setphrase.corpus.documents import BadRecord, Document, Record
from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import Stretch, stretches_of
from setphrase.corpus.store.set_aside import SetAside
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.parcels import Parcelled, ShardReader, ranges_of

# What a document costs in memory besides its text, in characters.
_DOCUMENT_OVERHEAD = 16


class Share(NamedTuple):
    """One shard's part of a batch: documents, or rows of staged parcels."""

    documents: list[Document]
    parcels: list[tuple[str, int, int]]
    stretches: list[Stretch]


@dataclass
class Batch:
    # All of one type.
    documents: list[Any] = field(default_factory=list)
    # They list the documents in order.
    stretches: list[Stretch] = field(default_factory=list)
    # Sources whose earlier documents must go.
    replaced: set[str] = field(default_factory=set)
    # How far the documents take each partition of a topic.
    offsets: dict[str, int] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    size: int = 0

    def add(self, document: Document | Parcelled) -> None:
        size = len(document.text) if isinstance(document, Document) else document.size
        self.documents.append(document)
        self.sizes.append(size)
        self.size += size + _DOCUMENT_OVERHEAD

    def divide(self, shards: int) -> Iterator[Share]:
        """Consecutive parts with about as much text in each."""
        offsets = offsets_of(np.array(self.sizes, np.int64) + 1)
        middles = (offsets[:-1] + offsets[1:]) / 2
        cuts = np.searchsorted(middles, np.linspace(0, offsets[-1], shards + 1)).tolist()
        bases = list(accumulate((stretch.documents for stretch in self.stretches), initial=0))
        for start, end in pairwise(cuts):
            parts = (
                whole.between(start - base, end - base)
                for whole, base in zip(self.stretches, bases, strict=False)
                if start < base + whole.documents and base < end
            )
            stretches, own = [part for part in parts if part.documents], self.documents[start:end]
            if own and isinstance(own[0], Parcelled):
                yield Share([], ranges_of(own), stretches)
            else:
                yield Share(own, [], stretches)


class LocalReader(NamedTuple):
    options: ReadOptions

    def digest(self, source: Source) -> str:
        return source.digest(self.options)

    def read(self, sources: Sequence[Source]) -> Iterator[Iterator[Record]]:
        return (read_source(source, self.options) for source in sources)


class Intake:
    def __init__(self, snapshot: Snapshot, on_bad_record: Callable[[BadRecord], None]) -> None:
        self._on_bad_record, self._store = on_bad_record, snapshot.path
        self._stored: dict[str, list[Stretch]] = defaultdict(list)
        names = [segment.name for segment in snapshot.manifest.segments]
        for stretch in stretches_of(snapshot.read("sources", names)):
            self._stored[stretch.source].append(stretch)
        self.unchanged_files = self.replaced_files = self.skipped_bytes = 0

    def batches(
        self, sources: Sequence[Source], reader: LocalReader | ShardReader, batch_size: int
    ) -> Iterator[Batch]:
        unread = []
        for source in sources:
            done, is_stored = self._progress(source, digest := reader.digest(source))
            self.unchanged_files += is_stored
            self.skipped_bytes += is_stored * source.size
            if not is_stored:
                unread.append((source, digest, done))
        batch, contents = Batch(), reader.read([source for source, _, _ in unread])
        for (source, digest, done), records in zip(unread, contents, strict=True):
            is_stale = not done and source.key in self._stored
            # If a file breaks off, the cause may pass, so the next scan must try its rest again.
            number, is_whole = 0, True
            with SetAside(self._store, digest or "unreadable") as set_aside:
                for record in records:
                    if isinstance(record, BadRecord):
                        self._on_bad_record(record)
                        set_aside.add(record)
                        if not (is_whole := record.line is not None):
                            break
                        continue
                    number += 1
                    if number > done:
                        if batch.size >= batch_size:
                            batch.stretches.append(
                                Stretch(source.key, digest, done, number - 1 - done, False)
                            )
                            yield batch
                            batch, done = Batch(), number - 1
                        if is_stale and number == 1:
                            self._replace(source, batch)
                        batch.add(record)
            batch.stretches.append(
                Stretch(source.key, digest, done, max(0, number - done), is_whole)
            )
            # A file that has become unreadable keeps its documents; one that is now empty doesn't.
            if is_stale and not number and set_aside.is_empty:
                self._replace(source, batch)
        if batch.documents or batch.replaced:
            yield batch

    def _replace(self, source: Source, batch: Batch) -> None:
        batch.replaced.add(source.key)
        self.replaced_files += 1

    def _progress(self, source: Source, digest: str) -> tuple[int, bool]:
        """How many of the source's first documents are stored, and whether that is all of them."""
        stretches = sorted(self._stored.get(source.key, ()), key=lambda stretch: stretch.first)
        done = 0
        for stretch in stretches:
            if stretch.digest != digest or stretch.first != done:
                return 0, False
            done += stretch.documents
        return done, bool(stretches) and stretches[-1].is_last
