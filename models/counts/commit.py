"""Divides a batch among a crew's shards and commits what they stage."""

from collections.abc import Callable
from dataclasses import replace

from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.writer import Writer
from setphrase.models.counts.intake import Batch
from setphrase.models.counts.update import UpdateJob, update
from setphrase.models.crew import Crew

Shrinking = list[tuple[Segment, set[str]]]


def commit_batch(
    writer: Writer,
    crew: Crew,
    batch: Batch,
    batch_size: int,
    on_progress: Callable[[float], object],
) -> None:
    """Old documents leave in the same commit as new ones arrive, if a batch's memory allows."""
    shrinking: Shrinking = []
    size = 0
    for segment in writer.snapshot.manifest.segments if batch.replaced else ():
        stored = writer.snapshot.read("sources", [segment.name], ["source"])["source"].to_pylist()
        if leaving := batch.replaced.intersection(stored):
            # A word is about five characters.
            if shrinking and size + 5 * segment.words > 2 * batch_size:
                _commit(writer, crew, Batch(), shrinking, on_progress)
                shrinking, size = [], 0
            shrinking.append((segment, leaving))
            size += 5 * segment.words
    _commit(writer, crew, batch, shrinking, on_progress)


def _commit(
    writer: Writer,
    crew: Crew,
    batch: Batch,
    shrinking: Shrinking,
    on_progress: Callable[[float], object],
) -> None:
    manifest = writer.snapshot.manifest
    changing = {segment.name for segment, _ in shrinking}
    unchanged = [segment for segment in manifest.segments if segment.name not in changing]
    jobs = [
        UpdateJob(
            writer.snapshot,
            writer.staging,
            documents,
            stretches,
            shrinking[shard :: crew.size],
            unchanged[shard :: crew.size],
        )
        for shard, (documents, stretches) in enumerate(batch.divide(crew.size))
    ]
    staged = crew.run(update, jobs, on_progress)
    remainders = {name: left for part in staged for name, left in part.remainders.items()}
    segments = [remainders.get(segment.name, segment) for segment in manifest.segments]
    segments += [part.added for part in staged]
    writer.commit(
        replace(
            manifest,
            segments=[segment for segment in segments if segment],
            runs=[*manifest.runs, [part.run for part in staged]],
        )
    )
