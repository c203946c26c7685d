"""An identifier as an ONNX graph, and its weights back from one."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from setphrase.core.arrays import Floats
from setphrase.models.identifier.features import MI_REACH, SPELLING_FEATURES, Features
from setphrase.models.identifier.training.network import Architecture, Identifier, Predictor

_OUTPUTS = ["tag_scores", "kind_scores", "pos"]
_PREFIX, _HALVED = "identifier.", ".float16"


def export(architecture: Architecture, weights: dict[str, Tensor]) -> bytes:
    """Weights are stored in half precision; ONNX Runtime widens them once, when it loads."""
    identifier = Identifier(architecture)
    identifier.load_state_dict(weights)
    example = (
        torch.zeros(2, 3, dtype=torch.int32),
        torch.zeros(2, 3, SPELLING_FEATURES, dtype=torch.int32),
        torch.zeros(2, 3, architecture.match_features),
        torch.zeros(2, 3, MI_REACH),
        torch.zeros(2, 3, 2, dtype=torch.int32),
    )
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but unlike its successor it needs no further package
        # and keeps parameters whole, under their own names.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            Predictor(identifier).eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=list(Features._fields),
            output_names=_OUTPUTS,
            dynamic_axes={n: {0: "batch", 1: "length"} for n in (*Features._fields, *_OUTPUTS)},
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


def weights_of(network: bytes) -> dict[str, Floats]:
    return {
        weight.name.removeprefix(_PREFIX).removesuffix(_HALVED): numpy_helper.to_array(weight)
        for weight in onnx.load_from_string(network).graph.initializer
    }
