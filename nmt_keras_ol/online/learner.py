"""Learning from one post-edit."""

import warnings
from dataclasses import dataclass
from typing import Literal

import keras
import tensorflow as tf

from nmt_keras_ol.decoding.translator import Translator
from nmt_keras_ol.gradients.in_place import row_clocks
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.online.in_place_update import InPlaceUpdate
from nmt_keras_ol.online.losses import Loss, RankingLoss, reads_hypothesis
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.optimizers.base import PassiveAggressive
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.tokenizer import SHAPE_STEP, pad, shift_right

Outcome = Literal["updated", "passive", "already_right", "blank", "too_long", "not_finite"]


@dataclass(frozen=True)
class Update:
    """What `train_on_sample` did. Only the outcome `updated` changes the weights."""

    outcome: Outcome
    loss: float | None = None  # Before the update; None if it was not computed.

    @property
    def active(self) -> bool:
        return self.outcome == "updated"


class OnlineLearner:
    """Adapts a translator's model, in place, to each post-edit that it is given.

    Args:
        translator: Its next translation already shows each update.
        optimizer: A PA rule, or any other Keras optimizer. Its state lasts from one sample to
            the next.
        loss: A function of the scored post-edit and hypothesis. By default, the PA rules lower
            log p(h) − log p(y), and other optimizers the post-edit's cross-entropy.
    """

    def __init__(
        self,
        translator: Translator,
        optimizer: keras.optimizers.Optimizer,
        *,
        loss: Loss | None = None,
    ) -> None:
        self.translator = translator
        self.optimizer = optimizer
        loss = loss or default_loss(optimizer)
        self._codec = Network(translator.model).codec
        self._compares = reads_hypothesis(loss) or isinstance(optimizer, PassiveAggressive)
        objective = Objective(translator.model, loss)
        self._rows = objective.rows
        if not optimizer.built:
            optimizer.build(objective.variables)
        self._state = [*optimizer.variables, *row_clocks(optimizer).values()]  # For snapshots.
        path = InPlaceUpdate if InPlaceUpdate.suits(objective, optimizer) else PlainUpdate
        self._update = tf.function(
            path(objective, optimizer).__call__,
            input_signature=objective.signature,
            autograph=False,
        )

    def train_on_sample(self, source: str, post_edit: str, hypothesis: str | None = None) -> Update:
        """Learn that `post_edit` translates `source`.

        Args:
            source: The sentence that was translated.
            post_edit: The translator's version, y.
            hypothesis: The translation that was shown, h. If it is needed and not given, the
                source is translated first.
        """
        if not (clean(source) and clean(post_edit)):
            return Update("blank")
        source_ids = self._codec.encode_source(source)
        targets = [self._codec.encode_target(post_edit)]
        if not (self._codec.source_fits(source_ids) and self._codec.target_fits(targets[0])):
            return Update("too_long")
        if self._compares:
            if hypothesis is None:
                [hypothesis] = self.translator.translate([source])
            # The text's subwords, which may differ from those that the search went through.
            targets.append(self._codec.encode_target(hypothesis))
            if targets[0] == targets[1]:
                return Update("already_right")

        labels = pad(targets[: self._rows], SHAPE_STEP)
        lesson = self._update(pad([source_ids], SHAPE_STEP), shift_right(labels), labels)
        if not lesson.finite:
            message = "an online update was skipped, because its gradient is not finite"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            return Update("not_finite")
        return Update("updated" if lesson.active else "passive", float(lesson.loss))


def default_loss(optimizer: keras.optimizers.Optimizer, normalize: bool = False) -> RankingLoss:
    if isinstance(optimizer, PassiveAggressive):
        return RankingLoss(getattr(optimizer, "hypothesis_weight", 1.0), normalize)
    return RankingLoss(0.0, normalize)
