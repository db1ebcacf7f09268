"""Products in eight bits: the nodes that take the place of `x @ matrix` in an ONNX graph.

Each row of `x` is rounded on a scale of its own. ONNX Runtime's ready-made operator has one scale
for all rows, which would make a sentence depend on its batch.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_LEAST_SIDE = 256  # A smaller matrix gains nothing.
_TINY = np.float32(1e-20)


def round_products(graph: onnx.GraphProto, weights: dict[str, np.ndarray], output: str) -> None:
    """Change the graph so that its products with large `weights` have them in eight bits.

    `output` names the output layer among them.
    """
    rectified = {node.output[0] for node in graph.node if node.op_type == "Relu"}
    nodes = []
    for node in graph.node:
        matrix = weights.get(node.input[1]) if node.op_type.endswith("MatMul") else None
        if matrix is None or min(matrix.shape) < _LEAST_SIDE:
            nodes.append(node)
            continue
        product, x = _Product(node.output[0]), node.input[0]
        matrix = matrix.T if node.op_type == "FusedMatMul" else matrix
        if node.input[1] == output:
            matrix, deviations = _standardised(matrix)
            x = product.node("Mul", x, deviations)
        product.multiply(x, matrix, is_signed=x not in rectified)
        nodes += product.nodes
        graph.initializer.extend(product.constants)
    graph.ClearField("node")
    graph.node.extend(nodes)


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


class _Product:
    """The nodes and constants that compute the tensor `name`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def multiply(self, x: str, matrix: np.ndarray, is_signed: bool) -> None:
        step, zero = (1 / 127, 128) if is_signed else (1 / 255, 0)
        grid = np.array(step, np.float32), np.array(zero, np.uint8)
        largest = self.node("ReduceMax", self.node("Abs", x) if is_signed else x, np.array([-1]))
        rows = self.node("QuantizeLinear", self.node("Div", x, largest), *grid)
        levels, scales = rounded(matrix)
        arguments = rows, levels, grid[0], scales, grid[1]
        self.node(
            "Mul", self.node("MatMulIntegerToFloat", *arguments, domain="com.microsoft"), largest
        )
        self.nodes[-1].output[0] = self._name

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        name = f"{self._name}_node_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _constant(self, value: np.ndarray) -> str:
        name = f"{self._name}_constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name
