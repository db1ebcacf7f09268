"""Simulated post-editing: translate, store the hypothesis, and only then learn."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import keras
from keras import ops

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit
from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.online.learner import OnlineLearner
from nmt_keras_ol.storage.snapshot_file import SnapshotFile
from nmt_keras_ol.translator import Translator


class PostEditedLine(NamedTuple):
    """What happened at one line of the document."""

    hypothesis: str
    outcome: str  # An `Update`'s outcome, or "frozen" if there is no learner.
    loss: float | None
    step_length: float
    translate_seconds: float
    update_seconds: float
    corrections: tuple[Correction, ...] = ()  # The weights that found them are not kept.


def post_edit_one(
    translator: Translator, learner: OnlineLearner | None, source: str, post_edit: str
) -> PostEditedLine:
    started = time.perf_counter()
    [hypothesis] = translator.translate([source])
    translated = time.perf_counter()
    if not learner:
        return PostEditedLine(hypothesis, "frozen", None, 0.0, translated - started, 0.0)
    update = learner.train_on_sample(source, post_edit, hypothesis)
    seconds = translated - started, time.perf_counter() - translated
    held = translator.memory.numbered(source)
    corrections = held[1].corrections if held else ()
    return PostEditedLine(hypothesis, update.outcome, update.loss, 0.0, *seconds, corrections)


class Simulation:
    """One pass over a document, which can be resumed from `snapshot_path` after a kill."""

    def __init__(
        self, translator: Translator, learner: OnlineLearner | None, snapshot_path: Path
    ) -> None:
        self._translator = translator
        self._learner = learner
        self._weights = translator.pipeline.weights
        optimizer_state = learner.post_edit_learner.state if learner else []
        self._snapshots = SnapshotFile(snapshot_path, [*self._weights, *optimizer_state])
        self.segments: list[PostEditedLine] = []

    def resume(self, sources: Sequence[str], post_edits: Sequence[str]) -> None:
        if progress := self._snapshots.restore():
            self.segments = [PostEditedLine(*fields) for fields in progress["segments"]]
        if self._learner:  # The memory is not in the snapshot, as it follows from the text.
            for source, target, segment in zip(sources, post_edits, self.segments, strict=False):
                post_edit = PostEdit(source, target, segment.hypothesis, segment.corrections)
                self._learner.post_edit_learner.remember(post_edit, self._translator.memory)

    def run(self, sources: Sequence[str], post_edits: Sequence[str]) -> Iterator[PostEditedLine]:
        """Work through the lines that are not yet in `segments`."""
        meter = _StepMeter([w for w in self._weights if w.trainable] if self._learner else [])
        done = len(self.segments)
        for source, post_edit in zip(sources[done:], post_edits[done:], strict=True):
            segment = post_edit_one(self._translator, self._learner, source, post_edit)
            if segment.outcome == "updated":
                segment = segment._replace(step_length=float(meter.read()))
            self.segments.append(segment)
            if self._snapshots.due:
                self._snapshots.write({"segments": self.segments})
            yield segment


class _StepMeter:
    """Measures how far the weights really moved, whatever rule moved them."""

    def __init__(self, weights: Sequence[keras.Variable]) -> None:
        self._weights = weights
        self._lasts = [keras.Variable(weight.numpy(), trainable=False) for weight in weights]
        self.read = backend.compile(self._distance_since_last_reading, None, weights, self._lasts)

    def _distance_since_last_reading(self) -> Tensor:
        squares = []
        for weight, last in zip(self._weights, self._lasts, strict=True):
            squares.append(ops.sum(ops.square(weight.value - last.value)))
            # A plain assignment would share the weight's memory, and the next update would copy it.
            last.assign(ops.where(squares[-1] > 0, weight.value, last.value))
        return ops.sqrt(ops.sum(ops.stack(squares)))
