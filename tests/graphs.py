"""Making TensorFlow's graphs costs far more than running them, so the tests make fewer and plainer.

Two functions of the same code, over objects that differ only in their variables' values, trace to
the same graph. So the later one borrows the earlier one's graph, and runs it on its own variables.
"""

import copy
import functools
import re
import sys
from collections import OrderedDict, deque
from contextlib import contextmanager
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType

import keras
import numpy as np
import pydantic
import tensorflow as tf

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.text_layer import Text

_MOST_GRAPHS = 40
_VALUES = (type(None), int, float, str, bytes, PurePath, type, ModuleType, np.generic)
# Attributes that no graph depends on, and that differ between equal layers or optimizers
_BOOKKEEPING = re.compile(
    "name|output_names|build|_(parent_)?path|_(inbound_|outbound_)?nodes|_tracke[rd]|_self_.*|_call(_.*|ed)"
    "|_build_shapes_dict|_initial_seed|_loss(es|_ids)|_trainable_variables_indices"
    "|_weight_decay_by_var_key|_distribution_strategy|_last_read|weights_label"
)
_PYTHONS_NOTES = {"__annotations__", "__slotnames__", "__warningregistry__"}
_OF_TENSORS = {"keras", "ops", "tf", "Tensor"}  # A module that has one of these may be traced.
kept = OrderedDict()  # The graphs to lend, by description; the last was used last.
_as_first_seen = {}
_compile = backend.compile


@contextmanager
def graphs_as_in_use():
    """Within this, each function is traced for itself and optimized, as a user's is."""
    _make_graphs(quick=False)
    try:
        yield
    finally:
        _make_graphs(quick=True)


def _make_graphs(quick):
    """Quick ones are shared, and are not optimized."""
    backend.compile = _compile_shared if quick else _compile
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": quick})


def _compile_shared(function, signature=None, reads=(), writes=()):
    return _Shared(_compile(function, signature, reads, writes), [*reads, *writes])


class _Shared:
    def __init__(self, own, variables):
        self.own, self._variables, self._graph = own, variables, None

    def __call__(self, *arguments):
        if tf.inside_function():
            return self.own(*arguments)
        self._graph = self._graph or self._borrowed_or_traced(arguments)
        return self._graph(*arguments)

    def _borrowed_or_traced(self, arguments):
        specs = self.own.input_signature or tf.nest.map_structure(
            tf.type_spec_from_value, arguments
        )
        describe = _Describer()
        key = describe([self._variables, self.own, repr(specs), keras.config.floatx()])
        patches = list(_patches())
        key += tuple((name, id(value)) for name, value in patches)
        handles = [variable.value.handle for variable in describe.variables]
        if key in kept:
            kept.move_to_end(key)
            graph, places, *_ = kept[key]
            graph = copy.copy(graph)
            graph.set_external_captures([handles[place] for place in places])
            return graph

        # For this executor, TensorFlow keeps loops whole, and so prepares the graph sooner.
        with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            graph = self.own.get_concrete_function(*specs)
        known = {id(handle): place for place, handle in enumerate(handles)}
        places = [known.get(id(tensor)) for tensor in graph.captured_inputs]
        if None not in places:
            kept[key] = graph, places, patches, describe  # These two keep the key's ids taken.
            if len(kept) > _MOST_GRAPHS:
                kept.popitem(last=False)
        return graph


def _patches():
    """What has changed in our modules of tensors, and in their classes, since they were seen."""
    for path, module in list(sys.modules.items()):
        if path.startswith("nmt_keras_ol.") and vars(module).keys() & _OF_TENSORS:
            classes = [each for each in vars(module).values() if isinstance(each, type)]
            for owner in (module, *(each for each in classes if each.__module__ == path)):
                now = vars(owner)
                first = _as_first_seen.setdefault(owner, dict(now))
                for name in sorted((first.keys() | now.keys()) - _PYTHONS_NOTES):
                    if first.get(name) is not now.get(name):
                        yield (owner, name), now.get(name)


class _Describer:
    """All that can be reached from a thing, but for its variables' values, as a hashable key."""

    def __init__(self):
        self.variables = []
        self._met = {}  # By id. It holds each object, so that no other can take the id.

    def __call__(self, thing):
        if isinstance(thing, int) and thing in self._met:  # Some tables are keyed by `id(weight)`.
            return "id", self._met[thing][0]
        if isinstance(thing, _VALUES):
            return type(thing), thing
        if isinstance(thing, list | tuple | deque):
            return type(thing), *map(self, thing)
        if isinstance(thing, set | frozenset):
            return frozenset(map(self, thing))
        if isinstance(thing, dict):
            return dict, *map(self, thing.items())
        if id(thing) in self._met:
            return "again", self._met[id(thing)][0]
        self._met[id(thing)] = len(self._met), thing
        return type(thing), self(self._parts(thing))

    def _parts(self, thing):
        match thing:
            case keras.Variable():
                self.variables.append(thing)
                options = thing.trainable, thing.constraint, thing.overwrite_with_gradient
                return tuple(thing.shape), thing.dtype, options
            case np.ndarray() | tf.Tensor():
                array = np.asarray(thing)
                return array.shape, array.dtype.name, array.tobytes()
            case FunctionType():
                cells = [cell.cell_contents for cell in thing.__closure__ or ()]
                return thing.__code__, thing.__defaults__, thing.__kwdefaults__, cells
            case MethodType():
                return thing.__func__, thing.__self__
            case functools.partial():
                return thing.func, thing.args, thing.keywords
            case _Shared():
                return thing.own
            case tf.types.experimental.PolymorphicFunction():
                return thing.python_function
            case Text():  # Its memory reaches a graph only as an argument.
                return thing.codec, thing.origin
            case pydantic.BaseModel():
                return vars(thing)
            case keras.KerasTensor():
                return thing.shape, thing.dtype
        if not hasattr(thing, "__dict__"):
            return str(id(thing))
        state = thing.__getstate__()
        if isinstance(state, dict):
            return {name: part for name, part in state.items() if not _BOOKKEEPING.fullmatch(name)}
        return state


_make_graphs(quick=True)
# Both libraries spend time at each operation on hiding their own frames.
tf.debugging.disable_traceback_filtering()
keras.config.disable_traceback_filtering()
