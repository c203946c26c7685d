"""Labels a store's documents and keeps the spans beside them."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import Executor, OnProgress, ignore_progress, report_progress
from setphrase.core.paths import Location
from setphrase.corpus.annotation import Annotation, with_own
from setphrase.corpus.dictionary_lemmas import dictionary_lemmas
from setphrase.corpus.documents import in_batches
from setphrase.corpus.languages import code_of
from setphrase.corpus.store.manifest import Segment, Settings
from setphrase.corpus.store.schemas import table_of, tokens_table
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name
from setphrase.corpus.store.writer import Writer
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.folder import SHIPPED_MODEL, current_model, read_card
from setphrase.models.identifier.syntax import annotate_with, annotating_pipeline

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
    if code_of(card["language"]) == code_of(settings.language):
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
        return replace(segment, tokens=name, spacy=None)
    staging.write("spans", name, spans)
    return replace(segment, model=labeller.model.version, spans=name, tokens=name, spacy=None)


def annotate_segments(
    writer: Writer,
    executor: Executor,
    *,
    label: bool,
    on_progress: OnProgress = ignore_progress,
) -> None:
    """What no model has: by the store's spaCy pipeline, a dictionary, or the input's own tags."""
    spacy = writer.manifest.spacy if label else None
    has_lemmas = label and writer.manifest.settings.language != "en"
    waiting = [s for s in writer.manifest.segments if not s.tokens or spacy not in (None, s.spacy)]
    for start in range(0, len(waiting), executor.size):
        work = partial(_annotated, writer.snapshot, writer.staging, spacy, has_lemmas)
        some = waiting[start : start + executor.size]
        if (done := executor.map(work, some, on_progress)) != some:
            writer.update_segments(done)


def _annotated(
    snapshot: Snapshot, staging: Staging, spacy: str | None, has_lemmas: bool, segment: Segment
) -> Segment:
    language, tables, done = snapshot.manifest.settings.language, [], 0
    if not (spacy or has_lemmas) and (
        snapshot.read("documents", [segment.name], ["conll"])[0].null_count == segment.documents
    ):
        return segment
    for batch in in_batches(snapshot.documents_in(segment)):
        tokens = tokenise(batch, language)
        annotation = Annotation.blank(len(tokens.form_ids))
        if spacy:
            annotation = annotate_with(annotating_pipeline(spacy), tokens)
        elif has_lemmas:
            annotation = dictionary_lemmas(language).annotate(tokens)
        tables.append(tokens_table(tokens, with_own(annotation, batch, tokens), done))
        done += len(batch)
        report_progress(tokens.is_counted().sum())
    staging.write_labels("tokens", name := new_name(), pa.concat_tables(tables))
    return replace(segment, tokens=name, spacy=spacy)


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
