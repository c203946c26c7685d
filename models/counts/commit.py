"""Divides a change among a crew's shards and commits what they stage."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow.compute as pc

from setphrase.corpus.arrays import Bools
from setphrase.corpus.store.manifest import Run, Segment, file_of
from setphrase.corpus.store.schemas import Stretch, stretches_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer
from setphrase.models.counts.intake import Batch
from setphrase.models.counts.update import UpdateJob, update
from setphrase.models.crew import Crew

# Segments, each with which of its documents stay.
Shrinking = list[tuple[Segment, Bools]]
OnProgress = Callable[[float], object]


def commit_batch(
    writer: Writer,
    crew: Crew,
    batch: Batch,
    batch_size: int,
    on_progress: OnProgress = lambda amount: None,
) -> None:
    """Old documents leave in the same commit as new ones arrive, if a batch's memory allows."""
    shrinking = [
        (segment, _documents_of(writer.snapshot, segment, lambda s: s.source not in batch.replaced))
        for segment in (writer.snapshot.manifest.segments if batch.replaced else ())
    ]
    _commit_in_parts(writer, crew, batch, shrinking, batch_size, on_progress)
    # The last parcel may go on into the next batch.
    for name in list(dict.fromkeys(run.parcel for run in batch.parcelled))[:-1]:
        writer.staging.path(file_of("documents", name)).unlink()


def expire(writer: Writer, crew: Crew, before: datetime, batch_size: int) -> None:
    """Remove the documents from topics that are older than this. Those from files stay."""
    snapshot, shrinking = writer.snapshot, []
    for segment in snapshot.manifest.segments:
        times = snapshot.read("documents", [segment.name], ["time"])["time"]
        is_old = pc.less(times, before).fill_null(False).to_numpy()
        if is_old.any():
            stays = ~is_old | _documents_of(snapshot, segment, lambda s: not s.is_of_topic)
            shrinking.append((segment, stays))
    if not all(stays.all() for _, stays in shrinking):
        _commit_in_parts(writer, crew, Batch(), shrinking, batch_size, lambda amount: None)


def _documents_of(snapshot: Snapshot, segment: Segment, test: Callable[[Stretch], bool]) -> Bools:
    stretches = stretches_of(snapshot.read("sources", [segment.name]))
    return np.repeat(list(map(test, stretches)), [stretch.documents for stretch in stretches])


def _commit_in_parts(
    writer: Writer,
    crew: Crew,
    batch: Batch,
    shrinking: Shrinking,
    batch_size: int,
    on_progress: OnProgress,
) -> None:
    some: Shrinking = []
    size = 0
    for segment, stays in shrinking:
        if not stays.all():
            # A word is about five characters.
            if some and size + 5 * segment.words > 2 * batch_size:
                _commit(writer, crew, Batch(), some, on_progress)
                some, size = [], 0
            some.append((segment, stays))
            size += 5 * segment.words
    _commit(writer, crew, batch, some, on_progress)


def _commit(
    writer: Writer, crew: Crew, batch: Batch, shrinking: Shrinking, on_progress: OnProgress
) -> None:
    manifest = writer.snapshot.manifest
    manifest = replace(manifest, offsets=manifest.offsets | batch.offsets)
    if not (len(batch) or shrinking):
        writer.commit(manifest)
        return
    changing = {segment.name for segment, _ in shrinking}
    unchanged = [
        s for s in manifest.segments if s.name not in changing and not manifest.stale_ngrams
    ]
    jobs = [
        UpdateJob(
            writer.snapshot,
            writer.staging,
            share,
            shrinking[shard :: crew.size],
            unchanged[shard :: crew.size],
            manifest.stale_ngrams,
        )
        for shard, share in enumerate(batch.divide(crew.size))
    ]
    staged = crew.run(update, jobs, on_progress)
    remainders = {name: left for part in staged for name, left in part.remainders.items()}
    segments = [remainders.get(segment.name, segment) for segment in manifest.segments]
    segments += [part.added for part in staged]
    run = Run([part.run for part in staged], sum(part.rows for part in staged))
    writer.commit(
        replace(manifest, segments=[s for s in segments if s], runs=[*manifest.runs, run])
    )
