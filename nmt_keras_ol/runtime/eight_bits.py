"""Products in eight bits: the nodes that take the place of `x @ matrix` in an ONNX graph.

Each row of `x` is rounded on a scale of its own. ONNX Runtime's ready-made operator has one scale
for all rows, which would make a sentence depend on its batch.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_Operand = str | np.ndarray
_LEAST_SIDE = 256  # A smaller matrix gains nothing.
_TINY = np.float32(1e-20)


def round_products(graph: onnx.GraphProto, weights: dict[str, np.ndarray], output: str) -> None:
    """Change the graph so that its products with large matrices are in eight bits.

    `output` names the output layer among the `weights`. The graph then takes `rounded_factors` too.
    """
    writer, factors = _Writer(graph), long_factors(graph)
    for node in graph.node:
        name, x = node.input[-1], node.input[0]
        is_a_product = node.op_type.endswith("MatMul")
        if is_a_product and name in weights and min(weights[name].shape) >= _LEAST_SIDE:
            matrix = _as_multiplied(weights[name], node.op_type)
            if name == output:
                matrix, deviations = _standardised(matrix)
                x = writer.node("Mul", x, deviations)
            writer.multiply(x, *rounded(matrix), node.output[0])
        elif factors.get(name) == node.op_type:
            parts = {f"{name}_levels": TensorProto.INT8, f"{name}_scales": TensorProto.FLOAT}
            graph.input.extend(helper.make_tensor_value_info(*each, None) for each in parts.items())
            writer.multiply(x, f"{name}_levels", f"{name}_scales", node.output[0])
        else:
            writer.nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(writer.nodes)


def long_factors(graph: onnx.GraphProto) -> dict[str, str]:
    """The adapter's factors that a long sum runs over, each with the kind of its product.

    In float32, such a sum's order would depend on the batch and the threads. Integers are exact.
    """
    shapes = {
        each.name: [axis.dim_value for axis in each.type.tensor_type.shape.dim]
        for each in graph.input
        if each.name.startswith(("left_", "right_"))
    }
    return {
        node.input[1]: node.op_type
        for node in graph.node
        if node.op_type.endswith("MatMul") and node.input[1] in shapes
        if shapes[node.input[1]][node.op_type == "FusedMatMul"] >= _LEAST_SIDE
    }


def rounded_factors(factors: dict[str, np.ndarray], long: dict[str, str]) -> dict[str, np.ndarray]:
    found = {}
    for name, kind in long.items():
        matrix = _as_multiplied(factors[name], kind)
        found[f"{name}_levels"], found[f"{name}_scales"] = rounded(matrix)
    return found


def _as_multiplied(matrix: np.ndarray, kind: str) -> np.ndarray:
    """A product of the kind `FusedMatMul` transposes its matrix."""
    return matrix.T if kind == "FusedMatMul" else matrix


def _standardised(output_layer: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With each row centred and divided by its deviation, which is also returned.

    A few of its rows are far larger than the rest, and would cause nearly all of the network's
    error. Centring adds one number to all logits, and so changes no probability.
    """
    centred = output_layer - output_layer.mean(axis=1, keepdims=True)
    deviations = np.sqrt(np.einsum("ij,ij->i", centred, centred) / centred.shape[1]) + _TINY
    centred /= deviations[:, None]
    return centred, deviations


def rounded(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its levels, and each column's scale.

    Processors without VNNI add the products of two adjacent rows in 16 bits. So that this cannot
    overflow, the sum of two such levels fits into eight bits too.
    """
    largest = [np.maximum(x.max(0), -x.min(0)) for x in (matrix, matrix[:-1:2] + matrix[1::2])]
    scales = np.maximum(*largest) / 127 + _TINY
    levels = matrix / scales
    return np.rint(levels, out=levels).astype(np.int8), scales


class _Writer:
    """Collects a graph's new nodes, and adds their constants to it."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._graph = graph
        self._rectified = {node.output[0] for node in graph.node if node.op_type == "Relu"}
        self._rounded: dict[str, tuple[str, str]] = {}

    def multiply(self, x: str, levels: _Operand, scales: _Operand, result: str) -> None:
        is_signed = x not in self._rectified
        step, zero = (1 / 127, 128) if is_signed else (1 / 255, 0)
        grid = np.array(step, np.float32), np.array(zero, np.uint8)
        if x not in self._rounded:
            sizes = self.node("Abs", x) if is_signed else x
            largest = self.node("ReduceMax", sizes, np.array([-1]))
            rows = self.node("QuantizeLinear", self.node("Div", x, largest), *grid)
            self._rounded[x] = rows, largest
        rows, largest = self._rounded[x]
        operands = rows, levels, grid[0], scales, grid[1]
        product = self.node("MatMulIntegerToFloat", *operands, domain="com.microsoft")
        self.nodes.append(helper.make_node("Mul", [product, largest], [result]))

    def node(self, kind: str, *inputs: _Operand, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        name = f"rounding_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _constant(self, value: np.ndarray) -> str:
        name = f"rounded_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name
