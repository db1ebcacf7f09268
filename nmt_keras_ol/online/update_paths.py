"""The fastest of the updates that can do what an optimizer asks. All give the same weights."""

import keras

from nmt_keras_ol.gradients.slots import row_clocks
from nmt_keras_ol.online.in_place_update import InPlaceUpdate
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import FactoredUpdate, PlainUpdate


def fastest_update(
    objective: Objective, optimizer: keras.optimizers.Optimizer
) -> InPlaceUpdate | PlainUpdate:
    """After this, the optimizer's `variables` are all of its state."""
    if not optimizer.built:
        optimizer.build(objective.variables)
    row_clocks(optimizer, objective.tables)  # On every path, so that snapshots fit any machine.
    if InPlaceUpdate.suits(objective, optimizer):
        return InPlaceUpdate(objective, optimizer)
    if objective.is_recurrent:
        return FactoredUpdate(objective, optimizer)
    return PlainUpdate(objective, optimizer)
