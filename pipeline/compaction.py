"""Merges small segments and small runs of counts, so that many commits cost no more than a few."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import offsets_of
from setphrase.core.executor import Executor
from setphrase.corpus.store.indexing import join_indexes
from setphrase.corpus.store.manifest import COUNT_TABLES, Manifest, Run, Segment
from setphrase.corpus.store.schemas import Stretch, renumbered, stretches_of, trimmed
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.summing import summed_in_parts
from setphrase.corpus.store.writer import Writer

_FEWEST_SEGMENTS, _MOST_WORDS = 8, 4_000_000
# A run of more pairs than this is large: merging such runs takes about as long as counting did.
_FEWEST_RUNS, _SMALL_RUN = 4, 500_000


def _worth_merging(sizes: Sequence[int], fewest: int, most: float) -> slice:
    """The longest stretch at the end whose total fits and is twice its largest part.

    What is merged then at least doubles, so nothing is rewritten more than log n times.
    """
    for start in range(len(sizes) - fewest + 1):
        if 2 * max(sizes[start:]) <= sum(sizes[start:]) <= most:
            return slice(start, None)
    return slice(0)


def compact(writer: Writer, executor: Executor) -> None:
    """The newest segments, and the small runs."""
    manifest, place = writer.manifest, (writer.snapshot, writer.staging)
    alike = [
        list(some)
        for _, some in groupby(
            manifest.segments, lambda s: (s.model, s.spacy, s.embedded, *s.labels)
        )
    ]
    last, fewest = alike[-1] if alike else [], max(_FEWEST_SEGMENTS, 2 * executor.size)
    segments = last[_worth_merging([s.words + s.documents for s in last], fewest, _MOST_WORDS)]
    if segments:
        merged = executor.map(partial(_merge_segments, *place), [segments])
        writer.commit(segments=[s for s in manifest.segments if s not in segments] + merged)
    if runs := mergeable_runs(manifest, large=False):
        replace_runs(writer, runs, *executor.map(partial(merge_runs, *place), [runs]))


def mergeable_runs(manifest: Manifest, *, large: bool) -> list[Run]:
    runs = [run for run in manifest.runs if (run.rows > _SMALL_RUN) == large]
    most = math.inf if large else _FEWEST_RUNS * (_SMALL_RUN + 1)
    return runs[_worth_merging([run.rows + 1 for run in runs], _FEWEST_RUNS, most)]


def replace_runs(writer: Writer, runs: list[Run], merged: Run) -> None:
    if all(run in writer.manifest.runs for run in runs):
        writer.commit(runs=[*(run for run in writer.manifest.runs if run not in runs), merged])


def _merge_segments(snapshot: Snapshot, staging: Staging, segments: list[Segment]) -> Segment:
    name, names = new_name(), [segment.name for segment in segments]
    staging.write("documents", name, [snapshot.read("documents", names)])
    index = join_indexes([snapshot.index(segment) for segment in segments])
    stretches = _joined(stretches_of(snapshot.read("sources", names)))
    merged = staging.write_segment(name, index, stretches)
    bases = offsets_of(np.array([segment.documents for segment in segments]))
    for table in segments[0].labels:
        parts = [snapshot.read(table, [segment.labels[table]]) for segment in segments]
        parts = [renumbered(p, p[0].to_numpy() + b) for p, b in zip(parts, bases, strict=False)]
        staging.write_labels(table, name, pa.concat_tables(parts))
    return replace(merged, embedded=segments[0].embedded).with_labels(segments[0], name)


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    """A topic's stretches have no places to keep."""
    joined: list[Stretch] = []
    for stretch in stretches:
        if joined and stretch.is_of_topic and stretch.source == joined[-1].source:
            stretch = stretch._replace(documents=stretch.documents + joined.pop().documents)
        joined.append(stretch)
    return joined


def merge_runs(snapshot: Snapshot, staging: Staging, runs: list[Run]) -> Run:
    """Rows that cancel out go, and with them the last trace of text that has left the store."""
    name, rows = new_name(), {}
    for table in COUNT_TABLES:
        rows[table] = staging.write(
            table, name, map(trimmed, summed_in_parts(snapshot, table, runs))
        )
    return Run([name], rows["pairs"])
