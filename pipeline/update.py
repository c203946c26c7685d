"""One rank's part in a commit: store its documents, drop replaced ones, and count the change."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Bools, offsets_of, utf8_of
from setphrase.core.communicator import Communicator
from setphrase.core.executor import report_progress
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.indexing import index_tokens, select_documents
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS, Run, Segment
from setphrase.corpus.store.schemas import documents_of, renumbered
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.tokens.tokeniser import tokenise, tokenise_utf8
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.pairs import count_pairs
from setphrase.models.counts.vocabulary import Change, share_vocabulary
from setphrase.pipeline.batch import Shard
from setphrase.pipeline.parallel_reading import table_from


@dataclass(frozen=True)
class UpdateJob:
    snapshot: Snapshot
    staging: Staging
    shard: Shard | None = None
    # This rank's stored segments: those that keep only some documents,
    shrinking: list[tuple[Segment, Bools]] = field(default_factory=list)
    # the rest, or None on every rank if the store has no other text,
    unchanged: list[Segment] | None = None
    # and those whose counts have been lost.
    uncounted: list[Segment] = field(default_factory=list)
    # N-grams are left to a recount.
    words_only: bool = True


class Staged(NamedTuple):
    run: str
    rows: int
    added: Segment | None
    # What is left of each shrinking segment, by its old name.
    remainders: dict[str, Segment | None]


def update(comm: Communicator, job: UpdateJob) -> Staged:
    """Progress is reported in bytes of the job's documents."""
    settings, shard = job.snapshot.manifest.settings, job.shard
    changes = [Change(job.snapshot.index(segment), +1) for segment in job.uncounted]
    unchanged = [job.snapshot.index(segment) for segment in job.unchanged or ()]
    added, remainders, size = None, {}, 0
    if shard and shard.records:
        added, index, size = _add(job, shard)
        changes.append(Change(index, +1))
    for segment, stays in job.shrinking:
        removed, kept, remainders[segment.name] = _shrink(job, segment, stays)
        changes.append(Change(removed, -1))
        unchanged.append(kept)
    report_progress(0.4 * size)

    run, vocabulary = new_name(), share_vocabulary(comm, changes)
    pairs = count_pairs(comm, changes, vocabulary, settings.window)
    pair_rows = job.staging.write("pairs", run, pairs)
    report_progress(0.4 * size)

    # Words have no floor, so their changes need no search of the unchanged text.
    searched = None if job.words_only or job.unchanged is None else unchanged
    longest = 1 if job.words_only else MAX_PHRASE_WORDS
    rows = count_ngrams(comm, changes, vocabulary, settings.ngram_floor, longest, searched)
    job.staging.write("words", run, [rows.words])
    job.staging.write("ngrams", run, [rows.ngrams])
    report_progress(0.2 * size)
    return Staged(run, pair_rows, added, remainders)


def run_of(staged: list[Staged]) -> Run:
    return Run([part.run for part in staged], sum(part.rows for part in staged))


def index_documents(table: pa.Table, language: str) -> Index:
    if table["conll"].null_count < len(table):
        return index_tokens(tokenise(documents_of(table), language))
    texts = table["text"]
    texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    return index_tokens(tokenise_utf8(*utf8_of(texts), language))


def _add(job: UpdateJob, shard: Shard) -> tuple[Segment, Index, int]:
    """Stages the shard's documents as a segment. Also gives their index and their size."""
    name, table = new_name(), table_from(job.staging, shard.records)
    with ThreadPoolExecutor(1) as pool:
        # Writing needs no GIL, so it fills the time in which ranks take turns to tokenise.
        stored = pool.submit(job.staging.write, "documents", name, [table])
        index = index_documents(table, job.snapshot.manifest.settings.language)
        stored.result()
    return job.staging.write_segment(name, index, shard.stretches), index, table["text"].nbytes


def _shrink(job: UpdateJob, segment: Segment, stays: Bools) -> tuple[Index, Index, Segment | None]:
    """The text that leaves, the text that stays, and the staged segment that holds the latter."""
    stretches = job.snapshot.stretches_in(segment)
    bounds = offsets_of(stays)[offsets_of(np.array([s.documents for s in stretches]))]
    left = [
        s._replace(documents=n)
        for s, n in zip(stretches, np.diff(bounds).tolist(), strict=True)
        if n
    ]
    index = job.snapshot.index(segment)
    removed, kept = select_documents(index, ~stays), select_documents(index, stays)
    if not stays.any():
        return removed, kept, None
    name, documents = new_name(), job.snapshot.read("documents", [segment.name])
    job.staging.write("documents", name, [documents.filter(stays)])
    remainder = job.staging.write_segment(name, kept, left)
    for table, own in segment.labels.items():
        rows = job.snapshot.read(table, [own])
        numbers = rows[0].to_numpy()
        rows = renumbered(rows, offsets_of(stays)[numbers]).filter(stays[numbers])
        job.staging.write_labels(table, name, rows)
    return removed, kept, replace(remainder, embedded=segment.embedded).with_labels(segment, name)
