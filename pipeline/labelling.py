"""Labels a store's documents and keeps the spans beside them."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, OnProgress, ignore_progress, report_progress
from setphrase.core.paths import Location
from setphrase.corpus.annotation import Annotation, with_own
from setphrase.corpus.documents import in_batches
from setphrase.corpus.store.manifest import Segment, Settings
from setphrase.corpus.store.schemas import table_of, tokens_table
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.corpus.tokens.tokeniser import tokenise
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
    """It keeps any spans that it has, unless a model was named. Progress is reported in words."""
    labeller, documents = _labeller(model), snapshot.documents_in(segment)
    words_per_character = segment.words / max(1, sum(len(d.text) for d in documents))
    spans, tokens, done, name = [], [], 0, new_name()
    for batch in in_batches(documents):
        labelled = labeller.label_batch(batch)
        rows = [
            (done + number, batch[number].id, *mark.span.values(), mark.words)
            for number, marks in enumerate(labelled.marks)
            for mark in marks
        ]
        spans.append(table_of("spans", rows))
        tokens.append(tokens_table(labelled.tokens, labeller.annotate(labelled), done))
        done += len(batch)
        report_progress(words_per_character * sum(len(document.text) for document in batch))
    staging.write_labels("tokens", name, pa.concat_tables(tokens))
    if segment.spans and not model.folder:
        return replace(segment, tokens=name)
    staging.write("spans", name, spans)
    return replace(segment, model=labeller.model.version, spans=name, tokens=name)


def keep_own_annotation(writer: Writer, executor: Executor) -> None:
    """Of unlabelled segments that are all CoNLL input."""
    waiting = [segment for segment in writer.manifest.segments if not segment.tokens]
    done = executor.map(partial(_with_own_annotation, writer.snapshot, writer.staging), waiting)
    if done != waiting:
        writer.update_segments(done)


def _with_own_annotation(snapshot: Snapshot, staging: Staging, segment: Segment) -> Segment:
    if snapshot.read("documents", [segment.name], ["conll"])[0].null_count:
        return segment
    documents = snapshot.documents_in(segment)
    tokens = tokenise(documents, snapshot.manifest.settings.language)
    annotation = with_own(Annotation.blank(len(tokens.form_ids)), documents, tokens)
    staging.write_labels("tokens", name := new_name(), tokens_table(tokens, annotation))
    return replace(segment, tokens=name)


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
