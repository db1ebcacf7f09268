"""MODE=train: checks the corpus, puts the model and its trainer together, and runs them."""

import importlib.util
import itertools
import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.metrics import Bleu, measure
from nmt_keras_ol.formats.parallel import ParallelCorpus
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.starters import SAMPLE
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.word_lists import read_vectors
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.vocabulary import learn_codec, load_pretrained_vectors

if TYPE_CHECKING:
    import keras

    from nmt_keras_ol.backends.interface import Devices
    from nmt_keras_ol.training.trainer import FinishedUpdate, Trainer


class Train:
    def __init__(self, run: Run) -> None:
        self._run = run
        settings = run.settings
        self._start = self._checked_start() if run.given_models else None
        splits = [run.corpus.split("train")]
        if settings.training.train_on_trainval:
            splits.append(run.corpus.split("val"))
        self._corpus = ParallelCorpus(splits, run.reader)
        self._development = run.read(*run.corpus.split("val"))
        self._scoring = run.scoring
        self._vector_files = [] if self._start else self._checked_vector_files()
        self._output = run.output(None, "model.keras")
        run.models = (self._output,)
        is_tiny = not self._start and settings.network == validate(SAMPLE).network
        if is_tiny and not run.corpus.is_synthetic:
            run.terminal.warn(
                "this tiny network is meant for the synthetic sample. For a config sized for "
                "real text, name a new file: -c NEW.py --write-config real"
            )

    def __call__(self) -> None:
        run, settings = self._run, self._run.settings
        start_device(run.terminal)
        from nmt_keras_ol.backends.current import backend

        devices = backend.devices(settings.training.n_gpus)
        run.is_chief = devices.is_chief
        if devices.count > 1:
            run.terminal.log(f"Each batch is shared by {devices.count} devices")
        with devices.scope():
            model = self._starting_model()
        trainer = self._trainer(model, devices)
        if settings.run.resume:
            trainer.resume()
        if run.files.reload and not trainer.history.updates:
            self._skip_to_reloaded(trainer)
        if not devices.all_agree(trainer.history.updates):
            raise InputError(
                "The workers resume from different updates: they must share STORE_PATH"
            )
        _follow(trainer, run, self._output)

    def _skip_to_reloaded(self, trainer: "Trainer") -> None:
        """Count on from RELOAD, where the best model so far still has to be beaten."""
        from nmt_keras_ol.model.checkpoint import load_model

        files = self._run.files
        updates = files.reload * (trainer.updates_per_epoch if files.reload_epoch else 1)
        if updates >= trainer.last_update:
            raise InputError(f"RELOAD={files.reload} leaves nothing to train: raise MAX_EPOCH")
        trainer.history.updates = updates
        if self._output.exists():
            best = load_model(self._output)
            trainer.compete_with(best, self._development_bleu(best)())

    def _development_bleu(self, model: "keras.Model") -> Callable[[], float]:
        from nmt_keras_ol.translator import Translator

        translator = Translator(model, **self._run.settings.search.model_dump())
        bleu, (sources, references) = Bleu(self._scoring), self._development
        return lambda: measure(bleu, translator.translate(sources), references).score

    def _checked_start(self) -> Path:
        run, loop = self._run, self._run.settings.training
        start, *others = run.needed_models()
        if others:
            raise InputError("train goes on from one checkpoint, but MODEL_PATH lists several")
        is_numbered = re.fullmatch(r"(epoch|update)_\d+", start.stem) and not run.files.reload
        in_the_store = start.parent.resolve() == run.files.store_path.resolve()
        if is_numbered and in_the_store and (loop.epochs_for_save or loop.save_each_evaluation):
            raise InputError(f"{start} would be replaced: use RELOAD, or set another STORE_PATH")
        return start

    def _checked_vector_files(self) -> list[Path]:
        vocabulary, network = self._run.settings.vocabulary, self._run.settings.network
        paths = vocabulary.src_pretrained_vectors, vocabulary.trg_pretrained_vectors
        sides = list(zip(paths, network.embedding_sizes, strict=True))
        for path, size in sides:
            if path:
                next(read_vectors(path, None, size, self._run.files.encoding), None)
        return [path for path, _ in sides if path]

    def _starting_model(self) -> "keras.Model":
        import keras

        from nmt_keras_ol.model.checkpoint import load_model
        from nmt_keras_ol.model.graph import build_model
        from nmt_keras_ol.model.network import network_of

        run, settings = self._run, self._run.settings
        if self._start:
            run.terminal.log(
                f"Going on from {self._start}, with its vocabulary and sizes, and a new optimizer"
            )
            return load_model(self._start)
        joint = settings.network.tie_embeddings
        codec = learn_codec(self._corpus, run.languages, settings.vocabulary, joint)
        keras.utils.set_random_seed(settings.run.seed)
        model = build_model(settings.network, codec)
        network = network_of(model)
        for line in load_pretrained_vectors(network, settings.vocabulary, run.files.encoding):
            run.terminal.log(line)
        return model

    def _trainer(self, model: "keras.Model", devices: "Devices") -> "Trainer":
        from nmt_keras_ol.model.ensemble import Ensemble
        from nmt_keras_ol.model.graph import seed_noise
        from nmt_keras_ol.model.network import network_of
        from nmt_keras_ol.training.trainer import ModelStore, Recipe, Trainer

        run, settings, network = self._run, self._run.settings, network_of(model)
        if isinstance(network, Ensemble):
            raise InputError(f"{self._start} is an ensemble: train its members one by one")
        seed_noise(model, settings.run.seed)
        codec = network.codec
        pairs = TrainingPairs(self._corpus, codec)
        left_out = (
            f"left out {pairs.blank} blank and {pairs.too_long} too long (over "
            f"{codec.max_source_length} source or {codec.max_target_length} target tokens)"
        )
        if not pairs:
            raise InputError(
                f"{run.corpus.split('train')[0]} has no pair to learn from: {left_out}"
            )
        run.terminal.log(
            f"Training {model.count_params():,} weights on {len(pairs)} pairs; {left_out}"
        )
        return Trainer(
            model,
            pairs,
            self._development_bleu(model),
            Recipe(settings.training, settings.update, settings.schedule, settings.run.seed),
            ModelStore(self._output, self._state_folder(), run.is_chief),
            devices,
        )

    def _state_folder(self) -> Path:
        """The folder to resume from, named by all but the rate, the penalties and the limits."""
        settings = self._run.settings
        new_model = [settings.network, settings.vocabulary]
        update_shape = {"optimizer", "amsgrad", "trainable_encoder", "trainable_decoder"}
        parts = [
            self._start or [self._run.languages, *(g.model_dump(mode="json") for g in new_model)],
            *self._vector_files,
            self._development,
            [settings.run.seed, settings.training.batch_size, settings.update.accumulate_gradients],
            [settings.update.model_dump(include=update_shape), settings.update.momentum > 0],
        ]
        key = fingerprint(itertools.chain(parts, self._corpus))
        return self._run.files.store_path / "resume" / f"train-{key}"


def _follow(trainer: "Trainer", run: Run, output: Path) -> None:
    """Run the trainer to its end, while showing how it goes."""
    terminal, history = run.terminal, trainer.history
    if not trainer.finished:
        if history.updates:
            terminal.log(f"Resuming after update {history.updates}")
        elif output.exists():
            terminal.warn(f"this is a new training; it will replace {output}")
        _show(trainer, run)
    else:
        terminal.warn(
            f"this training ended at update {history.updates}, so nothing was trained. To go on, "
            "raise MAX_EPOCH, MAX_UPDATES or PATIENCE; "
            "to start again with other settings, set RESUME=False"
        )
    curve = trainer.keep_best()
    if run.is_chief and run.settings.training.plot_evaluation:
        from nmt_keras_ol.evaluation.pictures import draw_training_curve

        picture = output.with_name("training-curve.png")
        updates, losses, bleus = zip(*curve, strict=True)
        epochs = [update / trainer.updates_per_epoch for update in updates]
        draw_training_curve(epochs, losses, bleus, picture)
        terminal.log(f"Training curve: {picture}")
    terminal.log(f"Best model, with development BLEU {max(p.bleu for p in curve):.2f}: {output}")


def _show(trainer: "Trainer", run: Run) -> None:
    terminal, started = run.terminal, time.monotonic()
    with terminal.progress("Training", trainer.last_update, trainer.history.updates) as advance:
        for event in _logged_for_tensorboard(trainer.run(), run):
            advance(1)
            if math.isnan(event.loss):
                terminal.warn(f"update {event.update} was skipped: its gradient is not finite")
            if point := event.validation:
                terminal.log(
                    f"Epoch {event.update / trainer.updates_per_epoch:.3g}, update {event.update}: "
                    f"rate {event.learning_rate:.3g}, loss {point.loss:.3f}, "
                    f"development BLEU {point.bleu:.2f}, {time.monotonic() - started:.0f} s"
                )
    if trainer.out_of_patience:
        terminal.log("Stopped early: development BLEU no longer rises")


def _logged_for_tensorboard(
    events: Iterator["FinishedUpdate"], run: Run
) -> Iterator["FinishedUpdate"]:
    settings = run.settings.training
    is_wanted = settings.tensorboard and run.is_chief
    if is_wanted and importlib.util.find_spec("tensorboard"):
        from tensorboard.summary import Writer

        with closing(Writer(str(run.files.store_path / settings.log_dir))) as log:
            for event in events:
                log.add_scalar("loss", event.loss, event.update)
                log.add_scalar("learning_rate", event.learning_rate, event.update)
                if event.validation:
                    log.add_scalar("development_bleu", event.validation.bleu, event.update)
                yield event
        return
    if is_wanted:
        run.terminal.warn('TENSORBOARD is on, but it is missing: pip install ".[tensorboard]"')
    yield from events
