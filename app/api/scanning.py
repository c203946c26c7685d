"""Scans files into a store."""

from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from setphrase.api.arguments import Paths, as_list
from setphrase.api.crews import MEGABYTE, choose_crew
from setphrase.api.progress import BadRecordLog, note, progress_bar
from setphrase.corpus.locations import Location, PathLike, locate
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import find_sources
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer, writing
from setphrase.corpus.tokens.rules import splitter_for
from setphrase.models.counts.commit import commit_batch
from setphrase.models.counts.compaction import compact
from setphrase.models.counts.intake import Intake, LocalReader
from setphrase.models.counts.parcels import ShardReader
from setphrase.models.crew import Crew
from setphrase.models.peers import ALONE, Peers, together
from setphrase.models.phrases.corpus import Corpus
from setphrase.models.phrases.saved import inventory_of
from setphrase.models.upkeep import catch_up, keep_particles_current, model_for, unlabelled

# Larger runs of counts are left alone: merging them would take as long as the scan did.
_MERGED_ROWS = 2_000_000
# A scan this long counts n-grams once, at its end.
_LONG_SCAN_BATCHES, _LONG_SCAN_BYTES = 4, 128 * MEGABYTE
# Past this size, listing phrases takes a good part of the time that counting does.
_QUICKLY_LISTED_WORDS = 2_000_000


@dataclass(frozen=True)
class ScanSummary:
    files: int
    unchanged_files: int
    replaced_files: int
    added_documents: int
    bad_records: int
    # Of the whole store.
    documents: int
    words: int
    # Documents with the same words as an earlier one.
    copies: int


def scan(
    inputs: Paths,
    store: PathLike,
    *,
    workers: int | None = None,
    address: str | None = None,
    label: bool = True,
    model: PathLike | None = None,
    embed: bool = False,
    lang: str | None = None,
    window: int | None = None,
    batch_size: float | None = None,
    progress: bool = False,
    **reading: Any,
) -> ScanSummary:
    """Add files, folders, globs or `-` to a store, which is created if need be, and label them.

    workers: Ray actors to use; 1 is one thread of this process. By default, this process's threads.
    embed: move particles with each commit, in this scan and every later one.
    batch_size: megabytes of text in a commit.
    reading: the fields of `ReadOptions`, such as `lines` and `text_field`.
    """
    options, model_path = ReadOptions(**reading), locate(model) if model else None
    splitter_for(lang or "en")
    with ExitStack() as stack:
        sources = stack.enter_context(find_sources(as_list(inputs)))
        size = sum(source.size for source in sources)
        choice = choose_crew(workers, address, size, batch_size)
        writer = stack.enter_context(writing(locate(store)))
        settings = writer.settle(lang, window)
        labeller = model_for(model_path, settings) if label else None
        if label and not labeller and progress:
            note("Not labelling: the shipped model is for English. Pass --model.")
        # What came through a pipe is on this machine alone.
        shared = [] if any(source.is_piped for source in sources) else sources
        seen = [
            writer.staging.folder,
            model_path,
            *(s.path for s in shared[:: 1 + len(shared) // 50]),
        ]
        # Started only if there is something to do.
        crew = cache(lambda: stack.enter_context(choice.start(*seen)))
        commit_size = choice.batch_size(crew)
        reader: LocalReader | ShardReader = LocalReader(options)
        if choice.is_remote and shared:
            reader = ShardReader(crew(), writer.staging, shared, options, commit_size)

        intake, added = Intake(writer.snapshot, bad_records := BadRecordLog(show=progress)), 0
        with progress_bar("Counting", size, "B", show=progress) as bar:
            for batch in intake.batches(sources, reader, commit_size):
                bar.total = size - intake.skipped_bytes
                is_long = bar.total >= max(_LONG_SCAN_BATCHES * commit_size, _LONG_SCAN_BYTES)
                if is_long and not writer.snapshot.manifest.stale_ngrams:
                    writer.commit(replace(writer.snapshot.manifest, stale_ngrams=True))
                commit_batch(writer, crew(), batch, commit_size, bar.update)
                keep_particles_current(writer, crew, start=embed)
                added += len(batch)
        catch_up(writer, crew, embed=embed)
        if labeller:
            _label(writer, crew, *labeller, progress)
        if added:
            compact(writer, crew(), _MERGED_ROWS)
        snapshot = writer.snapshot
        if choice.is_remote and lists_phrases(snapshot.words, label=label):
            inventory_of(snapshot, start_crew=lambda: nullcontext(crew()))
        return ScanSummary(
            len(sources),
            intake.unchanged_files,
            intake.replaced_files,
            added,
            bad_records.count,
            snapshot.documents,
            snapshot.words,
            together(crew(), _copies, snapshot) if choice.is_remote else _copies(ALONE, snapshot),
        )


def lists_phrases(words: int, *, label: bool) -> bool:
    """Whether a scan ends with the phrase list."""
    return label or words <= _QUICKLY_LISTED_WORDS


def _copies(peers: Peers, snapshot: Snapshot) -> int:
    return Corpus(snapshot, peers=peers).copies


def _label(
    writer: Writer, crew: Callable[[], Crew], model: Location | None, version: str, show: bool
) -> None:
    """Label what has no spans. Only a model that was asked for replaces another's."""
    from setphrase.models.identifier.store_spans import label_segments

    if segments := unlabelled(writer, version if model else None):
        words = sum(segment.words for segment in segments)
        with progress_bar("Labelling", words, " words", show=show) as bar:
            label_segments(writer, crew(), segments, model, version, bar.update)
