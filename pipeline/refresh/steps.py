"""The steps of a refresh."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from setphrase.analysis.phrases.for_labelling import corpus_phrases
from setphrase.analysis.word_statistics import with_associations_from
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location, PathLike, locate, remove_tree
from setphrase.corpus.reading.annotated import AnnotatedSentence, read_annotated
from setphrase.corpus.store.snapshot import Snapshot, query
from setphrase.models.identifier.evaluation import evaluate
from setphrase.models.identifier.folder import CARD, CURRENT, SHIPPED_MODEL, VERSIONS
from setphrase.models.identifier.model import Model, load_model, save_model
from setphrase.pipeline.labeller import Labeller
from setphrase.pipeline.refresh.examples import examples_from, rehearsal
from setphrase.pipeline.refresh.versions import Registry, locked_registry
from setphrase.pipeline.training import Fit, check_marked, fit_and_save, require_training_extra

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
    # Of the first version, which is a floor too.
    first_f1: float


def refresh_model(
    store: Location,
    folder: Location,
    *,
    base: PathLike | None,
    annotated: list[AnnotatedSentence],
    lexicon: PathLike | None,
    dev: PathLike | None,
    tolerance: float,
    list_phrases: Callable[[Snapshot], object],
    fit: Fit,
) -> Refresh:
    """list_phrases: makes the store's phrase list wherever that is quickest."""
    _check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        locked_registry(folder) as registry,
        tempfile.TemporaryDirectory(prefix="setphrase-") as scratch,
    ):
        # 1. Start from the current version, making the first if there is none.
        dev_sentences = _start(registry, base, dev)
        current, draft = Labeller(folder), Path(scratch) / "candidate"

        # 2. Take the store's phrases and mutual information.
        model = query(store, lambda snapshot: _with_store(current.model, snapshot, list_phrases))

        # 3. Fine-tune, if the annotations or decisions have changed. The card calls them lessons.
        overruled = Labeller(folder, lexicon=lexicon) if lexicon else None
        decisions = locate(lexicon).read_bytes() if lexicon else b""
        digest, fine_tuned = hashlib.sha256(repr(annotated).encode() + decisions).hexdigest(), False
        if (annotated or overruled) and digest != model.training.get("lessons"):
            corrected, others = query(store, lambda s: examples_from(s, current, overruled))
            if fine_tuned := bool(annotated or corrected):
                sentences = annotated + corrected + rehearsal(current, others)
                # Beside the model, where every node sees it and an interrupted run finds it.
                model = _fine_tuned(model, sentences, folder / ".candidate", fit)
                model = replace(model, training=model.training | {"lessons": digest})

        # 4. Score it against the current version, and against the first, or losses could add up.
        save_model(draft, model)
        candidate = Labeller(draft)
        before, after, first = (
            round(evaluate(labeller, dev_sentences)[0].f1, 2)
            for labeller in (current, candidate, Labeller(registry.first_version()))
        )
        outcome = "rejected" if after < max(before, first) - tolerance else "published"
        if candidate.model.version == current.model.version:
            outcome = "unchanged"

        # 5. Publish it.
        phrases = len({phrase.citation for phrase in model.knowledge.phrases})
        if outcome == "published":
            registry.publish(model, {"dev_f1": after, "phrases": phrases, "fine_tuned": fine_tuned})
        version = (candidate if outcome == "published" else current).model.version
    return Refresh(outcome, version, before, after, phrases, fine_tuned, first)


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


def _with_store(
    model: Model, snapshot: Snapshot, list_phrases: Callable[[Snapshot], object]
) -> Model:
    list_phrases(snapshot)
    knowledge = replace(
        model.knowledge,
        phrases=corpus_phrases(snapshot, model.knowledge.language),
        statistics=with_associations_from(snapshot, model.knowledge.statistics),
    )
    return replace(model, knowledge=knowledge)


def _fine_tuned(
    model: Model, sentences: list[AnnotatedSentence], draft: Location, fit: Fit
) -> Model:
    require_training_extra()
    from setphrase.models.identifier.training.planning import fine_tuning

    knowledge, plan = fine_tuning(sentences, [], model)
    architecture = replace(plan.architecture, dropout=0.1)
    plan = replace(plan, architecture=architecture, epochs=_EPOCHS, learning_rate=_LEARNING_RATE)
    fit_and_save(knowledge, plan, draft, fit)
    tuned = load_model(draft)
    remove_tree(draft)
    return tuned
