"""Counts a store's n-grams afresh, in time that grows only with its size.

Keeping them current costs a search of every segment at every commit. A long scan therefore leaves
them stale, and ends with this.
"""

from dataclasses import dataclass, replace

from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Staging, Writer, new_name
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.vocabulary import Change, share_vocabulary
from setphrase.models.crew import Crew, Place, Task

# For each shard. The vocabulary is gone through in as many ranges as this takes.
_WORDS_AT_ONCE = 6_000_000


@dataclass(frozen=True)
class _Job:
    snapshot: Snapshot
    staging: Staging
    segments: list[Segment]
    passes: int


def _recount(place: Place, job: _Job) -> Task[list[str]]:
    texts = [Change(job.snapshot.index(segment), +1) for segment in job.segments]
    whole = yield from share_vocabulary(place, texts, job.passes)
    names, floor = [], job.snapshot.manifest.settings.ngram_floor
    for start in range(0, job.passes * place.shards, place.shards):
        part = replace(whole, bounds=whole.bounds[start : start + place.shards + 1])
        rows = yield from count_ngrams(place, texts, [], part, floor)
        names.append(new_name())
        job.staging.write("ngrams", names[-1], [rows.ngrams])
    return names


def recount_ngrams(writer: Writer, crew: Crew) -> None:
    snapshot, manifest = writer.snapshot, writer.snapshot.manifest
    passes = 1 + snapshot.words // (_WORDS_AT_ONCE * crew.size)
    jobs = [
        _Job(snapshot, writer.staging, manifest.segments[shard :: crew.size], passes)
        for shard in range(crew.size)
    ]
    names = [name for own in crew.run(_recount, jobs) for name in own]
    runs = [replace(run, has_ngrams=False) for run in manifest.runs]
    writer.commit(replace(manifest, runs=runs, recounted=names, stale_ngrams=False))
