"""Makes a quantised ONNX model give each text the same vector in any batch.

Such a model rounds its activations to one scale that it takes from the whole batch. Here each
token gets a scale of its own, which is also more exact.
"""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.helper import make_node
from onnx.numpy_helper import from_array

_CONSTANTS = {
    "per_token.steps": np.float32(127),
    "per_token.tiny": np.float32(1e-12),
    "per_token.one": np.float32(1),
    "per_token.zero": np.uint8(128),
    "per_token.axes": np.array([-1]),
}
# From this operator set on, ReduceMax takes its axes as an input.
_AXES_AS_INPUT = 18


def open_session(weights: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(
        _scaled_per_token(weights),
        options,
        ["CPUExecutionProvider"],
        # The fused operator would multiply the bias by each token's scale too.
        disabled_optimizers=["MatMulIntegerToFloatFusion"],
    )


def _scaled_per_token(weights: Path) -> bytes | Path:
    """The changed model, or the path of one that needs no change."""
    model = onnx.load(weights, load_external_data=False)
    graph = model.graph
    if not any(node.op_type == "DynamicQuantizeLinear" for node in graph.node):
        return weights
    onnx.load_external_data_for_model(model, str(weights.parent))
    opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
    nodes = [
        new
        for node in graph.node
        for new in (_per_token(node, opset) if node.op_type == "DynamicQuantizeLinear" else [node])
    ]
    graph.ClearField("node")
    graph.ClearField("value_info")
    graph.node.extend(nodes)
    used = sorted(_CONSTANTS.keys() & {name for node in nodes for name in node.input})
    graph.initializer.extend(from_array(np.asarray(_CONSTANTS[name]), name) for name in used)
    return model.SerializeToString()


def _per_token(node: onnx.NodeProto, opset: int) -> list[onnx.NodeProto]:
    (given,), (rounded, scale, zero_point) = node.input, node.output
    steps, tiny, one, zero, axes = _CONSTANTS
    size, peak, safe, scaled = (f"{rounded}.{part}" for part in range(4))
    return [
        make_node("Abs", [given], [size]),
        make_node("ReduceMax", [size, axes], [peak])
        if opset >= _AXES_AS_INPUT
        else make_node("ReduceMax", [size], [peak], axes=[-1]),
        make_node("Max", [peak, tiny], [safe]),
        make_node("Div", [safe, steps], [scale]),
        make_node("Div", [given, scale], [scaled]),
        make_node("QuantizeLinear", [scaled, one, zero], [rounded]),
        make_node("Identity", [zero], [zero_point]),
    ]
