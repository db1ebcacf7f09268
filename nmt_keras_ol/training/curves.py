"""A training's loss and development BLEU, as a picture and for TensorBoard."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.training.history import Validation
from nmt_keras_ol.training.trainer import FinishedUpdate


def draw_training_curve(curve: Sequence[Validation], updates_per_epoch: int, path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    epochs = [point.update / updates_per_epoch for point in curve]
    panels = {
        "Training loss for each token": [point.loss for point in curve],
        "Development BLEU": [point.bleu for point in curve],
    }
    for axes, (label, values) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot(epochs, values, color="#0072B2", marker="o", markersize=4)
        axes.set(xlabel="Epoch", ylabel=label)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=130)


class TensorBoardLog:
    def __init__(self, folder: Path) -> None:
        from tensorboard.summary import Writer

        self._writer = Writer(str(folder))

    def write(self, event: FinishedUpdate) -> None:
        self._writer.add_scalar("loss", event.loss, event.update)
        self._writer.add_scalar("learning_rate", event.learning_rate, event.update)
        if event.validation:
            self._writer.add_scalar("development_bleu", event.validation.bleu, event.update)

    def close(self) -> None:
        self._writer.close()
