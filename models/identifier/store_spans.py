"""Labels a store's documents and keeps the spans beside them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from setphrase.corpus.locations import Location
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.schemas import documents_of, table_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Staging, Writer, new_name
from setphrase.models.crew import Crew, Place, Progress, Task
from setphrase.models.identifier.labeller import Labeller, in_batches


@dataclass(frozen=True)
class _Job:
    snapshot: Snapshot
    staging: Staging
    segment: Segment
    # None is the shipped model, wherever the package is on the shard's machine.
    model: Location | None
    version: str


@lru_cache(maxsize=1)
def _labeller(model: Location | None, version: str) -> Labeller:
    return Labeller(model)


def _label_segment(place: Place, job: _Job) -> Task[Segment]:
    labeller = _labeller(job.model, job.version)
    documents = documents_of(job.snapshot.read("documents", [job.segment.name]))
    words_per_character = job.segment.words / max(1, sum(len(d.text) for d in documents))
    tables, done = [], 0
    for batch in in_batches(documents):
        rows = [
            (done + number, batch[number].id, *mark.span.values(), mark.words)
            for number, marks in enumerate(labeller.label_batch(batch).marks)
            for mark in marks
        ]
        tables.append(table_of("spans", rows))
        done += len(batch)
        yield Progress(words_per_character * sum(len(document.text) for document in batch))
    name = new_name()
    job.staging.write("spans", name, tables)
    return replace(job.segment, model=labeller.model.version, spans=name)


def label_segments(
    writer: Writer,
    crew: Crew,
    segments: list[Segment],
    model: Location | None,
    version: str,
    on_progress: Callable[[float], object],
) -> None:
    """A segment a shard, with a commit after each turn. Progress is reported in words."""
    waiting = sorted(segments, key=lambda segment: -segment.words)
    for start in range(0, len(waiting), crew.size):
        jobs = [
            _Job(writer.snapshot, writer.staging, segment, model, version)
            for segment in waiting[start : start + crew.size]
        ]
        labelled = {s.name: s for s in crew.run(_label_segment, jobs, on_progress)}
        manifest = writer.snapshot.manifest
        writer.commit(
            replace(manifest, segments=[labelled.get(s.name, s) for s in manifest.segments])
        )
