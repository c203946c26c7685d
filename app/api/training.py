"""Trains a model."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from setphrase.api.arguments import Paths, as_list
from setphrase.api.progress import note
from setphrase.api.scanning import scan
from setphrase.core.arrays import Floats
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location, PathLike, locate
from setphrase.corpus.languages import code_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, read_annotated
from setphrase.corpus.reading.phrase_lists import read_phrase_list
from setphrase.corpus.store.snapshot import query
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.folder import SHIPPED_MODEL, check_destination, shipped_lemmas
from setphrase.models.identifier.model import load_model
from setphrase.models.identifier.syntax import load_pipeline
from setphrase.models.identifier.training.lemmas import learn_lemmas
from setphrase.pipeline.training import Fit, check_marked, fit_and_save, require_training_extra
from setphrase.workers.runtime import cluster_address, connected

if TYPE_CHECKING:
    from setphrase.models.identifier.training.planning import Plan


def train(
    files: Paths,
    output: PathLike,
    *,
    dev: PathLike | None = None,
    store: PathLike | None = None,
    base: PathLike | None = None,
    spacy: str | None = None,
    lang: str | None = None,
    phrases: PathLike | None = None,
    known_phrases: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    workers: int = 1,
    address: str | None = None,
    progress: bool = False,
) -> dict[str, float]:
    """Fit a model to annotated files. Returns the kept epoch and its dev scores.

    workers, address: with several workers or a cluster, Ray Train fits it.
    store: where vectors and mutual information come from; by default, the files' own text.
    base: a model to fine-tune; "en" is the shipped one.
    spacy: a pipeline that gives tags and heads, in training and in use.
    phrases: a list, a phrase a line, whose uses in the store's text are further annotation.
    known_phrases: a list, a phrase a line, whose matches the network sees.
    """
    require_training_extra()
    if workers < 1 or (epochs is not None and epochs < 1):
        raise SetphraseError("The numbers of workers and of epochs must be positive.")
    if base and (spacy or lang or known_phrases or (store and not phrases)):
        raise SetphraseError("A fine-tuned model keeps its base's words, language and pipeline.")
    if phrases and not store:
        raise SetphraseError("--phrases needs --store: the text in which to find them.")
    check_destination(locate(output))
    model = load_model(SHIPPED_MODEL if base == "en" else locate(base)) if base else None
    sentences = [s for file in as_list(files) for s in read_annotated(locate(file))]
    if phrases and store:
        sentences += _marked_by_list(locate(store), _phrase_list(locate(phrases)))
    check_marked(sentences, "the training text")
    dev_sentences = read_annotated(locate(dev)) if dev else []
    if dev:
        check_marked(dev_sentences, str(dev))

    from setphrase.models.identifier.training import dataset, planning

    if model:
        knowledge, plan = planning.fine_tuning(sentences, dev_sentences, model)
    else:
        pipeline = load_pipeline(spacy) if spacy else None
        known = _phrase_list(locate(known_phrases)) if known_phrases else []
        if progress:
            note("Training word vectors and preparing the examples.")
        language = lang or (pipeline.lang if pipeline else None)
        language, statistics, vectors = _statistics(store, sentences, language)
        resources = dataset.Resources(
            language=language,
            statistics=statistics,
            lemmas=learn_lemmas(sentences, shipped_lemmas(language)),
            phrases=known,
            pipeline=pipeline,
        )
        knowledge, plan = planning.from_scratch(sentences, dev_sentences, resources, vectors)
    plan = replace(plan, epochs=epochs or plan.epochs, seed=seed)
    return fit_and_save(knowledge, plan, locate(output), choose_fit(workers, address, progress))


def _marked_by_list(store: Location, phrases: list[str]) -> list[AnnotatedSentence]:
    from setphrase.pipeline.distant_supervision import mark_listed

    return query(
        store, lambda s: mark_listed(s, phrases, shipped_lemmas(s.manifest.settings.language))
    )


def _phrase_list(path: Location) -> list[str]:
    return [entry.phrase for entry in read_phrase_list(path) if not entry.is_rejected]


def _statistics(
    store: PathLike | None, sentences: Sequence[AnnotatedSentence], language: str | None
) -> tuple[str, WordStatistics, Floats]:
    from setphrase.analysis.word_statistics import learn_statistics
    from setphrase.models.identifier.training.network import WORD_DIMENSIONS

    with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
        if store is None:
            store, text = Path(folder) / "store", Path(folder) / "text.txt"
            text.write_text("\n".join(" ".join(s.words) for s in sentences), "utf-8")
            scan(text, store, workers=1, label=False, lang=language, lines=True, encoding="utf-8")
        held = query(locate(store), lambda snapshot: snapshot.manifest.settings.language)
        if language not in (None, code_of(held)):
            raise SetphraseError(f"{store} holds the language {held!r}, not {language!r}.")
        return held, *query(locate(store), lambda s: learn_statistics(s, WORD_DIMENSIONS))


def choose_fit(workers: int = 1, address: str | None = None, progress: bool = True) -> Fit:
    def run(plan: "Plan", folder: Location) -> dict[str, Any]:
        def report(metrics: dict[str, float]) -> None:
            if progress:
                scores = "".join(f", dev {k} {v:.1f}" for k, v in metrics.items() if k != "epoch")
                note(f"Epoch {metrics['epoch']} of {plan.epochs}{scores}")

        # Starting Ray Train takes longer than many a fine-tune, and one worker gains nothing by it.
        if workers == 1 and not (address or cluster_address()):
            from setphrase.models.identifier.training.trainer import fit_in_process

            return fit_in_process(plan, folder, report)
        with connected(address, workers):
            from setphrase.workers.training import fit

            return fit(plan, workers=workers, folder=folder, on_epoch=report)

    return run
