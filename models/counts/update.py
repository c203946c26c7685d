"""One shard's part in a commit: store its documents, drop replaced ones, and count the change."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import Bools, offsets_of, utf8_of
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS, Segment
from setphrase.corpus.store.schemas import Stretch, documents_of, stretches_of, table_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Staging, new_name
from setphrase.corpus.tokens.tokeniser import tokenise, tokenise_utf8
from setphrase.models.counts.indexing import index_tokens, select_documents
from setphrase.models.counts.intake import Share
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.pairs import count_pairs
from setphrase.models.counts.parcels import read_parcelled
from setphrase.models.counts.vocabulary import Change, share_vocabulary
from setphrase.models.crew import Place, Progress, Task


@dataclass(frozen=True)
class UpdateJob:
    snapshot: Snapshot
    staging: Staging
    share: Share
    # This shard's stored segments: those that keep only some documents, and the rest.
    shrinking: list[tuple[Segment, Bools]]
    unchanged: list[Segment]
    # N-grams are left to a recount.
    words_only: bool


class Staged(NamedTuple):
    run: str
    rows: int
    added: Segment | None
    # What is left of each shrinking segment, by its old name.
    remainders: dict[str, Segment | None]


def update(place: Place, job: UpdateJob) -> Task[Staged]:
    """Progress is reported in bytes of the job's documents."""
    settings, share = job.snapshot.manifest.settings, job.share
    changes, unchanged = [], [job.snapshot.index(segment) for segment in job.unchanged]
    added, remainders, size = None, {}, 0
    if share.documents or share.parcelled:
        name = new_name()
        index, size = _take_in(job, name)
        added = stage_segment(job.staging, name, index, share.stretches)
        changes.append(Change(index, +1))
    for segment, stays in job.shrinking:
        removed, kept, remainders[segment.name] = _shrink(job, segment, stays)
        changes.append(Change(removed, -1))
        unchanged.append(kept)
    yield Progress(0.4 * size)

    run = new_name()
    vocabulary = yield from share_vocabulary(place, changes)
    pairs = yield from count_pairs(place, changes, vocabulary, settings.window)
    pair_rows = job.staging.write("pairs", run, pairs)
    yield Progress(0.4 * size)

    # Words have no floor, so their changes need no search of the unchanged text.
    searched, longest = ([], 1) if job.words_only else (unchanged, MAX_PHRASE_WORDS)
    floor = settings.ngram_floor
    rows = yield from count_ngrams(place, changes, searched, vocabulary, floor, longest)
    job.staging.write("words", run, [rows.words])
    job.staging.write("ngrams", run, [rows.ngrams])
    yield Progress(0.2 * size)
    return Staged(run, pair_rows, added, remainders)


def _take_in(job: UpdateJob, name: str) -> tuple[Index, int]:
    """Stages the share's documents, and gives their index and their size."""
    language, (documents, parcelled, _) = job.snapshot.manifest.settings.language, job.share
    table = (
        read_parcelled(job.staging, parcelled) if parcelled else table_of("documents", documents)
    )
    with ThreadPoolExecutor(1) as pool:
        # Writing needs no GIL, so it fills the time in which shards take turns to tokenise.
        stored = pool.submit(job.staging.write, "documents", name, [table])
        if table["conll"].null_count < len(table):
            tokens = tokenise(documents or documents_of(table), language)
        else:
            texts = table["text"].chunk(0) if documents else table["text"].combine_chunks()
            tokens = tokenise_utf8(*utf8_of(texts), language)
        index = index_tokens(tokens)
        stored.result()
    return index, table["text"].nbytes


def stage_segment(staging: Staging, name: str, index: Index, stretches: list[Stretch]) -> Segment:
    with staging.create("index", name) as sink:
        index.write(sink)
    staging.write("sources", name, [table_of("sources", stretches)])
    return Segment(name, len(index.document_offsets) - 1, len(index.suffixes))


def _shrink(job: UpdateJob, segment: Segment, stays: Bools) -> tuple[Index, Index, Segment | None]:
    """The text that leaves, the text that stays, and the staged segment that holds the latter."""
    stretches = stretches_of(job.snapshot.read("sources", [segment.name]))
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
    remainder = stage_segment(job.staging, name, kept, left)
    remainder = replace(remainder, embedded=segment.embedded)
    if segment.spans:
        spans = _surviving_spans(job.snapshot.read("spans", [segment.spans]), stays)
        job.staging.write("spans", remainder.name, [spans])
        remainder = replace(remainder, model=segment.model, spans=remainder.name)
    return removed, kept, remainder


def _surviving_spans(spans: pa.Table, stays: Bools) -> pa.Table:
    documents = spans["document"].to_numpy()
    renumbered = spans.set_column(0, "document", pa.array(offsets_of(stays)[documents]))
    return renumbered.filter(stays[documents])
