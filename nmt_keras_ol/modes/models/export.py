"""MODE=export: a checkpoint as a TensorFlow SavedModel."""

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError


class Export:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        is_last = run.settings.run.mode[-1] == "export"
        self._folder = (is_last and run.files.output_file) or run.files.store_path / "saved_model"
        if self._folder.exists():
            raise InputError(f"{self._folder} exists: move it away, or set another OUTPUT_FILE")

    def __call__(self) -> None:
        self._run.translators.shared(self._models).export(self._folder)
        self._run.terminal.log(f"SavedModel: {self._folder}")
