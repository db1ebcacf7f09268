"""MODE=interactive: a simulated translator who types with completion."""

import functools
from typing import TYPE_CHECKING

from nmt_keras_ol.command.results import figures_table, learning_settings, write_results
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.effort import Strokes, stroke_ratios, type_out
from nmt_keras_ol.modes.translation.pairs import refuse_long_lines
from nmt_keras_ol.text.codec import clean

if TYPE_CHECKING:
    from nmt_keras_ol.online.learner import OnlineLearner
    from nmt_keras_ol.translator import Translator

_RATIOS = {
    "ksr": "Keystrokes per 100 characters (KSR) ↓",
    "ksmr": "The same with caret moves (KSMR) ↓",
    "wsr": "Words typed per 100 words (WSR) ↓",
}


class Interactive:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        self._paths = paths = run.source_file(), run.reference_file()
        sides = run.read(*paths)
        refuse_long_lines(paths, sides)
        run.translators.memory_files.warn_if_they_hold(*sides)
        pairs = zip(map(clean, sides[0]), map(clean, sides[1]), strict=True)
        self._pairs = [pair for pair in pairs if all(pair)]
        if not self._pairs:
            raise InputError(f"{paths[0]} and {paths[1]} have no line with text in both")
        self._rule = run.online_rule()
        self._results = run.results_file("interactive", "interactive-results.json")

    def __call__(self) -> None:
        run, rule = self._run, self._rule
        translator = run.translators.as_saved(self._models)
        from nmt_keras_ol.online.from_settings import make_learner

        frozen = self._type("Frozen", translator, None)
        run.translators.put_files_into(translator)
        run.terminal.log(f"Online rule: {rule.describe()}")
        learning = self._type(
            "Learning", translator, make_learner(translator, rule, run.settings.run.seed)
        )
        saved = 100 * (1 - learning["keystrokes"] / frozen["keystrokes"]) if frozen["ksr"] else 0.0
        is_synthetic = run.reads_the_sample
        results = {
            "mode": "interactive",
            "baseline": frozen,
            "adapted": learning,
            "keystrokes_saved_percent": saved,
            "sentences": len(self._pairs),
            "synthetic": is_synthetic,
            "settings": learning_settings(run, self._models, self._paths[0]),
        }
        write_results(self._results, results)
        console = results_console(self._results)
        name = self._paths[0].name + (" (synthetic sample)" if is_synthetic else "")
        console.print(f"\nTyping {name}: {len(self._pairs)} lines, {rule.name}")
        console.print(figures_table(_RATIOS, frozen, learning))
        console.print(f"Learning saves {saved:.1f}% of the keystrokes. Results: {self._results}")

    def _type(
        self, label: str, translator: "Translator", learner: "OnlineLearner | None"
    ) -> dict[str, float]:
        strokes: list[Strokes] = []
        with self._run.terminal.progress(label, len(self._pairs)) as advance:
            for source, reference in self._pairs:
                translator.pipeline.label_weights(object())
                [shown] = translator.translate([source])
                complete = functools.partial(translator.complete, source)
                strokes.append(type_out(reference, shown, complete))
                if learner:
                    learner.train_on_sample(source, reference, shown)
                advance(1)
        return stroke_ratios(strokes, [reference for _, reference in self._pairs])
