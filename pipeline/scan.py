"""The steps of a scan, and of taking files out again."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.saved import cache_entry, inventory_of
from setphrase.core.communicator import Communicator
from setphrase.core.compiled import preload
from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor
from setphrase.core.paths import Location, PathLike
from setphrase.corpus.documents import MEGABYTE, BadRecord
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.commit import commit_batch, commit_size
from setphrase.pipeline.compaction import compact
from setphrase.pipeline.intake import Intake
from setphrase.pipeline.labelling import annotate_segments, label_segments, model_for
from setphrase.pipeline.language import check_language
from setphrase.pipeline.local_reading import LocalReader
from setphrase.pipeline.parallel_reading import ParallelReader
from setphrase.pipeline.particles import move_particles, unembedded
from setphrase.pipeline.recount import recount_ngrams
from setphrase.pipeline.stored_sources import StoredSources

# Takes a title, a total and a unit, and gives a tqdm bar.
ProgressBars = Callable[[str, float, str], AbstractContextManager[Any]]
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
    # Files whose documents were stored under another path or group.
    moved_files: int = 0


def scan_sources(
    writer: Writer,
    executor: Executor,
    sources: Sequence[Source],
    options: ReadOptions,
    *,
    label: bool,
    model: Location | None,
    is_language_stated: bool,
    embed: bool,
    batch_size: int,
    on_bad_record: Callable[[BadRecord], None],
    progress_bar: ProgressBars,
) -> ScanSummary:
    """Each step also finishes what a writer that was stopped left of it."""
    # 1. Choose who reads. What came through a pipe is on this machine alone.
    reader: LocalReader | ParallelReader = LocalReader(options, batch_size)
    if executor.is_remote and sources and not any(source.is_piped for source in sources):
        reader = ParallelReader(executor, writer.staging, sources, options, batch_size)

    # 2. Count what is new, a commit a batch.
    intake, size = Intake(writer.snapshot, on_bad_record), sum(source.size for source in sources)
    if size > MEGABYTE and not (executor.is_remote or writer.manifest.segments):
        preload()
    with progress_bar("Counting", size, "B") as bar:
        for number, batch in enumerate(intake.batches(sources, reader, batch_size)):
            if not number:
                check_language(writer, batch.sample(writer.staging), is_stated=is_language_stated)
            bar.total = size - intake.skipped_bytes
            is_long = bar.total >= max(_LONG_SCAN_BATCHES * batch_size, _LONG_SCAN_BYTES)
            if is_long and not writer.manifest.stale_ngrams:
                writer.commit(stale_ngrams=True)
            commit_batch(writer, executor, batch, batch_size, bar.update)
            move_particles(writer, executor, unembedded(writer.manifest, start=embed))
    recount_ngrams(writer, executor)
    move_particles(writer, executor, unembedded(writer.manifest, start=embed))

    # 3. Label and parse what isn't. Only a model that was asked for replaces another's spans.
    if version := model_for(model, writer.manifest.settings) if label else None:
        segments = [
            segment
            for segment in writer.manifest.segments
            if not (segment.model and segment.tokens)
            or (version.folder and segment.model != version.version)
        ]
        with progress_bar("Labelling", sum(s.words for s in segments), " words") as bar:
            label_segments(writer, executor, version, segments, bar.update)
    with progress_bar("Annotating", writer.snapshot.words, " words") as bar:
        annotate_segments(writer, executor, label=label, on_progress=bar.update)

    # 4. Merge small files.
    if intake.unchanged_files < len(sources):
        compact(writer, executor)

    # 5. While a cluster's workers are at hand, have them make the phrase list.
    snapshot = writer.snapshot
    if executor.is_remote and lists_phrases(snapshot.words, label=label):
        inventory_of(snapshot, executor=executor)
    return ScanSummary(
        len(sources),
        intake.unchanged_files,
        intake.replaced_files,
        intake.added_documents,
        intake.bad_records,
        snapshot.documents,
        snapshot.words,
        executor.run(_copies, [snapshot] * (executor.size if executor.is_remote else 1))[0],
        intake.moved_files,
    )


def lists_phrases(words: int, *, label: bool) -> bool:
    """Whether a scan ends with the phrase list."""
    return label or words <= _QUICKLY_LISTED_WORDS


def _copies(comm: Communicator, snapshot: Snapshot) -> int:
    return Corpus(snapshot, comm=comm).copies


def remove_sources(writer: Writer, executor: Executor, inputs: Sequence[PathLike]) -> int:
    """Returns how many documents went. Nothing does unless every input names some."""
    stored, batch, before = StoredSources(writer.snapshot), Batch(), writer.snapshot.documents
    for given in inputs:
        if not (keys := stored.named_by(given)):
            raise SetphraseError(f"{writer.snapshot.path} holds nothing from {given}.")
        batch.replaced |= keys
    commit_batch(writer, executor, batch, commit_size(executor))
    compact(writer, executor)
    # Phrase lists quote the text.
    cache_entry(writer.snapshot).delete_stale()
    return before - writer.snapshot.documents
