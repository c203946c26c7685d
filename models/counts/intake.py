"""Reads what is new in a scan's sources, in batches that become one commit each."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from setphrase.corpus.arrays import lengths_of, offsets_of
from setphrase.corpus.documents import BadRecord, Document
from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import Stretch, stretches_of
from setphrase.corpus.store.snapshot import Snapshot

SET_ASIDE_FOLDER = "set-aside"
# What a document costs in memory besides its text, in characters.
_DOCUMENT_OVERHEAD = 16


@dataclass
class Batch:
    documents: list[Document] = field(default_factory=list)
    # They list the documents in order.
    stretches: list[Stretch] = field(default_factory=list)
    # Sources whose earlier documents must go.
    replaced: set[str] = field(default_factory=set)
    size: int = 0

    def divide(self, shards: int) -> Iterator[tuple[list[Document], list[Stretch]]]:
        """Consecutive parts with about as much text in each."""
        offsets = offsets_of(lengths_of([document.text for document in self.documents]) + 1)
        middles = (offsets[:-1] + offsets[1:]) / 2
        cuts = np.searchsorted(middles, np.linspace(0, offsets[-1], shards + 1)).tolist()
        bounds = list(accumulate((stretch.documents for stretch in self.stretches), initial=0))
        for start, end in pairwise(cuts):
            yield (
                self.documents[start:end],
                [
                    Stretch(
                        whole.source,
                        whole.digest,
                        whole.first + max(0, start - low),
                        min(end, high) - max(start, low),
                        whole.is_last and high <= end,
                    )
                    for whole, (low, high) in zip(self.stretches, pairwise(bounds), strict=True)
                    if max(start, low) < min(end, high)
                ],
            )


class Intake:
    def __init__(
        self, snapshot: Snapshot, options: ReadOptions, on_bad_record: Callable[[BadRecord], None]
    ) -> None:
        self._options = options
        self._on_bad_record = on_bad_record
        self._set_aside = snapshot.path / SET_ASIDE_FOLDER
        self._stored: dict[str, list[Stretch]] = defaultdict(list)
        names = [segment.name for segment in snapshot.manifest.segments]
        for stretch in stretches_of(snapshot.read("sources", names)):
            self._stored[stretch.source].append(stretch)
        self.unchanged_files = self.replaced_files = self.skipped_bytes = 0

    def batches(self, sources: Sequence[Source], batch_size: int) -> Iterator[Batch]:
        batch = Batch()
        for source in sources:
            try:
                digest = source.digest(self._options)
            except OSError:
                # Reading it will say why.
                digest = ""
            done, is_stored = self._progress(source, digest)
            if is_stored:
                self.unchanged_files += 1
                self.skipped_bytes += source.size
                continue
            is_stale = not done and source.key in self._stored
            number = bad_records = 0
            # If a file breaks off, the cause may pass, so the next scan must try its rest again.
            is_whole = True
            for record in read_source(source, self._options):
                if isinstance(record, BadRecord):
                    self._report(record, digest, is_first=not bad_records)
                    bad_records += 1
                    is_whole = record.line is not None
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
                    batch.documents.append(record)
                    batch.size += len(record.text) + _DOCUMENT_OVERHEAD
            batch.stretches.append(
                Stretch(source.key, digest, done, max(0, number - done), is_whole)
            )
            # A file that has become unreadable keeps its documents; one that is now empty doesn't.
            if is_stale and not number and not bad_records:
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

    def _report(self, record: BadRecord, digest: str, *, is_first: bool) -> None:
        self._on_bad_record(record)
        self._set_aside.mkdir(exist_ok=True)
        with (self._set_aside / f"{digest or 'unreadable'}.jsonl").open(
            "w" if is_first else "a"
        ) as file:
            file.write(json.dumps(record._asdict()) + "\n")
