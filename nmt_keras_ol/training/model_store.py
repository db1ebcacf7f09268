"""The files of one training: the best model, numbered checkpoints, and what resumes it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import keras

from nmt_keras_ol.model.checkpoint import save_model
from nmt_keras_ol.storage.replacing import replacing


@dataclass(frozen=True)
class ModelStore:
    """The files of a training. Of several workers, all read them and one `writes` them."""

    output: Path
    state_folder: Path
    writes: bool = True

    @property
    def snapshot(self) -> Path:
        return self.state_folder / "state.zip"

    def save(self, model: keras.Model, name: str | None = None) -> None:
        """As `output`, or under another name beside it."""
        if self.writes:
            save_model(model, self.output.with_stem(name) if name else self.output)

    def keep_as_best(self, model: keras.Model) -> None:
        if self.writes:
            save_model(model, self.state_folder / "best.keras")
            self.publish_best()

    def publish_best(self) -> None:
        if self.writes:
            with replacing(self.output) as temporary:
                shutil.copyfile(self.state_folder / "best.keras", temporary)
