"""Turns a training plan into a model's folder."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location, remove_tree
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier.knowledge import Knowledge
from setphrase.models.identifier.model import Model, save_model

if TYPE_CHECKING:
    from setphrase.models.identifier.training.planning import Plan

# Runs a plan with its checkpoints in a folder, and gives the best epoch's metrics and weights.
Fit = Callable[["Plan", Location], dict[str, Any]]


def require_training_extra() -> None:
    if missing := [m for m in ("torch", "torch_geometric", "onnx", "pandas") if not find_spec(m)]:
        raise SetphraseError(
            f"Training needs {missing[0]}. Install setphrase with its [train] extra."
        )


def check_marked(sentences: Sequence[AnnotatedSentence], what: str) -> None:
    if not any(sentence.expressions for sentence in sentences):
        raise SetphraseError(
            f"No multiword expression is marked in {what}. Give a cupt, CoNLL-U-Lex or DiMSUM file "
            "that has some, or --phrases that occur in --store."
        )


def fit_and_save(
    knowledge: Knowledge, plan: "Plan", output: Location, fit: Fit
) -> dict[str, float]:
    """Checkpoints lie beside the model until it is saved, so the same call resumes."""
    from setphrase.models.identifier.training.export import export

    checkpoints = output.with_name(f"{output.name}.checkpoints")
    checkpoints.mkdir(parents=True, exist_ok=True)
    best = fit(plan, run := checkpoints / plan.fingerprint())
    metrics: dict[str, float] = best["metrics"]
    training = {
        "architecture": asdict(plan.architecture),
        "tokens": len(plan.examples.pos),
        "epochs": plan.epochs,
        "seed": plan.seed,
        "kept": metrics,
        "history": best["history"],
    }
    save_model(output, Model(knowledge, *export(plan.architecture, best["weights"]), training))
    remove_tree(run)
    if not any(checkpoints.iterdir()):
        remove_tree(checkpoints)
    return metrics
