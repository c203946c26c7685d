"""Finds a store's damaged files, and makes them again from its documents."""

from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor
from setphrase.core.paths import Location
from setphrase.corpus.store.manifest import (
    COUNT_TABLES,
    INDEX_TABLES,
    PRIMARY_TABLES,
    Segment,
    file_of,
)
from setphrase.corpus.store.snapshot import DamagedStoreError, Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.pipeline.labelling import annotate_segments, label_segments, model_for
from setphrase.pipeline.particles import move_particles
from setphrase.pipeline.recount import recount_ngrams
from setphrase.pipeline.update import UpdateJob, index_documents, run_of, update


def repair_store(writer: Writer, executor: Executor, model: Location | None) -> list[str]:
    """Returns the files that were rebuilt."""
    snapshot, manifest = writer.snapshot, writer.manifest
    files = sorted(manifest.files())
    faults = executor.map(partial(_is_suspect, snapshot), files)
    damaged = [file for file, is_faulty in zip(files, faults, strict=True) if is_faulty]
    tables = {file.partition("/")[0] for file in damaged}

    lost = [s for s in manifest.segments if not s.index_files.isdisjoint(damaged)]
    rebuilt = executor.map(partial(_reindex, snapshot, writer.staging), lost)
    renamed = dict(zip(lost, rebuilt, strict=True))
    segments = [renamed.get(segment, segment) for segment in manifest.segments]
    if tables & {*INDEX_TABLES, *COUNT_TABLES}:
        writer.commit(segments=segments)
        _count_again(writer, executor)
    if "particles" in tables:
        segments = [replace(segment, embedded=False) for segment in segments]
        writer.commit(segments=segments, particles=None)
        move_particles(writer, executor, segments)
    _label_again(writer, executor, model, damaged)
    writer.add_checksums()
    return damaged


def _label_again(
    writer: Writer, executor: Executor, model: Location | None, damaged: list[str]
) -> None:
    segments, version = writer.manifest.segments, model_for(model, writer.manifest.settings)
    lost = [s for s in segments if file_of("spans", s.spans or "") in damaged]
    if lost and (not version or (not model and any(s.model != version.version for s in lost))):
        raise SetphraseError(f"The spans came from {lost[0].model}. Name a model with --model.")
    unparsed = [s for s in segments if file_of("tokens", s.tokens or "") in damaged]
    if unparsed:
        writer.update_segments([replace(segment, tokens=None) for segment in unparsed])
    if version:
        jobs = [replace(segment, spans=None) for segment in lost]
        label_segments(
            writer, executor, version, jobs + [s for s in unparsed if s.model and s not in lost]
        )
    if lost or unparsed:
        annotate_segments(writer, executor, label=True)


def _is_suspect(snapshot: Snapshot, file: str) -> bool:
    """Without a checksum, a file that opens is believed only if it can't be worked out again."""
    if file not in snapshot.manifest.checksums and file.startswith(("index", *COUNT_TABLES)):
        return True
    is_arrow, is_checked = file.endswith(".arrow"), file in snapshot.manifest.checksums
    try:
        snapshot.load(file, len if is_checked else pa.ipc.open_file if is_arrow else _read_whole)
    except DamagedStoreError:
        if file.startswith(PRIMARY_TABLES):
            raise
        return True
    return False


def _read_whole(content: pa.Buffer) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read()


def _reindex(snapshot: Snapshot, staging: Staging, segment: Segment) -> Segment:
    """Under a new name, since a store's files never change."""
    documents, name = snapshot.read("documents", [segment.name]), new_name()
    staging.write("documents", name, [documents])
    index = index_documents(documents, snapshot.manifest.settings.language)
    words = staging.write_segment(name, index, snapshot.stretches_in(segment)).words
    return replace(segment, name=name, words=words, has_positions=True)


def _count_again(writer: Writer, executor: Executor) -> None:
    """A segment a rank at a time. The old counts stay until all the new ones are staged."""
    segments, size, runs = writer.manifest.segments, executor.size, []
    for start in range(0, len(segments), size):
        some = segments[start : start + size]
        jobs = [UpdateJob(writer.snapshot, writer.staging, uncounted=[s]) for s in some]
        runs.append(run_of(executor.run(update, jobs)))
    writer.commit(runs=runs, recounted=[], stale_ngrams=True)
    recount_ngrams(writer, executor)
