"""Merges small segments and small runs of counts, so that many commits cost no more than a few."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import offsets_of
from setphrase.corpus.hashing import buckets_of
from setphrase.corpus.store.manifest import COUNT_TABLES, Run, Segment
from setphrase.corpus.store.schemas import SCHEMAS, Stretch, stretches_of
from setphrase.corpus.store.snapshot import Snapshot, summed
from setphrase.corpus.store.writer import Staging, Writer, new_name
from setphrase.models.counts.indexing import join_indexes
from setphrase.models.counts.update import stage_segment
from setphrase.models.crew import Crew

_FEWEST = 8
_MOST_WORDS = 4_000_000
# Counts are summed in memory this many rows at a time.
_ROWS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class _Job:
    snapshot: Snapshot
    staging: Staging
    segments: list[Segment]
    runs: list[Run]


def _worth_merging(sizes: Sequence[int], fewest: int, most: float) -> slice:
    """The longest stretch at the end whose total fits and is twice its largest part.

    What is merged then at least doubles, so nothing is rewritten more than log n times.
    """
    for start in range(len(sizes) - fewest + 1):
        if 2 * max(sizes[start:]) <= sum(sizes[start:]) <= most:
            return slice(start, None)
    return slice(0)


def compact(writer: Writer, crew: Crew, most_rows: float = float("inf")) -> None:
    manifest = writer.snapshot.manifest
    alike = [list(some) for _, some in groupby(manifest.segments, lambda s: (s.model, s.embedded))]
    last = alike[-1] if alike else []
    fewest = max(_FEWEST, 2 * crew.size)
    segments = last[_worth_merging([s.words + s.documents for s in last], fewest, _MOST_WORDS)]
    runs = manifest.runs[
        _worth_merging([r.rows + 1 for r in manifest.runs], _FEWEST // 2, most_rows)
    ]
    if not (segments or runs):
        return
    segment, run = crew.call(_merge, _Job(writer.snapshot, writer.staging, segments, runs))
    writer.commit(
        replace(
            manifest,
            segments=[s for s in manifest.segments if s not in segments] + segment,
            runs=[r for r in manifest.runs if r not in runs] + run,
        )
    )


def _merge(job: _Job) -> tuple[list[Segment], list[Run]]:
    return [_merge_segments(job)] if job.segments else [], [_merge_runs(job)] if job.runs else []


def _merge_segments(job: _Job) -> Segment:
    snapshot, name, names = job.snapshot, new_name(), [s.name for s in job.segments]
    job.staging.write("documents", name, [snapshot.read("documents", names)])
    index = join_indexes([snapshot.index(segment) for segment in job.segments])
    stretches = _joined(stretches_of(snapshot.read("sources", names)))
    merged = stage_segment(job.staging, name, index, stretches)
    merged = replace(merged, embedded=job.segments[0].embedded, model=job.segments[0].model)
    if not merged.model:
        return merged
    parts = [snapshot.read("spans", [segment.spans or ""]) for segment in job.segments]
    bases = offsets_of(np.array([segment.documents for segment in job.segments]))
    spans = [
        part.set_column(0, "document", pa.array(part["document"].to_numpy() + base))
        for part, base in zip(parts, bases, strict=False)
    ]
    job.staging.write("spans", name, [pa.concat_tables(spans)])
    return replace(merged, spans=name)


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    """A topic's stretches have no places to keep."""
    joined: list[Stretch] = []
    for stretch in stretches:
        if joined and stretch.is_of_topic and stretch.source == joined[-1].source:
            stretch = stretch._replace(documents=stretch.documents + joined.pop().documents)
        joined.append(stretch)
    return joined


def _merge_runs(job: _Job) -> Run:
    """Rows that cancel out go, and with them the last trace of text that has left the store."""
    name = new_name()
    buckets, rows = 1 + sum(run.rows for run in job.runs) // _ROWS_AT_ONCE, {}
    for table in COUNT_TABLES:
        with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
            blocks = job.snapshot.blocks(
                table, [n for run in job.runs for n in run.names_in(table)]
            )
            sums = (summed(rows) for rows in _bucketed(table, blocks, buckets, Path(folder)))
            rows[table] = job.staging.write(table, name, map(_trimmed, sums))
    return Run([name], rows["pairs"])


def _trimmed(rows: pa.Table) -> pa.Table:
    """A dictionary would go on holding words that no row has."""
    for at, field in enumerate(rows.schema):
        if pa.types.is_dictionary(field.type) and len(rows):
            column = rows[at].combine_chunks()
            used = column.indices.dictionary_encode()
            words = column.dictionary.take(used.dictionary)
            rows = rows.set_column(at, field, pa.DictionaryArray.from_arrays(used.indices, words))
    return rows


def _bucketed(
    table: str, blocks: Iterator[pa.RecordBatch], buckets: int, folder: Path
) -> Iterator[pa.Table]:
    """Spills rows to disk by the hash of their first column, and gives them a bucket at a time."""
    with ExitStack() as stack:
        spills = [
            stack.enter_context(pa.ipc.new_stream(str(folder / str(bucket)), SCHEMAS[table]))
            for bucket in range(buckets)
        ]
        for block in blocks:
            keys = block[0].dictionary_encode()
            owners = buckets_of(keys.dictionary, buckets)[keys.indices.to_numpy()]
            for bucket, spill in enumerate(spills):
                spill.write_batch(block.filter(owners == bucket))
    for bucket in range(buckets):
        with pa.ipc.open_stream(str(folder / str(bucket))) as spill:
            yield spill.read_all()
