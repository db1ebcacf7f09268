"""What an optimizer keeps for each weight, found among its public `variables`."""

from collections.abc import Sequence

import keras

_ROW_CLOCK = "row_clock"


def find_slots(
    optimizer: keras.optimizers.Optimizer, weights: Sequence[keras.Variable], kind: str
) -> list[keras.Variable] | None:
    """Each weight's slot of this kind, or None if the optimizer was built for other weights.

    Keras makes them in the order of the weights, and names each after its weight.
    """
    slots = [variable for variable in optimizer.variables if variable.name.endswith(f"_{kind}")]
    wanted = [(_slot_name(weight, kind), tuple(weight.shape)) for weight in weights]
    return slots if [(slot.name, tuple(slot.shape)) for slot in slots] == wanted else None


def row_clocks(
    optimizer: keras.optimizers.Optimizer, tables: Sequence[keras.Variable]
) -> list[keras.Variable]:
    """For each embedding table under Adadelta, the step up to which each row has decayed.

    The first call adds them to the optimizer, so that its `variables` are all of its state.
    """
    if type(optimizer) is not keras.optimizers.Adadelta:
        return []
    clocks = [variable for variable in optimizer.variables if variable.name.endswith(_ROW_CLOCK)]
    now = keras.initializers.Constant(int(optimizer.iterations.numpy()))
    return clocks or [
        optimizer.add_variable(table.shape[:1], now, "int", name=_slot_name(table, _ROW_CLOCK))
        for table in tables
    ]


def _slot_name(weight: keras.Variable, kind: str) -> str:
    return f"{weight.path.replace('/', '_')}_{kind}"
