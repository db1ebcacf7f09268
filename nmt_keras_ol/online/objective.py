"""The loss of one sample."""

import keras
from keras import ops

from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.decoding.scoring import log_probabilities
from nmt_keras_ol.model.adapter import AdaptedNetwork
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.online.losses import Loss, Scored, reads_hypothesis
from nmt_keras_ol.text.tokenizers.tokenizer import PAD


class Objective:
    """The loss ℓ of a sample, `(source_text, state_below, labels)`, which has one source row.

    Its target rows are the post-edit and, if the loss reads it, the hypothesis. They share one
    pass of the encoder. Noise and dropout are off. Its `variables` are the model's trainable
    weights or, if an adapter is given, only that adapter's.
    """

    def __init__(
        self, model: keras.Model, loss: Loss, adapter: AdaptedNetwork | None = None
    ) -> None:
        self._network = adapter or network_of(model)
        self._loss = loss
        self.variables = adapter.weights if adapter else model.trainable_variables
        self.model_variables = self._network.variables
        tables = {id(embedding.table) for embedding in self._network.embeddings}
        self.tables = [variable for variable in self.variables if id(variable) in tables]
        self.is_recurrent = self._network.is_recurrent
        self.rows = 1 + reads_hypothesis(loss)
        self.signature = [Spec((n, "tokens")) for n in (1, self.rows, self.rows)]

    def loss(self, source_text: Tensor, state_below: Tensor, labels: Tensor) -> Tensor:
        logits = self._network.read(source_text, state_below, self.rows).logits
        scores = log_probabilities(logits, labels)
        lengths = ops.sum(ops.cast(labels != PAD, scores.dtype), axis=1)
        loss = self._loss(Scored(scores[0], lengths[0]), Scored(scores[-1], lengths[-1]))
        return loss + ops.where(lengths[0] > 0, 0.0, float("nan"))  # No rule learns from padding.
