"""MODE=average, the mean of several checkpoints' weights, and MODE=export, to a SavedModel."""

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError


class Average:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        if len(self._models) < 2:
            raise InputError("average needs several checkpoints: MODEL_PATH=[a.keras,b.keras]")
        self._output = run.output_file("average", "averaged.keras")
        run.models = (self._output,)

    def __call__(self) -> None:
        start_device(self._run.terminal)
        from nmt_keras_ol.model.checkpoint import load_combined, save_model
        from nmt_keras_ol.model.ensemble import average

        model = load_combined(self._models, average, self._run.files.model_weights)
        save_model(model, self._output)
        self._run.terminal.log(f"Averaged model: {self._output}")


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
