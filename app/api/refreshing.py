"""Brings a model up to date with a store, and manages its versions."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import pyarrow as pa

from setphrase.analysis.phrases.for_labelling import corpus_phrases
from setphrase.analysis.word_statistics import with_associations_from
from setphrase.api.arguments import Paths, as_list
from setphrase.api.executors import inventory_on
from setphrase.api.training import check_marked, fit_and_save, require_training_extra
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location, PathLike, locate, remove_tree
from setphrase.corpus.reading.annotated import AnnotatedSentence, read_annotated
from setphrase.corpus.store.snapshot import Snapshot, query
from setphrase.models.identifier.evaluation import evaluate
from setphrase.models.identifier.folder import CARD, CURRENT, SHIPPED_MODEL, VERSIONS
from setphrase.models.identifier.model import Model, load_model, save_model
from setphrase.pipeline.labeller import Labeller
from setphrase.pipeline.refresh.examples import lessons_from, rehearsal
from setphrase.pipeline.refresh.versions import Registry, list_versions, locked_registry

_EPOCHS, _LEARNING_RATE = 4, 4e-4


@dataclass(frozen=True)
class Refresh:
    # "published", "unchanged" or "rejected".
    outcome: str
    # Of the model that is now current.
    version: str
    # Exact F1 on the dev set.
    current_f1: float
    candidate_f1: float
    phrases: int
    fine_tuned: bool


def refresh(
    store: PathLike,
    output: PathLike,
    *,
    base: PathLike | None = None,
    annotations: Paths = (),
    lexicon: PathLike | None = None,
    dev: PathLike | None = None,
    tolerance: float = 2.0,
    workers: int = 1,
    address: str | None = None,
    progress: bool = False,
) -> Refresh:
    """Publish a new version of the model at `output`, unless it is worse than the current one.

    base: what a new `output` starts from; by default, the shipped model.
    annotations, lexicon: what to fine-tune on, if they have changed since the last fine-tune.
    tolerance: how many points of exact F1 the new version may lose on the dev set.
    """
    folder, store_path = locate(output), locate(store)
    Snapshot.latest(store_path)
    annotated = [s for file in as_list(annotations) for s in read_annotated(locate(file))]
    _check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        locked_registry(folder) as registry,
        tempfile.TemporaryDirectory(prefix="setphrase-") as scratch,
    ):
        dev_sentences = _start(registry, base, dev)
        current, draft = Labeller(folder), Path(scratch) / "candidate"
        model = query(store_path, lambda snapshot: _with_store(current.model, snapshot, address))

        overruled = Labeller(folder, lexicon=lexicon) if lexicon else None
        decisions = locate(lexicon).read_bytes() if lexicon else b""
        lessons = hashlib.sha256(repr(annotated).encode() + decisions).hexdigest()
        fine_tuned = False
        if (annotated or overruled) and lessons != model.training.get("lessons"):
            corrected, others = query(store_path, lambda s: lessons_from(s, current, overruled))
            if fine_tuned := bool(annotated or corrected):
                sentences = annotated + corrected + rehearsal(current, others)
                # Beside the model, where every node sees it and an interrupted run finds it.
                model = _fine_tuned(
                    model, sentences, folder / ".candidate", workers, address, progress
                )
                model = replace(model, training=model.training | {"lessons": lessons})

        save_model(draft, model.knowledge, model.network, model.training)
        candidate = Labeller(draft)
        before, after = (
            round(evaluate(one, dev_sentences)[0].f1, 2) for one in (current, candidate)
        )
        phrases = len({phrase.citation for phrase in model.knowledge.phrases})
        outcome = "rejected" if after < before - tolerance else "published"
        if candidate.model.version == current.model.version:
            outcome = "unchanged"
        if outcome == "published":
            registry.publish(model, {"dev_f1": after, "phrases": phrases, "fine_tuned": fine_tuned})
        version = (candidate if outcome == "published" else current).model.version
    return Refresh(outcome, version, before, after, phrases, fine_tuned)


def _check_folder(folder: Location) -> None:
    names = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    is_foreign = any(name[0] != "." for name in names) and not names & {CARD, CURRENT, VERSIONS}
    if is_foreign or folder.is_file():
        raise SetphraseError(f"{folder} exists and is not a model. Choose a new or empty folder.")


def _start(
    registry: Registry, base: PathLike | None, dev: PathLike | None
) -> list[AnnotatedSentence]:
    """Makes the first version if there is none, and reads the dev set."""
    folder = registry.folder
    is_new = not (folder / CURRENT).exists()
    source = folder if not is_new or (folder / CARD).exists() else locate(base or SHIPPED_MODEL)
    model = load_model(SHIPPED_MODEL if is_new and base == "en" else source)
    if not dev and model.knowledge.language != "en":
        raise SetphraseError("The dev set that ships is English. Give one with --dev.")
    path = locate(dev or str(files("setphrase.pipeline.refresh") / "dev.cupt"))
    check_marked(sentences := read_annotated(path), str(path))
    if is_new:
        registry.publish(model, {})
    return sentences


def _with_store(model: Model, snapshot: Snapshot, address: str | None) -> Model:
    # On a cluster its actors make the list, which is then found with the store.
    inventory_on(None, address, snapshot)
    knowledge = replace(
        model.knowledge,
        phrases=corpus_phrases(snapshot, model.knowledge.language),
        statistics=with_associations_from(snapshot, model.knowledge.statistics),
    )
    return replace(model, knowledge=knowledge)


def _fine_tuned(
    model: Model,
    sentences: list[AnnotatedSentence],
    draft: Location,
    workers: int,
    address: str | None,
    progress: bool,
) -> Model:
    require_training_extra()
    from setphrase.models.identifier.training.planning import fine_tuning

    knowledge, plan = fine_tuning(sentences, [], model)
    architecture = replace(plan.architecture, dropout=0.1)
    plan = replace(plan, architecture=architecture, epochs=_EPOCHS, learning_rate=_LEARNING_RATE)
    fit_and_save(knowledge, plan, draft, workers, address, progress)
    tuned = load_model(draft)
    remove_tree(draft)
    return tuned


def versions(model: PathLike) -> pa.Table:
    """The versions that `refresh` has published, oldest first."""
    return pa.Table.from_pylist(list_versions(locate(model)))


def rollback(model: PathLike, version: str | int | None = None) -> dict[str, Any]:
    """Make a version current, by number or name; by default, the one before. Returns its row."""
    list_versions(folder := locate(model))
    with locked_registry(folder) as registry:
        return registry.roll_back(None if version is None else str(version))
