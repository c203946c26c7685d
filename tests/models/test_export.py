import numpy as np
import pytest
import torch

from setphrase.models.identifier.features import MI_REACH, SPELLING_FEATURES, Features
from setphrase.models.identifier.inference import STATE_DIMENSIONS, onnx_network
from setphrase.models.identifier.scorer_inputs import FACTS, PLACES
from setphrase.models.identifier.training.export import export, weights_of
from setphrase.models.identifier.training.network import (
    Architecture,
    CandidatePredictor,
    Identifier,
    Predictor,
)


def random_features(architecture, batch, length):
    rng, shape = np.random.default_rng(length), (batch, length)
    heads = rng.integers(length, size=shape) - np.arange(length)
    return Features(
        rng.integers(architecture.words, size=shape, dtype=np.int32),
        rng.integers(100, size=(*shape, SPELLING_FEATURES), dtype=np.int32),
        rng.random((*shape, architecture.match_features), np.float32),
        rng.random((*shape, MI_REACH), np.float32),
        np.stack([rng.integers(17, size=shape), heads], axis=2).astype(np.int32),
    )


def assert_agree(architecture, network, scorer):
    identifier = Identifier(architecture)
    identifier.load_state_dict({n: torch.tensor(w) for n, w in weights_of(network, scorer).items()})
    session = onnx_network(network)
    for batch, length in ((1, 1), (3, 2), (2, 17), (1, 150)):
        features = random_features(architecture, batch, length)
        with torch.no_grad():
            expected = Predictor(identifier).eval()(*map(torch.from_numpy, features))
        for ours, theirs in zip(session(features._asdict()), expected, strict=True):
            assert ours == pytest.approx(theirs.numpy(), abs=2e-3)
    if scorer:
        rng = np.random.default_rng(0)
        inputs = {
            "states": rng.random((30, STATE_DIMENSIONS), np.float32),
            "places": rng.integers(30, size=(7, PLACES)),
            "entries": rng.integers(architecture.entries, size=7),
            "facts": rng.random((7, FACTS), np.float32),
        }
        with torch.no_grad():
            [theirs] = CandidatePredictor(identifier).eval()(
                *map(torch.from_numpy, inputs.values())
            )
        assert onnx_network(scorer)(inputs)[0] == pytest.approx(theirs.numpy(), abs=2e-3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"given_syntax": True},
        {"late_fusion": False, "mi_graph": False},
        {"relations": True, "entries": 9},
    ],
    ids=["default", "spacy", "ablated", "phrasicon"],
)
def test_onnx_agrees_with_torch(options):
    torch.manual_seed(0)
    architecture = Architecture(words=50, match_features=15, **options)
    weights = {n: torch.randn_like(w) / 8 for n, w in Identifier(architecture).state_dict().items()}
    graphs = export(architecture, weights)
    assert weights_of(*graphs).keys() == weights.keys()
    for name, weight in weights_of(*graphs).items():
        assert weight == pytest.approx(weights[name].numpy(), abs=1e-3)
    assert_agree(architecture, *graphs)


def test_the_shipped_network_agrees_with_torch(labeller):
    model = labeller.model
    assert_agree(Architecture(**model.training["architecture"]), model.network, model.scorer)


@pytest.mark.parametrize("column", ["associations", "syntax"])
def test_both_graphs_reach_the_scores(column):
    architecture = Architecture(words=50, match_features=15, given_syntax=True)
    network, features = Identifier(architecture).eval(), random_features(architecture, 1, 9)
    changed = getattr(features, column).copy()
    changed[..., 1:] = 0
    before, after = (
        network(*map(torch.from_numpy, f)).tags
        for f in (features, features._replace(**{column: changed}))
    )
    assert not torch.allclose(before, after)
