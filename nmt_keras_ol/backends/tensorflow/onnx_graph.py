"""A traced function as an ONNX graph. It knows just the operations that a Transformer uses.

tf2onnx takes seconds for each graph, where this takes milliseconds. Its graphs also keep many
casts, and ONNX Runtime does not recognise their normalisations. Here, all integers have 64 bits.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
from onnx import helper, numpy_helper

from nmt_keras_ol.backends.interface import Spec, Variables
from nmt_keras_ol.model.products import Products

_OPSETS = {"": 21, "com.microsoft": 1}
_IR_VERSION = 10
_END = np.iinfo(np.int64).max
_SAME_NAME = (
    *("Cos", "Elu", "Equal", "Greater", "Less", "Neg", "Pow", "Range", "Relu", "Reshape"),
    *("Selu", "Shape", "Sigmoid", "Sin", "Softmax", "Sqrt", "Sub", "Tanh"),
)
_ONE_FOR_ONE = {name: name for name in _SAME_NAME} | {
    "AddV2": "Add",
    "BiasAdd": "Add",
    "FloorDiv": "Div",  # Nothing negative is divided.
    "FloorMod": "Mod",
    "LogicalNot": "Not",
    "Maximum": "Max",
    "Minimum": "Min",
    "RealDiv": "Div",
    "SelectV2": "Where",
}


def onnx_graph(
    function: Callable[[dict[str, Any]], dict[str, Any]],
    signature: Mapping[str, Spec],
    weights: Variables,
) -> onnx.ModelProto:
    """`function` takes and gives named tensors. Weight n becomes the input `weight_n`."""
    named = {f"weight_{number}": weight for number, weight in enumerate(weights)}
    specs = dict(signature) | {n: Spec(tuple(w.shape), w.dtype) for n, w in named.items()}

    @tf.function(autograph=False)
    def pure(*tensors: tf.Tensor) -> dict[str, tf.Tensor]:
        given = dict(zip(specs, tensors, strict=True))
        scope = keras.StatelessScope([(weight, given[name]) for name, weight in named.items()])
        with scope, _WholeProducts().in_use():
            return function(given)

    traced = pure.get_concrete_function(*(tf.TensorSpec(s.sizes, s.dtype) for s in specs.values()))
    writer = _Writer(dict(zip(specs, traced.inputs, strict=True)))
    for operation in traced.graph.get_operations():
        writer.add(operation)
    return writer.model(dict(zip(sorted(traced.structured_outputs), traced.outputs, strict=True)))


class _WholeProducts(Products):
    """Each is one operation, whatever the rank."""

    def multiply(self, x: tf.Tensor, kernel: keras.Variable, transposed: bool) -> tf.Tensor:
        return tf.raw_ops.BatchMatMulV2(
            x=x, y=keras.ops.convert_to_tensor(kernel), adj_y=transposed
        )

    def look_up(self, table: keras.Variable, ids: tf.Tensor) -> tf.Tensor:
        return tf.gather(keras.ops.convert_to_tensor(table), ids)


class _Writer:
    """Collects the nodes for TensorFlow's operations, which it is given in order."""

    def __init__(self, inputs: Mapping[str, tf.Tensor]) -> None:
        self._inputs = inputs
        self._names = {tensor.name: name for name, tensor in inputs.items()}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, np.ndarray] = {}

    def add(self, op: tf.Operation) -> None:
        if op.type in ("Placeholder", "NoOp"):
            return
        made = self._converted(op, *(self._names[tensor.name] for tensor in op.inputs))
        names = [made] if isinstance(made, str) else made
        self._names.update(zip((tensor.name for tensor in op.outputs), names, strict=True))

    def model(self, outputs: Mapping[str, tf.Tensor]) -> onnx.ModelProto:
        """Without what no output needs."""
        # An output takes its node's own name where it can, since `Identity` copies.
        written, renamed, nodes = {n for node in self._nodes for n in node.output}, {}, []
        for name, tensor in outputs.items():
            if (own := self._names[tensor.name]) in written and own not in renamed:
                renamed[own] = name
            else:
                nodes.append(helper.make_node("Identity", [own], [name]))
        needed = {*renamed, *(node.input[0] for node in nodes)}
        for node in reversed(self._nodes):
            if needed.intersection(node.output):
                nodes.append(node)
                needed.update(node.input)
        for names in (side for node in nodes for side in (node.input, node.output)):
            names[:] = [renamed.get(name, name) for name in names]
        graph = helper.make_graph(
            nodes[::-1],
            "network",
            [_described(name, tensor) for name, tensor in self._inputs.items() if name in needed],
            [_described(name, tensor) for name, tensor in outputs.items()],
            [numpy_helper.from_array(v, n) for n, v in self._constants.items() if n in needed],
        )
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def _converted(self, op: tf.Operation, *x: str) -> str | Sequence[str]:
        node, constant = self._node, self._constant
        known = [self._constants.get(name, np.array([])).tolist() for name in x]
        match op.type:
            case "Const":
                return constant(tf.make_ndarray(op.get_attr("value")))
            case "Identity" | "IdentityN":
                return x
            case "Cast":
                return node("Cast", *x, to=_type(op.outputs[0].dtype))
            case "Mul":
                return self._product(op, *x)
            case "Square":
                return node("Pow", *x, constant(np.float32(2)))
            case "Erfc":
                return node("Sub", constant(np.float32(1)), node("Erf", *x))
            case "Rsqrt":
                return node("Reciprocal", node("Sqrt", *x))
            case "NotEqual":
                return node("Not", node("Equal", *x))
            case "Mean" | "Sum":
                axes = constant(np.ravel(known[1]))
                return node(f"Reduce{op.type}", x[0], axes, keepdims=op.get_attr("keep_dims"))
            case "BatchMatMulV2" if not op.get_attr("adj_x"):
                if op.get_attr("adj_y"):
                    return node("FusedMatMul", *x, transB=1, domain="com.microsoft")
                return node("MatMul", *x)
            case "Fill":
                return node("Expand", x[1], x[0])
            case "ZerosLike":
                zero = constant(np.zeros((), op.outputs[0].dtype.as_numpy_dtype))
                return node("Expand", zero, node("Shape", *x))
            case "GatherV2" if not op.get_attr("batch_dims"):
                return node("Gather", *x[:2], axis=known[2])
            case "Transpose":
                return node("Transpose", x[0], perm=known[1])
            case "ConcatV2":
                return node("Concat", *x[:-1], axis=known[-1])
            case "Pack" if op.outputs[0].shape.rank == 1:
                return node("Concat", *map(self._as_a_vector, op.inputs), axis=0)
            case "Split":
                parts = [f"{op.name}:{number}" for number in range(len(op.outputs))]
                split = helper.make_node(
                    "Split", x[1:], parts, axis=known[0], num_outputs=len(parts)
                )
                self._nodes.append(split)
                return parts
            case "StridedSlice" if set(known[3]) == {1} and not op.get_attr("ellipsis_mask"):
                return self._sliced(op, x[0], known[1], known[2])
            case kind if kind in _ONE_FOR_ONE:
                return node(_ONE_FOR_ONE[kind], *x)
        raise NotImplementedError(f"no ONNX is written for TensorFlow's {op.type}")

    def _product(self, op: tf.Operation, left: str, right: str) -> str:
        if right in self._constants and self._constants[right].tolist() == 1:
            return left
        if (root := op.inputs[1].op).type == "Rsqrt":  # As ONNX Runtime expects a normalisation
            return self._node("Div", left, self._node("Sqrt", self._names[root.inputs[0].name]))
        return self._node("Mul", left, right)

    def _as_a_vector(self, scalar: tf.Tensor) -> str:
        name, op = self._names[scalar.name], scalar.op
        if name in self._constants:
            return self._constant(self._constants[name][None])
        if op.type == "StridedSlice" and (shape := op.inputs[0].op).type == "Shape":
            axis = int(tf.get_static_value(op.inputs[1])[0]) % shape.inputs[0].shape.rank
            return self._node("Shape", self._names[shape.inputs[0].name], start=axis, end=axis + 1)
        return self._node("Unsqueeze", name, self._constant([0]))

    def _sliced(self, op: tf.Operation, x: str, starts: list[int], ends: list[int]) -> str:
        axis = 0
        for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
            masks = ("new_axis_mask", "shrink_axis_mask", "begin_mask", "end_mask")
            is_new, is_index, from_first, to_last = (op.get_attr(m) >> place & 1 for m in masks)
            if is_new:
                x = self._node("Unsqueeze", x, self._constant([axis]))
            elif is_index:
                x = self._node("Gather", x, self._constant(start), axis=axis)
            elif not (from_first and to_last):
                bounds = 0 if from_first else start, _END if to_last else end, axis
                x = self._node("Slice", x, *(self._constant([bound]) for bound in bounds))
            axis += not is_index
        return x

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name, array = f"constant_{len(self._constants)}", np.asarray(value)
        self._constants[name] = array.astype(np.int64) if array.dtype.kind == "i" else array
        return name


def _type(dtype: tf.DType) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype("int64" if dtype.is_integer else dtype.name))


def _described(name: str, tensor: tf.Tensor) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, _type(tensor.dtype), list(tensor.shape))
