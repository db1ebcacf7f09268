"""MODE=train."""

import math
import statistics
import time
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.metrics import Bleu, measure
from nmt_keras_ol.modes.devices import start_tensorflow
from nmt_keras_ol.modes.run import Run
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.starters import SAMPLE
from nmt_keras_ol.storage import fingerprint
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.vocabulary import learn_codec

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.translator import Translator
    from nmt_keras_ol.training.trainer import Trainer


class Train:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._start = run.needed_model() if run.files.model_path else None
        self._corpus = run.read(*run.split("train"))
        self._development = run.read(*run.split("val"))
        self._output = run.model_path = run.output(None, "model.keras")
        sample_sizes = validate(SAMPLE).network
        if not (self._start or run.is_synthetic) and run.settings.network == sample_sizes:
            run.terminal.warn(
                "this tiny network is meant for the synthetic sample. For a config sized for "
                "real text, run with: -c my.py --write-config real"
            )

    def __call__(self) -> None:
        trainer = self._prepare()
        log = self._run.terminal.log
        if self._run.settings.run.resume:
            trainer.resume()
        if trainer.finished:
            log(
                f"This training ended at update {trainer.updates}. To go on, raise MAX_EPOCH, "
                "MAX_UPDATES or PATIENCE; to start again, set RESUME=False"
            )
        else:
            if trainer.updates:
                log(f"Resuming after update {trainer.updates}")
            elif self._output.exists():
                self._run.terminal.warn(f"this is a new training; it will replace {self._output}")
            self._follow(trainer)
        bleu = trainer.keep_best(self._output)
        log(f"Best model, with development BLEU {bleu:.2f}: {self._output}")

    def _prepare(self) -> "Trainer":
        settings = self._run.settings
        state_folder = self._state_folder()
        translator = self._starting_translator()
        from nmt_keras_ol.model.graph import Network
        from nmt_keras_ol.training.trainer import Trainer

        codec = Network(translator.model).text.codec
        pairs = TrainingPairs(zip(*self._corpus, strict=True), codec)
        self._corpus.clear()  # The ids are all that training needs.
        left_out = (
            f"left out {pairs.blank} blank and {pairs.too_long} too long (over "
            f"{codec.max_source_length} source or {codec.max_target_length} target subwords)"
        )
        if not pairs:
            raise InputError(f"{self._run.split('train')[0]} has no pair to learn from: {left_out}")
        weights = translator.model.count_params()
        self._run.terminal.log(f"Training {weights:,} weights on {len(pairs)} pairs; {left_out}")
        sources, references = self._development
        bleu = Bleu(codec.target_language)
        return Trainer(
            translator.model,
            pairs,
            lambda: measure(bleu, translator.translate(sources), references).score,
            settings.training,
            settings.run.seed,
            state_folder,
        )

    def _starting_translator(self) -> "Translator":
        settings = self._run.settings
        start_tensorflow(self._run.terminal)
        import keras

        from nmt_keras_ol.decoding.translator import Translator
        from nmt_keras_ol.model.graph import build_model, seed_noise

        if self._start:
            self._run.terminal.log(f"Going on from {self._start}, with its vocabulary and sizes")
            translator = self._run.translator(self._start, to_change=True)
        else:
            sources, targets = self._corpus
            codec = learn_codec(sources, targets, self._run.languages, settings.network)
            keras.utils.set_random_seed(settings.run.seed)
            model = build_model(settings.network, codec)
            translator = Translator(model, **settings.search.model_dump())
        seed_noise(translator.model, settings.run.seed)
        return translator

    def _state_folder(self) -> Path:
        """Named by what cannot change in mid-run. The rate and the limits can."""
        settings, training = self._run.settings, self._run.settings.training
        key = fingerprint(
            self._start or [settings.network.model_dump(), self._run.languages],
            self._corpus,
            self._development,
            [settings.run.seed, training.batch_size, training.optimizer, training.momentum > 0],
        )
        return self._run.files.store_path / "resume" / f"train-{key}"

    def _follow(self, trainer: "Trainer") -> None:
        terminal, started = self._run.terminal, time.monotonic()
        losses: list[float] = []
        with terminal.progress("Training", trainer.last_update, trainer.updates) as advance:
            for event in trainer.run(self._output):
                advance(1)
                if math.isnan(event.loss):
                    terminal.warn(f"update {event.update} was skipped: its gradient is not finite")
                else:
                    losses.append(event.loss)
                if event.bleu is not None or trainer.finished:
                    bleu = "" if event.bleu is None else f", development BLEU {event.bleu:.2f}"
                    terminal.log(
                        f"Epoch {event.update / trainer.updates_per_epoch:.3g}, "
                        f"update {event.update}: rate {event.learning_rate:.3g}, "
                        f"loss {statistics.fmean(losses or [math.nan]):.3f}{bleu}, "
                        f"{time.monotonic() - started:.0f} s"
                    )
                    losses.clear()
        if trainer.out_of_patience:
            terminal.log("Stopped early: development BLEU no longer rises")
