"""Everything that decides a training run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from setphrase.core.arrays import Floats
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier.knowledge import Knowledge
from setphrase.models.identifier.model import Model
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.training.dataset import (
    DevSet,
    Examples,
    Resources,
    dev_set,
    prepare,
    prepare_fine_tuning,
)
from setphrase.models.identifier.training.export import weights_of
from setphrase.models.identifier.training.network import Architecture

Sentences = Sequence[AnnotatedSentence]


@dataclass(frozen=True, kw_only=True)
class Plan:
    architecture: Architecture
    examples: Examples
    dev: DevSet | None
    # Where training starts: GloVe vectors, or all of a model's weights.
    initial_weights: dict[str, Floats]
    epochs: int
    learning_rate: float
    seed: int = 0
    phrasicon: Phrasicon | None = None

    def fingerprint(self) -> str:
        """Equal only if one plan's checkpoints suit the other."""
        settings = (self.architecture, self.epochs, self.learning_rate, self.seed)
        digest = hashlib.sha256(repr(settings).encode())
        features, targets, *others = self.examples
        dev = self.dev.inputs.features if self.dev else ()
        for array in (*features, *targets, *others, *dev, *self.initial_weights.values()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]


def from_scratch(
    sentences: Sentences, dev: Sentences, resources: Resources, vectors: Floats
) -> tuple[Knowledge, Plan]:
    knowledge, examples = prepare(sentences, resources)
    return knowledge, Plan(
        architecture=Architecture(
            words=len(vectors),
            match_features=examples.features.matches.shape[1],
            given_syntax=resources.pipeline is not None,
            relations=not resources.pipeline and bool((examples.relations >= 0).any()),
            entries=len(resources.phrasicon.citations) if resources.phrasicon else 0,
        ),
        examples=examples,
        dev=dev_set(knowledge, dev) if dev else None,
        initial_weights={"words.weight": vectors},
        epochs=20,
        learning_rate=3e-3,
        phrasicon=knowledge.phrasicon,
    )


def fine_tuning(sentences: Sentences, dev: Sentences, base: Model) -> tuple[Knowledge, Plan]:
    knowledge, examples = prepare_fine_tuning(sentences, base.knowledge)
    return knowledge, Plan(
        architecture=replace(Architecture(**base.training["architecture"]), dropout=0.3),
        examples=examples,
        dev=dev_set(knowledge, dev) if dev else None,
        initial_weights=weights_of(base.network, base.scorer),
        epochs=5,
        learning_rate=1e-3,
        phrasicon=knowledge.phrasicon,
    )
