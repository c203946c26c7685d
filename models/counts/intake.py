"""Reads what is new in a scan's sources, in batches that become one commit each."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from setphrase.corpus.arrays import even_cuts, offsets_of
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, BadRecord, Document, Record
from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import Stretch, stretches_of
from setphrase.corpus.store.set_aside import SetAside
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.parcels import Parcelled, ShardReader


class Share(NamedTuple):
    """One shard's part of a batch: documents, or runs of staged ones."""

    documents: list[Document]
    parcelled: list[Parcelled]
    stretches: list[Stretch]


@dataclass
class Batch:
    # It has one or the other.
    documents: list[Document] = field(default_factory=list)
    parcelled: list[Parcelled] = field(default_factory=list)
    # They list the documents in order.
    stretches: list[Stretch] = field(default_factory=list)
    # Sources whose earlier documents must go.
    replaced: set[str] = field(default_factory=set)
    # How far the documents take each partition of a topic.
    offsets: dict[str, int] = field(default_factory=dict)
    size: int = 0

    def __len__(self) -> int:
        return len(self.documents) + sum(run.rows for run in self.parcelled)

    def add(self, record: Document | Parcelled) -> None:
        if isinstance(record, Document):
            self.documents.append(record)
            self.size += len(record.text) + DOCUMENT_OVERHEAD
        else:
            self.parcelled.append(record)
            self.size += record.size

    def divide(self, shards: int) -> Iterator[Share]:
        """Consecutive parts with about as much text in each."""
        sizes = [run.size for run in self.parcelled] or [len(d.text) + 1 for d in self.documents]
        firsts = offsets_of(np.array([run.rows for run in self.parcelled] or [1] * len(sizes), int))
        bases = list(accumulate((stretch.documents for stretch in self.stretches), initial=0))
        for low, high in pairwise(even_cuts(sizes, shards)):
            start, end = int(firsts[low]), int(firsts[high])
            parts = (
                whole.between(start - base, end - base)
                for whole, base in zip(self.stretches, bases, strict=False)
                if start < base + whole.documents and base < end
            )
            stretches = [part for part in parts if part.documents]
            yield Share(self.documents[low:high], self.parcelled[low:high], stretches)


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
                    before = number
                    number += record.rows if isinstance(record, Parcelled) else 1
                    if number <= done:
                        continue
                    if before < done and isinstance(record, Parcelled):
                        record, before = record.after(done - before), done
                    if batch.size >= batch_size:
                        stretch = Stretch(source.key, digest, done, before - done, False)
                        batch.stretches.append(stretch)
                        yield batch
                        batch, done = Batch(), before
                    if is_stale and not before:
                        self._replace(source, batch)
                    batch.add(record)
            batch.stretches.append(
                Stretch(source.key, digest, done, max(0, number - done), is_whole)
            )
            # A file that has become unreadable keeps its documents; one that is now empty doesn't.
            if is_stale and not number and set_aside.is_empty:
                self._replace(source, batch)
        if len(batch) or batch.replaced:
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
