import numpy as np
import pytest
import torch

from setphrase.models.identifier.features import MI_REACH, SPELLING_FEATURES, Features
from setphrase.models.identifier.inference import onnx_network
from setphrase.models.identifier.training.export import export, weights_of
from setphrase.models.identifier.training.network import Architecture, Identifier, Predictor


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


def assert_agree(architecture, network):
    identifier = Identifier(architecture)
    identifier.load_state_dict({n: torch.tensor(w) for n, w in weights_of(network).items()})
    session = onnx_network(network)
    for batch, length in ((1, 1), (3, 2), (2, 17), (1, 150)):
        features = random_features(architecture, batch, length)
        with torch.no_grad():
            expected = Predictor(identifier).eval()(*map(torch.from_numpy, features))
        for ours, theirs in zip(session(features), expected, strict=True):
            assert ours == pytest.approx(theirs.numpy(), abs=2e-3)


@pytest.mark.parametrize(
    "options",
    [{}, {"given_syntax": True}, {"late_fusion": False, "mi_graph": False}],
    ids=["default", "spacy", "ablated"],
)
def test_onnx_agrees_with_torch(options):
    torch.manual_seed(0)
    architecture = Architecture(words=50, match_features=15, **options)
    weights = {n: torch.randn_like(w) / 8 for n, w in Identifier(architecture).state_dict().items()}
    network = export(architecture, weights)
    for name, weight in weights_of(network).items():
        assert weight == pytest.approx(weights[name].numpy(), abs=1e-3)
    assert_agree(architecture, network)


def test_the_shipped_network_agrees_with_torch(labeller):
    assert_agree(Architecture(**labeller.model.training["architecture"]), labeller.model.network)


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
