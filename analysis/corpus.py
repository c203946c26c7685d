"""The text that phrases are drawn from: a store, or some of its documents."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.memory import check_cancelled, remembered
from setphrase.analysis.subcorpus import (
    Subcorpus,
    chosen_documents,
    empty_subcorpus_error,
    field_values,
)
from setphrase.core.arrays import Bools, Ints, even_cuts, lengths_of, offsets_of
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.core.files import checksum
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.search import Patterns, Search
from setphrase.corpus.store.snapshot import Snapshot, summed

Result = TypeVar("Result")
# Shorter documents, such as "thank you", are alike without one being a copy of another.
_COPY_TOKENS = 7


@dataclass(frozen=True)
class Part:
    """The chosen documents of one segment."""

    snapshot: Snapshot
    segment: Segment
    index: Index
    # Each document's row in the segment's tables.
    rows: Ints
    # How many earlier documents of the corpus have the same tokens.
    repeats: Ints

    @property
    def is_copy(self) -> Bools:
        return (self.repeats > 0) & (np.diff(self.index.document_offsets) >= _COPY_TOKENS)

    @cached_property
    def key(self) -> Hashable:
        """Equal for parts that hold the same."""
        return _key(self.segment, self.rows)

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return remembered(self.snapshot, (self.key, key), compute, self.segment.name)

    def document_words(self) -> Ints:
        return self.remembered("words", self.index.document_words)

    def numbers(self, documents: Ints) -> Ints:
        """Their places in the whole store, from 1."""
        segments = self.snapshot.manifest.segments
        before = sum(segment.documents for segment in segments[: segments.index(self.segment)])
        numbers: Ints = self.rows[documents] + before + 1
        return numbers

    def documents(self, numbers: Ints, columns: list[str]) -> pa.Table:
        return self.snapshot.take_documents(self.segment, self.rows[numbers], columns)

    def values(self, field: str) -> pa.StringArray:
        """Each document's id, time, group or other field."""
        return field_values(self.snapshot, self.segment, field).take(self.rows)

    def times(self) -> Any:
        """In UTC, as NumPy's; NaT where there is none."""
        times = self.documents(np.arange(len(self.rows)), ["time"])["time"]
        return times.cast(pa.timestamp("us")).to_numpy()

    def spans(self, columns: list[str]) -> pa.Table:
        """With `document` as a number in this part."""
        names = [self.segment.spans] if self.segment.spans else []
        spans = self.snapshot.read("spans", names, ["document", *columns])
        if len(self.rows) == self.segment.documents:
            return spans
        numbers = pc.index_in(spans["document"], pa.array(self.rows)).cast(pa.int64())
        return spans.set_column(0, "document", numbers).filter(numbers.is_valid())


class Corpus:
    """With a communicator, `parts` are this rank's, and every total is that of the whole corpus."""

    def __init__(
        self, snapshot: Snapshot, subcorpus: Subcorpus = (), comm: Communicator | None = None
    ) -> None:
        self.snapshot, self.language = snapshot, snapshot.manifest.settings.language
        self.subcorpus = subcorpus
        self.comm = comm = comm or Communicator()
        segments = _own_segments(snapshot.manifest.segments, comm)
        self._hold([(s, snapshot.index(s), np.arange(s.documents)) for s in segments])
        if subcorpus:

            def chosen(part: Part) -> Bools:
                return chosen_documents(snapshot, part.segment, subcorpus)

            self._narrow(self.remembered(subcorpus, lambda: self.each(chosen)))
            if not self.documents:
                raise empty_subcorpus_error(snapshot, subcorpus)

    def only(self, chosen: list[Bools]) -> "Corpus":
        """These documents of each part."""
        (narrower := copy(self))._narrow(chosen)
        return narrower

    def _narrow(self, chosen: list[Bools]) -> None:
        from setphrase.corpus.store.indexing import select_documents

        def narrowed(pair: tuple[Part, Bools]) -> tuple[Segment, Index, Ints]:
            part, own = pair
            if own.all():
                return part.segment, part.index, part.rows
            key = "index", _key(part.segment, rows := part.rows[own])
            index = part.remembered(key, lambda: select_documents(part.index, own))
            return part.segment, index, rows

        pairs = [(part, own) for part, own in zip(self.parts, chosen, strict=True) if own.any()]
        self._hold(ThreadExecutor().map(narrowed, pairs))

    def _hold(self, chosen: list[tuple[Segment, Index, Ints]]) -> None:
        digests = [index.digests for _, index, _ in chosen]
        self.key = tuple(_key(segment, rows) for segment, _, rows in chosen)
        repeats = self.remembered(
            "repeats",
            lambda: _shared_repeats(np.concatenate([np.empty(0, np.uint64), *digests]), self.comm),
        )
        bounds = offsets_of(np.array([len(part) for part in digests]))
        self.parts = [
            Part(self.snapshot, *part, repeats[bounds[at] : bounds[at + 1]])
            for at, part in enumerate(chosen)
        ]
        self.words: int = self.comm.sum(part.index.words for part in self.parts)
        self.documents: int = self.comm.sum(map(len, digests))

    @property
    def copies(self) -> int:
        return int(self.comm.sum(part.is_copy.sum() for part in self.parts))

    def each(self, work: Callable[[Part], Result]) -> list[Result]:
        def step(part: Part) -> Result:
            check_cancelled(self.snapshot)
            return work(part)

        return ThreadExecutor().map(step, self.parts)

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return remembered(self.snapshot, (self.key, key), compute)

    def counts(self, patterns: Patterns) -> Ints:
        counts = self.each(lambda part: Search(part.index, patterns).counts())
        total: Ints = self.comm.sum([np.zeros(len(patterns.lengths), np.int64), *counts])
        return total

    def ngrams(self, min_count: int) -> pa.Table:
        """At least those that it has this often. A subcorpus gets the whole store's counts."""
        manifest, comm = self.snapshot.manifest, self.comm
        if min_count < manifest.settings.ngram_floor or manifest.stale_ngrams:
            # Imported here because Numba takes longer to start than most queries take to answer.
            from setphrase.models.counts.ngrams import mine_ngrams

            indexes = [part.index for part in self.parts]
            return comm.concatenate(mine_ngrams(comm, indexes, min_count))
        rows = self.snapshot.read(
            "ngrams", manifest.names_in("ngrams")[comm.rank :: comm.world_size]
        )
        rows = rows if manifest.has_distinct_rows else summed(comm.shuffle(rows))
        return comm.concatenate(rows.filter(pc.greater_equal(rows["count"], min_count)))


def _key(segment: Segment, rows: Ints) -> Hashable:
    return segment, len(rows) == segment.documents or checksum(rows)


def _own_segments(segments: list[Segment], comm: Communicator) -> list[Segment]:
    """Consecutive ones, so that the shards hold the documents in order."""
    cuts = even_cuts([segment.words + 1 for segment in segments], comm.world_size)
    return segments[cuts[comm.rank] : cuts[comm.rank + 1]]


def _shared_repeats(digests: Ints, comm: Communicator) -> Ints:
    """Equal digests are sent to one shard, which numbers them and answers."""
    shards = comm.world_size
    masks = [digests % np.uint64(shards) == shard for shard in range(shards)]
    inbox = comm.all_to_all([digests[mask] for mask in masks])
    answers = np.split(_repeats(np.concatenate(inbox)), offsets_of(lengths_of(inbox))[1:-1])
    repeats = np.empty(len(digests), np.int64)
    for mask, answer in zip(masks, comm.all_to_all(answers), strict=True):
        repeats[mask] = answer
    return repeats


def _repeats(digests: Ints) -> Ints:
    order = np.argsort(digests, kind="stable")
    repeats = np.empty(len(order), np.int64)
    repeats[order] = np.arange(len(order)) - np.searchsorted(digests[order], digests[order])
    return repeats
