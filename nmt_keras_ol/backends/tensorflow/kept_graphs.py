"""Traced graphs on disk, so that a later start need not trace them. They hold no weights."""

import functools
import itertools
import json
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import tensorflow as tf

from nmt_keras_ol.backends.interface import Variables
from nmt_keras_ol.storage.replacing import replacing

GRAPH_FORMAT = 1


class GraphFolder:
    """A folder of traced graphs. Each can be traced again, so a fault here is never an error."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._warn = warn

    def function(
        self, name: str, function: Callable[..., Any], specs: tuple[Any, ...], variables: Variables
    ) -> Callable[..., Any]:
        """`function` returns a tensor or a flat tuple of them. The result returns a plain tuple."""
        path = self._folder / f"{name}.zip"
        handles = [variable.value.handle for variable in variables]

        @functools.cache
        def ready() -> Callable[..., Any]:
            if stored := self._stored(path, specs, handles):
                return stored
            compiled = tf.function(function, input_signature=specs, autograph=False)
            try:
                _write(path, compiled.get_concrete_function(), handles)
            except OSError as error:
                self._warn(f"{path} was not written, so the next start will be slower: {error}")
            return compiled

        return lambda *arguments: ready()(*arguments)

    def _stored(self, path: Path, specs: tuple[Any, ...], handles: list[tf.Tensor]) -> Any:
        if not path.exists():
            return None
        try:
            return _read(path, specs, handles)
        except Exception as error:  # A damaged archive or graph raises errors of many kinds.
            self._warn(f"cannot read {path} ({type(error).__name__}), so it is made anew")
            return None


def _write(path: Path, traced: Any, handles: list[tf.Tensor]) -> None:
    places = {id(handle): place for place, handle in enumerate(handles)}
    graph, captured = traced.graph, traced.captured_inputs
    if any(id(tensor) not in places for tensor in captured):
        return  # It uses a tensor that the next start could not find.
    header = {
        "format_version": GRAPH_FORMAT,
        "inputs": [tensor.name for tensor in traced.inputs],
        "variables": [places[id(tensor)] for tensor in captured],
        "outputs": [tensor.name for tensor in traced.outputs],
        "effects": [operation.name for operation in graph.control_outputs],
        "is_tuple": isinstance(traced.structured_outputs, tuple),
    }
    with replacing(path, rescue=False) as temporary, ZipFile(temporary, "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        archive.writestr("graph.pb", graph.as_graph_def().SerializeToString())


def _read(path: Path, specs: tuple[Any, ...], handles: list[tf.Tensor]) -> Callable[..., Any]:
    with ZipFile(path) as archive:
        header = json.loads(archive.read("header.json"))
        if header["format_version"] != GRAPH_FORMAT:
            raise ValueError("another format")
        graph = tf.compat.v1.GraphDef.FromString(archive.read("graph.pb"))
    _rename_functions(graph)
    # Only an import outside any graph makes the bodies of the loops known to the runtime.
    tf.graph_util.import_graph_def(tf.compat.v1.GraphDef(library=graph.library))

    def imported(*arguments: Any) -> Any:
        inputs = [*tf.nest.flatten(arguments), *(handles[place] for place in header["variables"])]
        outputs = header["outputs"]
        found = tf.graph_util.import_graph_def(
            graph,
            dict(zip(header["inputs"], map(tf.convert_to_tensor, inputs), strict=True)),
            [*outputs, *header["effects"]],
        )
        with tf.control_dependencies(found[len(outputs) :]):
            results = tuple(map(tf.identity, found[: len(outputs)]))
        return results if header["is_tuple"] else results[0]

    compiled = tf.function(imported, input_signature=specs, autograph=False)
    compiled.get_concrete_function()
    return compiled


def _rename_functions(graph: Any) -> None:
    """They were numbered by the process that traced them, and this one counts for itself."""
    suffix, functions = f"_{uuid.uuid4().hex}", graph.library.function
    for function in functions:
        function.signature.name += suffix
    for node in itertools.chain(graph.node, *(function.node_def for function in functions)):
        for value in node.attr.values():
            for called in [value.func] if value.HasField("func") else value.list.func:
                called.name += suffix
