"""The offline loop: updates, validation by BLEU, early stopping, and exact resuming."""

import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import keras

from nmt_keras_ol.backends.interface import Devices
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.checkpoint import save_model
from nmt_keras_ol.settings.training import ScheduleSettings, TrainingSettings, UpdateSettings
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.storage.snapshot_file import SnapshotFile
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.schedule import learning_rate
from nmt_keras_ol.training.step import TrainingStep

_MOST_SKIPS_IN_A_ROW = 20


class Validation(NamedTuple):
    update: int
    loss: float  # The mean since the validation before.
    bleu: float


@dataclass
class History:
    """How far a training has come. It is stored in each snapshot."""

    updates: int = 0
    validations: list[Validation] = field(default_factory=list)  # The scheduled ones only.
    loss_sum: float = 0.0
    loss_count: int = 0

    def __post_init__(self) -> None:
        self.validations = [Validation(*fields) for fields in self.validations]

    @property
    def best_bleu(self) -> float:
        return max((validation.bleu for validation in self.validations), default=-math.inf)

    @property
    def is_validated(self) -> bool:
        return bool(self.validations) and self.validations[-1].update == self.updates

    def note_loss(self, loss: float) -> None:
        self.loss_sum += loss
        self.loss_count += 1

    def measured(self, bleu: float) -> Validation:
        loss = self.loss_sum / self.loss_count if self.loss_count else math.nan
        return Validation(self.updates, loss, bleu)

    def note(self, validation: Validation) -> None:
        self.validations.append(validation)
        self.loss_sum, self.loss_count = 0.0, 0

    def validations_since_rise(self, min_delta: float) -> int:
        record, waited = -math.inf, 0
        for validation in self.validations:
            rose = validation.bleu > record + min_delta
            record, waited = (validation.bleu, 0) if rose else (record, waited + 1)
        return waited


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


@dataclass(frozen=True)
class Recipe:
    loop: TrainingSettings
    update: UpdateSettings
    schedule: ScheduleSettings
    seed: int


@dataclass(frozen=True)
class FinishedUpdate:
    """One update. `loss` is NaN if it was skipped."""

    update: int
    learning_rate: float
    loss: float
    validation: Validation | None


class Trainer:
    """Trains `model` in place, which was made in the scope of `devices`."""

    def __init__(
        self,
        model: keras.Model,
        pairs: TrainingPairs,
        development_bleu: Callable[[], float],
        recipe: Recipe,
        store: ModelStore,
        devices: Devices | None = None,
    ) -> None:
        self._model = model
        self._pairs = pairs
        self._development_bleu = development_bleu
        self._recipe = recipe
        self._loop = loop = recipe.loop
        self._store = store
        self._step = TrainingStep(model, recipe.update, devices)
        # `model.variables` includes the random generators of dropout and noise.
        variables = [*model.variables, *self._step.optimizer.variables]
        self._snapshots = SnapshotFile(store.snapshot, variables)
        self._pairs_per_update = loop.batch_size * recipe.update.accumulate_gradients
        self.history = History()
        self.updates_per_epoch = math.ceil(len(pairs) / self._pairs_per_update)
        by_epochs = loop.max_epoch * self.updates_per_epoch
        self.last_update = min(by_epochs, loop.max_updates or by_epochs)

    @property
    def out_of_patience(self) -> bool:
        waited = self.history.validations_since_rise(self._loop.min_delta)
        return self._loop.early_stop and waited >= self._loop.patience

    @property
    def finished(self) -> bool:
        return self.history.updates >= self.last_update or self.out_of_patience

    def resume(self) -> None:
        """Go on from the last snapshot, if there is one."""
        if progress := self._snapshots.restore():
            self.history = History(**progress)

    def compete_with(self, model: keras.Model, bleu: float) -> None:
        """Start with another model as the best so far."""
        self._store.keep_as_best(model)
        self.history.note(self.history.measured(bleu))

    def run(self) -> Iterator[FinishedUpdate]:
        """Update until finished, keeping the best model so far in the store."""
        pool = self._loop.joint_batches if self._loop.homogeneous_batches else 1
        history, recipe, skips = self.history, self._recipe, 0
        while not self.finished:
            epoch, done = divmod(history.updates, self.updates_per_epoch)
            for rows in self._pairs.plan(self._pairs_per_update, pool, recipe.seed, epoch)[done:]:
                history.updates += 1
                self._step.optimizer.learning_rate = rate = learning_rate(
                    recipe.schedule,
                    recipe.update.optimizer,
                    history.updates,
                    self.updates_per_epoch,
                )
                loss = self._step(*self._pairs.batch(rows))
                skips = skips + 1 if math.isnan(loss) else 0
                if skips >= _MOST_SKIPS_IN_A_ROW:
                    raise InputError(f"Training diverged at update {history.updates}: lower LR")
                if not skips:
                    history.note_loss(loss)
                validation = self._validate() if self._validation_is_due() else None
                self._save(validated=validation is not None)
                yield FinishedUpdate(history.updates, rate, loss, validation)
                if self.finished:
                    break

    def keep_best(self) -> list[Validation]:
        """Leave the best model as the store's output when the run has ended; return the curve.

        The last weights compete too, but leave no mark on the state: a run that is stopped and
        lengthened then ends exactly as one that never stopped.
        """
        history, curve = self.history, list(self.history.validations)
        if not history.is_validated:
            curve.append(history.measured(self._development_bleu()))
        if not history.is_validated and curve[-1].bleu >= history.best_bleu:
            self._store.save(self._model)
        else:
            self._store.publish_best()
        return curve

    def _validation_is_due(self) -> bool:
        loop, updates = self._loop, self.history.updates
        period = loop.eval_each * (self.updates_per_epoch if loop.eval_each_epochs else 1)
        has_started = updates > (loop.start_eval_on_epoch - 1) * self.updates_per_epoch
        return has_started and updates % period == 0

    def _validate(self) -> Validation:
        validation = self.history.measured(self._development_bleu())
        if validation.bleu >= self.history.best_bleu:  # Of equals, the later has learned more.
            self._store.keep_as_best(self._model)
        self.history.note(validation)
        return validation

    def _save(self, validated: bool) -> None:
        loop, updates = self._loop, self.history.updates
        epoch, within = divmod(updates, self.updates_per_epoch)
        names = set()
        if loop.epochs_for_save and not within and epoch % loop.epochs_for_save == 0:
            names.add(f"epoch_{epoch}")
        if validated and loop.save_each_evaluation:
            names.add(f"epoch_{epoch}" if loop.eval_each_epochs else f"update_{updates}")
        for name in names:
            self._store.save(self._model, name)
        if self._store.writes and (validated or self._snapshots.due or self.finished):
            self._snapshots.write(asdict(self.history))
