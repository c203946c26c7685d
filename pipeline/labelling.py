"""Labels a store's documents and keeps the spans beside them."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, OnProgress, ignore_progress, report_progress
from setphrase.core.paths import Location
from setphrase.corpus.documents import in_batches
from setphrase.corpus.store.manifest import Segment, Settings
from setphrase.corpus.store.schemas import table_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.models.identifier.folder import SHIPPED_MODEL, current_model, read_card

if TYPE_CHECKING:
    from setphrase.pipeline.labeller import Labeller


class ModelVersion(NamedTuple):
    # None is the shipped model, wherever the package is on the worker's machine.
    folder: Location | None
    version: str


def model_for(model: Location | None, settings: Settings) -> ModelVersion | None:
    """What labels a store. None if the shipped model can't."""
    folder = model and current_model(model)
    card = read_card(folder or SHIPPED_MODEL)
    if card["language"] == settings.language:
        return ModelVersion(folder, card["version"])
    if model:
        raise SetphraseError(
            f"{model} labels the language {card['language']!r}, "
            f"and the store holds {settings.language!r}."
        )
    return None


@lru_cache(maxsize=1)
def _labeller(model: ModelVersion) -> "Labeller":
    # Imported here, so that a scan that doesn't label doesn't wait for it.
    from setphrase.pipeline.labeller import Labeller

    return Labeller(model.folder)


def label_segment(
    snapshot: Snapshot, staging: Staging, model: ModelVersion, segment: Segment
) -> Segment:
    """Progress is reported in words."""
    labeller, documents = _labeller(model), snapshot.documents_in(segment)
    words_per_character = segment.words / max(1, sum(len(d.text) for d in documents))
    tables, done = [], 0
    for batch in in_batches(documents):
        rows = [
            (done + number, batch[number].id, *mark.span.values(), mark.words)
            for number, marks in enumerate(labeller.label_batch(batch).marks)
            for mark in marks
        ]
        tables.append(table_of("spans", rows))
        done += len(batch)
        report_progress(words_per_character * sum(len(document.text) for document in batch))
    staging.write("spans", name := new_name(), tables)
    return replace(segment, model=labeller.model.version, spans=name)


def label_segments(
    writer: Writer,
    executor: Executor,
    model: ModelVersion,
    segments: list[Segment],
    on_progress: OnProgress = ignore_progress,
) -> None:
    """A segment a shard, with a commit after each round, so that a kill loses little."""
    waiting = sorted(segments, key=lambda segment: -segment.words)
    while waiting:
        some, waiting = waiting[: executor.size], waiting[executor.size :]
        work = partial(label_segment, writer.snapshot, writer.staging, model)
        writer.update_segments(executor.map(work, some, on_progress))
