"""One update of the weights, from one post-edit."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import keras
import numpy as np

from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.online.losses import Loss, RankingLoss, reads_hypothesis
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.online.pull import Pull
from nmt_keras_ol.optimizers.base import PassiveAggressive, SampleOutcome
from nmt_keras_ol.optimizers.slots import row_clocks
from nmt_keras_ol.text.tokenizers.tokenizer import SHAPE_STEP, pad, shift_right
from nmt_keras_ol.translator import Translator

Outcome = Literal[
    "updated", "passive", "already_right", "remembered", "blank", "too_long", "not_finite"
]


@dataclass(frozen=True)
class Update:
    """What `train_on_sample` did. Only the outcome `updated` changes the weights."""

    outcome: Outcome
    loss: float | None = None  # Before the update; None if it was not computed.

    @property
    def active(self) -> bool:
        return self.outcome == "updated"


class WeightLearner:
    """Moves a model's weights toward each post-edit, by one compiled update.

    `state` is all that a later step depends on, beside the model's weights.
    """

    def __init__(
        self,
        translator: Translator,
        optimizer: keras.optimizers.Optimizer,
        loss: Loss | None,
        pull: float,
    ) -> None:
        self._translator = translator
        self._codec = translator.pipeline.codec
        loss = loss or default_loss(optimizer)
        self._compares = reads_hypothesis(loss) or isinstance(optimizer, PassiveAggressive)
        objective = Objective(translator.model, loss, translator.pipeline.adapter)
        self._rows = objective.rows
        self.rehearses_harmlessly = not isinstance(optimizer, PassiveAggressive)
        update = fastest_update(objective, optimizer)
        self._pull = Pull(objective.variables, pull) if pull else None
        self.state: list[keras.Variable] = list(optimizer.variables)
        self.state += [self._pull.updates] if self._pull else []
        changed = [*objective.variables, *optimizer.variables]
        self.compiled = backend.compile(
            lambda *sample: tuple(update(*sample)),
            objective.signature,
            objective.model_variables,
            changed,
        )

    def fits(self, source: str, post_edit: str) -> bool:
        """Whether the pair is within the model's limits. `step` learns no other."""
        view, codec = self._translator.pipeline.view_of(source), self._codec
        source_fits = codec.source_fits(codec.encode_source(view.plain))
        return source_fits and codec.target_fits(codec.encode_target(view.hide(post_edit)))

    def rehearse(self) -> None:
        """Compile the update, by one on an empty sample. A PA rule counts that as a step."""
        self.compiled(*(np.zeros((n, SHAPE_STEP), np.int32) for n in (1, self._rows, self._rows)))

    def step(self, source: str, post_edit: str, hypothesis: str | None) -> Update:
        if not self.fits(source, post_edit):
            return Update("too_long")
        view = self._translator.pipeline.view_of(source)
        source_ids = self._codec.encode_source(view.plain)
        targets = [self._codec.encode_target(view.hide(post_edit))]
        if self._compares:
            if hypothesis is None:
                [hypothesis] = self._translator.translate([source])
            # The text's subwords, which may differ from those that the search went through.
            targets.append(self._codec.encode_target(view.hide(hypothesis)))
            if targets[0] == targets[1]:
                return Update("already_right")

        labels = pad(targets[: self._rows], SHAPE_STEP)
        sample = pad([source_ids], SHAPE_STEP), shift_right(labels), labels
        loss, active, finite = self.compiled(*sample)
        if not finite:
            message = "an online update was skipped, because its gradient is not finite"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
            return Update("not_finite")
        if self._pull and active:
            self._pull.after_update()
        return Update("updated" if active else "passive", float(loss))


def fastest_update(
    objective: Objective, optimizer: keras.optimizers.Optimizer
) -> Callable[..., SampleOutcome]:
    """The backend's own update, or else the plain one. It also makes all the optimizer's state."""
    if not optimizer.built:
        optimizer.build(objective.variables)
    row_clocks(optimizer, objective.tables)  # On every path, so that snapshots fit any machine.
    own = backend.own_update(objective, optimizer)
    return own or PlainUpdate(objective, optimizer, objective.is_recurrent)


def default_loss(optimizer: keras.optimizers.Optimizer, normalize: bool = False) -> RankingLoss:
    if isinstance(optimizer, PassiveAggressive):
        return RankingLoss(getattr(optimizer, "hypothesis_weight", 1.0), normalize)
    return RankingLoss(0.0, normalize)
