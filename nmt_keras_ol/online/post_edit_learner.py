"""The one way to learn a post-edit: first the memory stores it, then the weights move."""

import keras

from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.adaptation.pipeline import Pipeline
from nmt_keras_ol.online.weight_learner import Update, WeightLearner


class PostEditLearner:
    """Teaches a post-edit to a memory and to the weights. Each call is given its client's memory.

    `remember` and `update_weights` are the two halves of `learn`. They are called apart only to
    bring back what was learned before, as a snapshot has the weights but not the memory.
    """

    def __init__(self, weights: WeightLearner | None, fills_memory: bool) -> None:
        self.weights = weights
        self.fills_memory = fills_memory

    @property
    def state(self) -> list[keras.Variable]:
        """All that a later update depends on, beside the model's weights."""
        return self.weights.state if self.weights else []

    def prepared(self, post_edit: PostEdit, pipeline: Pipeline, memory: Memory) -> PostEdit:
        """With its corrections, which only the weights from before its update can find."""
        if not self.fills_memory:
            return post_edit
        return post_edit._replace(corrections=pipeline.corrections(*post_edit[:3], memory))

    def learn(self, post_edit: PostEdit, memory: Memory, number: int | None = None) -> Update:
        """`number` is its place in the memory's order; by default, the newest."""
        self.remember(post_edit, memory, number)
        return self.update_weights(post_edit)

    def would_store(self, source: str, memory: Memory) -> bool:
        # A memory that is not being filled must still not bring back an outdated correction.
        return self.fills_memory or bool(memory.exact(source))

    def remember(self, post_edit: PostEdit, memory: Memory, number: int | None = None) -> None:
        if self.would_store(post_edit.source, memory):
            memory.add(*post_edit, number=number)

    def update_weights(self, post_edit: PostEdit) -> Update:
        if self.weights is None:
            return Update("remembered")
        return self.weights.step(post_edit.source, post_edit.target, post_edit.shown)
