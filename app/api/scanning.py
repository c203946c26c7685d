"""Scans files into a store."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from setphrase.api.arguments import PathLike, Paths, absolute, as_list, usable_cores
from setphrase.api.progress import BadRecordLog, note, progress_bar
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source, find_sources
from setphrase.corpus.store.manifest import Settings
from setphrase.corpus.store.writer import Writer, writing
from setphrase.corpus.tokens.rules import splitter_for
from setphrase.models.counts.commit import commit_batch
from setphrase.models.counts.intake import Intake
from setphrase.models.crew import Crew, thread_crew
from setphrase.models.identifier.folder import SHIPPED_MODEL, read_card
from setphrase.models.phrases.corpus import Corpus
from setphrase.workers.shards import actor_crew

_MEGABYTE = 2**20
_BATCH_PER_ACTOR, _BATCH_IN_PROCESS = 32 * _MEGABYTE, 48 * _MEGABYTE
# Below this much input for each, threads cost more than they gain.
_BYTES_PER_THREAD = _MEGABYTE // 4
_MOST_THREADS = 8
# About a quarter of the work holds the GIL, so on more cores than this processes beat threads.
# They take seconds to start, which only this much input repays.
_CORES_FOR_RAY, _BYTES_FOR_RAY = 4, 1024 * _MEGABYTE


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
    if (workers is not None and workers < 1) or (batch_size is not None and batch_size <= 0):
        raise SetphraseError("The number of workers and the batch size must be positive.")
    options, model_path = ReadOptions(**reading), absolute(model) if model else None
    splitter_for(lang or "en")
    with ExitStack() as stack:
        sources = stack.enter_context(find_sources(as_list(inputs)))
        writer = stack.enter_context(writing(absolute(store)))
        settings = _settle(writer, lang, window)
        version = _model_version(model_path, settings.language, progress) if label else None
        size = sum(source.size for source in sources)
        make_crew, default_batch = _choose_crew(workers, address, size)
        # Started only if there is something to do.
        crew = cache(lambda: stack.enter_context(make_crew()))

        bad_records = BadRecordLog(show=progress)
        intake = Intake(writer.snapshot, options, bad_records)
        batch = max(1, int(batch_size * _MEGABYTE)) if batch_size else default_batch
        added = _count(writer, crew, intake, sources, batch, embed, progress)
        if version:
            _label(writer, crew, model_path, version, progress)
        return ScanSummary(
            len(sources),
            intake.unchanged_files,
            intake.replaced_files,
            added,
            bad_records.count,
            writer.snapshot.documents,
            writer.snapshot.words,
            Corpus(writer.snapshot).copies,
        )


def _settle(writer: Writer, language: str | None, window: int | None) -> Settings:
    """A store takes the settings asked for while it is empty, and keeps them afterwards."""
    manifest = writer.snapshot.manifest
    held = manifest.settings
    wanted = replace(held, language=language or held.language, window=window or held.window)
    if wanted != held and manifest.segments:
        raise SetphraseError(
            f"{writer.snapshot.path} was made with --lang {held.language} --window {held.window}. "
            "Keep those, or scan into a new store."
        )
    if wanted != held or not manifest.commit:
        writer.commit(replace(manifest, settings=wanted))
    return wanted


def _choose_crew(
    workers: int | None, address: str | None, size: int
) -> tuple[Callable[[], AbstractContextManager[Crew]], int]:
    cores = usable_cores()
    has_cluster = bool(address or os.environ.get("RAY_ADDRESS"))
    repays_ray = has_cluster or (size >= _BYTES_FOR_RAY and cores > _CORES_FOR_RAY)
    if address or (repays_ray if workers is None else workers > 1):
        return lambda: actor_crew(workers, address), _BATCH_PER_ACTOR * (workers or cores)
    threads = workers or min(cores, _MOST_THREADS, 1 + size // _BYTES_PER_THREAD)
    return lambda: thread_crew(threads), _BATCH_IN_PROCESS


def _count(
    writer: Writer,
    crew: Callable[[], Crew],
    intake: Intake,
    sources: list[Source],
    batch_size: int,
    embed: bool,
    show: bool,
) -> int:
    def catch_up() -> None:
        manifest = writer.snapshot.manifest
        if (embed or manifest.particles) and not all(s.embedded for s in manifest.segments):
            from setphrase.models.embeddings.store_particles import move_particles

            move_particles(writer, crew())

    catch_up()
    added = 0
    size = sum(source.size for source in sources)
    with progress_bar("Counting", size, "B", show=show) as bar:
        for batch in intake.batches(sources, batch_size):
            bar.total = size - intake.skipped_bytes
            commit_batch(writer, crew(), batch, batch_size, bar.update)
            catch_up()
            added += len(batch.documents)
    return added


def _model_version(model: Path | None, language: str, show: bool) -> str | None:
    card = read_card(model or SHIPPED_MODEL)
    if card["language"] == language:
        return str(card["version"])
    if model:
        raise SetphraseError(
            f"{model} labels the language {card['language']!r}, and the store holds {language!r}."
        )
    if show:
        note(f"Not labelling: the shipped model is for English. Pass --model for {language!r}.")
    return None


def _label(
    writer: Writer, crew: Callable[[], Crew], model: Path | None, version: str, show: bool
) -> None:
    """Label what has no spans. Only a model that was asked for replaces another's."""
    from setphrase.models.identifier.store_spans import label_segments

    segments = [
        segment
        for segment in writer.snapshot.manifest.segments
        if segment.model is None or (model and segment.model != version)
    ]
    if segments:
        words = sum(segment.words for segment in segments)
        with progress_bar("Labelling", words, " words", show=show) as bar:
            label_segments(writer, crew(), segments, model, version, bar.update)
