"""An ONNX graph, ready to run."""

import functools
import os
import threading
from collections.abc import Callable, Mapping

import joblib
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

_ERRORS_ONLY = 3


class Session:
    """Runs a graph on named arrays, and ignores those that it does not take. It is thread-safe.

    Args:
        make: Gives the graph, when it is first needed.
        fixed: Inputs that never change. The matrices among them are shared, not copied.
        in_a_loop: It is called again and again, so its threads do not sleep in between.
    """

    def __init__(
        self,
        make: Callable[[], onnx.ModelProto],
        fixed: Mapping[str, np.ndarray],
        in_a_loop: bool = False,
    ) -> None:
        self._make = make
        self._fixed = fixed
        self._in_a_loop = in_a_loop
        self._opening = threading.Lock()
        self._by_threads: dict[int, onnxruntime.InferenceSession] = {}

    def __call__(self, given: Mapping[str, np.ndarray], threads: int) -> dict[str, np.ndarray]:
        session = self._by_threads.get(threads) or self.open(threads)
        _, inputs, outputs = self._graph
        values = {name: given[name] if name in given else self._fixed[name] for name in inputs}
        return dict(zip(outputs, session.run(outputs, values), strict=True))

    def open(self, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # A shape seldom comes twice.
        options.add_session_config_entry("session.force_spinning_stop", str(1 - self._in_a_loop))
        with self._opening:
            if threads not in self._by_threads:
                self._by_threads[threads] = onnxruntime.InferenceSession(
                    self._graph[0], options, ["CPUExecutionProvider"]
                )
        return self._by_threads[threads]

    @functools.cached_property
    def _graph(self) -> tuple[bytes, list[str], list[str]]:
        """The graph, and the names of its inputs and its outputs."""
        model = self._make()
        graph = model.graph
        used = {name for node in graph.node for name in node.input}
        for each in list(graph.input):
            is_a_vector = each.name in self._fixed and self._fixed[each.name].ndim == 1
            if is_a_vector:
                graph.initializer.append(numpy_helper.from_array(self._fixed[each.name], each.name))
            if is_a_vector or each.name not in used:
                graph.input.remove(each)
        inputs, outputs = ([each.name for each in side] for side in (graph.input, graph.output))
        return model.SerializeToString(), inputs, outputs


@functools.cache
def cores() -> int:
    """ONNX Runtime would count the machine's, even those that this process may not use."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return (allowed.isdigit() and int(allowed)) or joblib.cpu_count(only_physical_cores=True)
