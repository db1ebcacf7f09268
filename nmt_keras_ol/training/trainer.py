"""The offline loop: updates, validation by BLEU, early stopping, and exact resuming."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import keras

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.checkpoint import save_model
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.settings.training import TrainingSettings
from nmt_keras_ol.storage import Snapshots, replacing
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.schedule import learning_rate
from nmt_keras_ol.training.step import TrainingStep

_MOST_SKIPS_IN_A_ROW = 20


@dataclass(frozen=True)
class Event:
    """One update. `loss` is NaN if it was skipped; `bleu` is set if the model was validated."""

    update: int
    learning_rate: float
    loss: float
    bleu: float | None


@dataclass
class _Progress:
    updates: int = 0
    validated_at: int = 0
    bleus: list[float] = field(default_factory=list)  # One for each scheduled validation.

    @property
    def best_bleu(self) -> float:
        return max(self.bleus, default=-math.inf)

    @property
    def validations_since_rise(self) -> int:
        return len(self.bleus) - 1 - self.bleus.index(self.best_bleu) if self.bleus else 0


class Trainer:
    """Trains `model` in place. `state_folder` holds all that is needed to go on after a kill."""

    def __init__(
        self,
        model: keras.Model,
        pairs: TrainingPairs,
        development_bleu: Callable[[], float],
        settings: TrainingSettings,
        seed: int,
        state_folder: Path,
    ) -> None:
        self._model = model
        self._pairs = pairs
        self._development_bleu = development_bleu
        self._settings = settings
        self._seed = seed
        self._best_path = state_folder / "best.keras"
        self._optimizer = gradient_optimizer(
            settings.optimizer, 0.0, settings.momentum, settings.rho, settings.clip_c
        )
        self._step = TrainingStep(model, self._optimizer, settings.label_smoothing)
        # `model.variables` includes the random generators of dropout and noise.
        variables = [*model.variables, *self._optimizer.variables]
        self._snapshots = Snapshots(state_folder / "state.zip", variables)
        self._progress = _Progress()
        self.updates_per_epoch = math.ceil(len(pairs) / settings.batch_size)
        by_epochs = settings.max_epoch * self.updates_per_epoch
        self.last_update = min(by_epochs, settings.max_updates or by_epochs)

    @property
    def updates(self) -> int:
        return self._progress.updates

    @property
    def out_of_patience(self) -> bool:
        waited = self._progress.validations_since_rise
        return self._settings.early_stop and waited >= self._settings.patience

    @property
    def finished(self) -> bool:
        return self.updates >= self.last_update or self.out_of_patience

    def resume(self) -> None:
        """Go on from the last snapshot, if there is one."""
        if progress := self._snapshots.restore():
            self._progress = _Progress(**progress)

    def run(self, output: Path) -> Iterator[Event]:
        """Update until finished, keeping the best model so far in `output`."""
        skips = 0
        while not self.finished:
            epoch, done = divmod(self.updates, self.updates_per_epoch)
            for rows in self._pairs.plan(self._settings.batch_size, self._seed, epoch)[done:]:
                self._progress.updates += 1
                rate = learning_rate(self._settings, self.updates / self.updates_per_epoch)
                self._optimizer.learning_rate = rate
                loss = self._step(*self._pairs.batch(rows))
                skips = skips + 1 if math.isnan(loss) else 0
                if skips >= _MOST_SKIPS_IN_A_ROW:
                    raise InputError(f"Training diverged at update {self.updates}: lower LR")
                bleu = self._validate(output) if self._validation_is_due() else None
                if bleu is not None or self._snapshots.due or self.finished:
                    self._snapshots.write(asdict(self._progress))
                yield Event(self.updates, rate, loss, bleu)
                if self.finished:
                    break

    def keep_best(self, output: Path) -> float:
        """Leave the best model in `output` when the run has ended; return its BLEU.

        The last weights compete too, but leave no mark on the state: a run that is stopped and
        lengthened then ends exactly as one that never stopped.
        """
        best = self._progress.best_bleu
        if (
            self._progress.validated_at < self.updates
            and (last := self._development_bleu()) >= best
        ):
            save_model(self._model, output)
            return last
        self._publish_best(output)
        return best

    def _validation_is_due(self) -> bool:
        unit = self.updates_per_epoch if self._settings.eval_each_epochs else 1
        return self.updates % (self._settings.eval_each * unit) == 0

    def _validate(self, output: Path) -> float:
        bleu = self._development_bleu()
        if bleu >= self._progress.best_bleu:  # Of equals, the later has learned more.
            save_model(self._model, self._best_path)
            self._publish_best(output)
        self._progress.bleus.append(bleu)
        self._progress.validated_at = self.updates
        return bleu

    def _publish_best(self, output: Path) -> None:
        with replacing(output) as temporary:
            shutil.copyfile(self._best_path, temporary)
