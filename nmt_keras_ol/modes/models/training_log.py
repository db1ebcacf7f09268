"""Running a trainer to its end, while showing how it goes."""

import importlib.util
import math
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.training.curves import TensorBoardLog, draw_training_curve
from nmt_keras_ol.training.trainer import FinishedUpdate, Trainer


def follow(trainer: Trainer, run: Run, output: Path) -> None:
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
        picture = output.with_name("training-curve.png")
        draw_training_curve(curve, trainer.updates_per_epoch, picture)
        terminal.log(f"Training curve: {picture}")
    terminal.log(f"Best model, with development BLEU {max(p.bleu for p in curve):.2f}: {output}")


def _show(trainer: Trainer, run: Run) -> None:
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


def _logged_for_tensorboard(events: Iterator[FinishedUpdate], run: Run) -> Iterator[FinishedUpdate]:
    settings = run.settings.training
    is_wanted = settings.tensorboard and run.is_chief
    if is_wanted and importlib.util.find_spec("tensorboard"):
        with closing(TensorBoardLog(run.files.store_path / settings.log_dir)) as log:
            for event in events:
                log.write(event)
                yield event
        return
    if is_wanted:
        run.terminal.warn('TENSORBOARD is on, but it is missing: pip install ".[tensorboard]"')
    yield from events
