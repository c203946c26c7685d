"""Divides a change among an executor's ranks, and commits what they stage."""

from datetime import datetime
from typing import Any

import numpy as np
import pyarrow.compute as pc

from setphrase.core.arrays import Bools
from setphrase.core.compiled import input_size
from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, OnProgress, ignore_progress
from setphrase.corpus.documents import BYTES_PER_WORD, MEGABYTE
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.update import UpdateJob, run_of, update

_BATCH_PER_ACTOR, _BATCH_IN_PROCESS = 32 * MEGABYTE, 48 * MEGABYTE
# Segments, each with which of its documents stay.
Shrinking = list[tuple[Segment, Bools]]


def commit_size(executor: Executor, megabytes: float | None = None) -> int:
    """Characters in a commit."""
    if megabytes is None:
        return _BATCH_PER_ACTOR * executor.size if executor.is_remote else _BATCH_IN_PROCESS
    if not megabytes > 0:
        raise SetphraseError("The batch size must be positive.")
    return max(1, int(megabytes * MEGABYTE))


def commit_batch(
    writer: Writer,
    executor: Executor,
    batch: Batch,
    batch_size: int,
    on_progress: OnProgress = ignore_progress,
    before: datetime | None = None,
) -> None:
    """Add a batch. Remove the sources that it replaces, and messages from before that time."""
    # 1. Find what leaves. It goes with the batch if memory allows, and otherwise ahead of it.
    *ahead, shrinking = _in_parts(_shrinking(writer.snapshot, batch.replaced, before), batch_size)
    for own, leaving in [*((Batch(), part) for part in ahead), (batch, shrinking)]:
        manifest, size = writer.manifest, executor.size
        changes: dict[str, Any] = {
            "offsets": manifest.offsets | own.offsets,
            "topic_ids": manifest.topic_ids | own.topic_ids,
        }
        if len(own) or leaving:
            # 2. Give each rank a shard of the new text, and some of the stored segments.
            changing = {segment.name for segment, _ in leaving}
            rest = [s for s in manifest.segments if s.name not in changing]
            is_searched = bool(manifest.segments) and not manifest.stale_ngrams
            jobs = [
                UpdateJob(
                    writer.snapshot,
                    writer.staging,
                    shard,
                    leaving[rank::size],
                    rest[rank::size] if is_searched else None,
                    words_only=manifest.stale_ngrams,
                )
                for rank, shard in enumerate(own.divide(size))
            ]
            # 3. The ranks index their text, exchange counts and stage files.
            with input_size(own.size + BYTES_PER_WORD * writer.snapshot.words):
                staged = executor.run(update, jobs, on_progress)
            left = {name: one for part in staged for name, one in part.remainders.items()}
            segments = [left.get(s.name, s) for s in manifest.segments] + [p.added for p in staged]
            changes |= {
                "segments": list(filter(None, segments)),
                "runs": [*manifest.runs, run_of(staged)],
            }
        # 4. One new manifest makes all of it part of the store.
        if any(getattr(manifest, name) != value for name, value in changes.items()):
            writer.commit(**changes)
    # The last staged file may go on into the next batch.
    for name in batch.staged_files[:-1]:
        (writer.staging.folder / name).unlink()


def _shrinking(snapshot: Snapshot, sources: set[str], before: datetime | None) -> Shrinking:
    shrinking = []
    for segment in snapshot.manifest.segments if sources or before else ():
        stretches = snapshot.stretches_in(segment)
        sizes = [stretch.documents for stretch in stretches]
        leaves = np.repeat([stretch.source in sources for stretch in stretches], sizes)
        if before and any(are_messages := [stretch.is_of_topic for stretch in stretches]):
            times = snapshot.read("documents", [segment.name], ["time"])["time"]
            is_old = pc.less(times, before).fill_null(False).to_numpy()
            leaves |= is_old & np.repeat(are_messages, sizes)
        if leaves.any():
            shrinking.append((segment, ~leaves))
    return shrinking


def _in_parts(shrinking: Shrinking, batch_size: int) -> list[Shrinking]:
    parts: list[Shrinking] = [[]]
    for segment, stays in shrinking:
        words = segment.words + sum(other.words for other, _ in parts[-1])
        if parts[-1] and BYTES_PER_WORD * words > 2 * batch_size:
            parts.append([])
        parts[-1].append((segment, stays))
    return parts
