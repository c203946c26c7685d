"""Scans files into a store, takes them out again, and repairs it."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from setphrase.api.arguments import Paths, as_list
from setphrase.api.executors import choose_executor, executor_for
from setphrase.api.progress import BadRecordLog, note, progress_bar
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.reading.in_memory import sources_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import writing
from setphrase.pipeline.commit import commit_size
from setphrase.pipeline.labelling import model_for
from setphrase.pipeline.language import checked_language
from setphrase.pipeline.scan import ScanSummary, remove_sources, scan_sources

# Of the sources, about this many are looked for on each node.
_CHECKED_SOURCES = 50


def scan(
    inputs: Paths | Iterable[Any] | Any,
    store: PathLike,
    *,
    workers: int | None = None,
    address: str | None = None,
    label: bool = True,
    model: PathLike | None = None,
    embed: bool = False,
    lang: str | None = None,
    spacy: str | None = None,
    window: int | None = None,
    batch_size: float | None = None,
    progress: bool = False,
    **reading: Any,
) -> ScanSummary:
    """Add files, folders, globs or `-` to a store, which is created if need be, and label them.

    inputs: may also be a list or iterator of texts or records, or a table or data frame.
    workers: Ray actors to use; 1 is one thread of this process. By default, this process's threads.
    embed: move particles with each commit, in this scan and every later one.
    lang: by default, a new store takes the language that its text is plainly in, or English.
    spacy: a pipeline that gives lemmas, tags and parses, in this scan and every later one.
    batch_size: megabytes of text in a commit.
    reading: the fields of `ReadOptions`, such as `lines` and `text_field`.
    """
    options, model_path = ReadOptions(**reading), locate(model) if model else None
    lang = checked_language(lang, spacy)
    with sources_of(inputs, options.text_field) as sources, writing(locate(store)) as writer:
        settings = writer.settle(lang, window, spacy)
        if label and not model_for(model_path, settings) and progress:
            note("Not labelling: the shipped model is for English. Phrases will come from counts.")
        shared = [] if any(source.is_piped for source in sources) else sources
        paths = [source.path for source in shared[:: 1 + len(shared) // _CHECKED_SOURCES]]
        size = sum(source.size for source in sources)
        seen = (writer.staging.folder, model_path, *paths)
        with choose_executor(workers, address, size, *seen) as executor:
            return scan_sources(
                writer,
                executor,
                sources,
                options,
                label=label,
                model=model_path,
                is_language_stated=bool(lang or model),
                embed=embed,
                batch_size=commit_size(executor, batch_size),
                on_bad_record=BadRecordLog(show=progress),
                progress_bar=partial(progress_bar, show=progress),
            )


def remove(
    store: PathLike, inputs: Paths, *, workers: int | None = None, address: str | None = None
) -> int:
    """Take the documents of files, folders or globs out of a store. Returns how many went.

    The files needn't exist any longer. `topic:NAME` stands for that topic's messages.
    """
    snapshot = Snapshot.latest(locate(store))
    with writing(snapshot.path) as writer, executor_for(snapshot, workers, address) as executor:
        return remove_sources(writer, executor, as_list(inputs))


def repair(
    store: PathLike,
    *,
    model: PathLike | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> list[str]:
    """Check every file of a store, and rebuild the damaged ones. Returns their names.

    model: labels again any text whose spans are damaged, if the shipped model didn't make them.
    """
    from setphrase.pipeline.repair import repair_store

    snapshot = Snapshot.latest(locate(store))
    with writing(snapshot.path) as writer, executor_for(snapshot, workers, address) as executor:
        return repair_store(writer, executor, locate(model) if model else None)
