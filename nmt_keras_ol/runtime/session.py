"""An ONNX graph with its weights, ready to run."""

import os
from collections.abc import Mapping
from typing import Any

import joblib
import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

_LEAST_SIDE = 256  # A smaller matrix gains nothing from eight bits.
_BLOCK = int(os.environ.get("BLOCK",128))
_ERRORS_ONLY = 3


class Session:
    """Runs a graph whose inputs `weight_n` are fixed. Large matrices are kept in eight bits.

    Args:
        weight: Gives the value of such an input from its number.
        in_a_loop: It is called again and again, so its threads do not sleep in between.
    """

    def __init__(
        self, graph: onnx.ModelProto, weight=None, threads=None, in_a_loop: bool = False
    ) -> None:
        inputs = graph.graph.input
        fixed = [each for each in inputs if each.name.startswith("weight_")]
        values = {each.name: weight(int(each.name.removeprefix("weight_"))) for each in fixed}
        for each in fixed:
            inputs.remove(each)
        for node in graph.graph.node:
            if node.op_type.endswith("MatMul") and node.input[1] in values:
                _pack(node, values[node.input[1]], graph.graph)
        used = {name for node in graph.graph.node for name in node.input}
        graph.graph.initializer.extend(numpy_helper.from_array(v,n) for n,v in values.items() if n in used)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        options.intra_op_num_threads = threads or _threads()
        options.enable_mem_pattern = False  # Shapes seldom come twice.
        options.add_session_config_entry("session.force_spinning_stop", str(int(not in_a_loop)))
        options.enable_profiling = bool(os.environ.get("PROF"))
        self._inputs = [each.name for each in inputs]
        self._outputs = [each.name for each in graph.graph.output]
        self._session = onnxruntime.InferenceSession(
            graph.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, given: Mapping[str, Any]) -> dict[str, np.ndarray]:
        found = self._session.run(self._outputs, {name: given[name] for name in self._inputs})
        return dict(zip(self._outputs, found, strict=True))


def _threads() -> int:
    """ONNX Runtime would count the machine's cores, even those that this process may not use."""
    return int(os.environ.get("OMP_NUM_THREADS") or joblib.cpu_count(only_physical_cores=True))


def _pack(node, matrix, graph) -> None:
    is_transposed = node.op_type == "FusedMatMul"
    by_output = matrix if is_transposed else matrix.T
    outputs, inputs = by_output.shape
    if min(matrix.shape) < _LEAST_SIDE or inputs % _BLOCK or os.environ.get("F32"):
        return
    blocks = by_output.reshape(outputs, -1, _BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=2), 1e-20) / 127
    levels = (blocks / scales[:, :, None] + 128.5).astype(np.uint8)
    names = [f"{node.output[0]}_{part}" for part in ("levels", "scales")]
    graph.initializer.extend(map(numpy_helper.from_array, (levels, scales), names))
    packed = helper.make_node(
        "MatMulNBits", [node.input[0], *names], node.output, domain="com.microsoft",
        K=inputs, N=outputs, bits=8, block_size=_BLOCK, accuracy_level=4,
    )
    node.CopyFrom(packed)
