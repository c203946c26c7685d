"""An identifier as an ONNX graph, and its weights back from one."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from setphrase.core.arrays import Floats
from setphrase.models.identifier.features import MI_REACH, SPELLING_FEATURES, Features
from setphrase.models.identifier.inference import STATE_DIMENSIONS, Outputs
from setphrase.models.identifier.scorer_inputs import FACTS, PLACES, ScorerInputs
from setphrase.models.identifier.training.network import (
    Architecture,
    CandidatePredictor,
    Identifier,
    Predictor,
)

_PREFIX, _HALVED = "identifier.", ".float16"


def export(architecture: Architecture, weights: dict[str, Tensor]) -> tuple[bytes, bytes]:
    """The network, and its candidate scorer if it has one."""
    identifier = Identifier(architecture).eval()
    identifier.load_state_dict(weights)
    example = (
        torch.zeros(2, 3, dtype=torch.int32),
        torch.zeros(2, 3, SPELLING_FEATURES, dtype=torch.int32),
        torch.zeros(2, 3, architecture.match_features),
        torch.zeros(2, 3, MI_REACH),
        torch.zeros(2, 3, 2, dtype=torch.int32),
    )
    outputs = Outputs._fields[: len(Predictor(identifier)(*example))]
    axes = {name: ["batch", "length"] for name in (*Features._fields, *outputs)}
    axes |= {"heads": ["batch", "length", "length"]} if "heads" in outputs else {}
    network = _as_onnx(Predictor(identifier), example, axes)
    if not architecture.entries:
        return network, b""
    inputs = torch.zeros(5, STATE_DIMENSIONS), torch.zeros(2, PLACES).long(), torch.zeros(2).long()
    axes = {"states": ["tokens"]} | {n: ["candidates"] for n in (*ScorerInputs._fields, "scores")}
    return network, _as_onnx(CandidatePredictor(identifier), (*inputs, torch.zeros(2, FACTS)), axes)


def _as_onnx(module: nn.Module, example: tuple[Tensor, ...], axes: dict[str, list[str]]) -> bytes:
    """Weights are stored in half precision; ONNX Runtime widens them once, when it loads.

    axes: by the name of each input and then of each output, the names of those that vary.
    """
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but unlike its successor it needs no further package
        # and keeps parameters whole, under their own names.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=list(axes)[: len(example)],
            output_names=list(axes)[len(example) :],
            dynamic_axes={name: dict(enumerate(own)) for name, own in axes.items()},
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for node in model.graph.node:
        # These hold stack traces, with the paths of the machine that trained.
        node.doc_string = ""
    for weight in model.graph.initializer:
        name = weight.name
        halved = numpy_helper.to_array(weight).astype(np.float16)
        weight.CopyFrom(numpy_helper.from_array(halved, name + _HALVED))
        widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, widen)
    content: bytes = model.SerializeToString()
    return content


def weights_of(*graphs: bytes) -> dict[str, Floats]:
    return {
        weight.name.removeprefix(_PREFIX).removesuffix(_HALVED): numpy_helper.to_array(weight)
        for graph in graphs
        for weight in onnx.load_from_string(graph).graph.initializer
    }
