"""MODE=online."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.modes.online_report import Document, OnlineReport
from nmt_keras_ol.modes.run import ADAPTED_TEXT, BASELINE_TEXT, Run
from nmt_keras_ol.modes.translate import search_in_chunks
from nmt_keras_ol.storage import fingerprint
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.decoding.translator import Translator
    from nmt_keras_ol.online.simulation import Segment

_NOT_LEARNED = {
    "too_long": "longer than the model's limits",
    "not_finite": "the gradient was not finite",
}


class Online:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        reference = run.reference_file()
        paths = run.source_file(), run.files.post_edit_file or reference, reference
        self._document = Document(paths[0], *run.read(*paths))
        self._rule = run.settings.online.with_tuned_defaults()
        self._output = run.translations = run.output_file("online", ADAPTED_TEXT)
        self._baseline = run.output(None, BASELINE_TEXT)
        self._adapted = run.output(None, "adapted.keras")
        run.models = (self._adapted,)
        self._report = OnlineReport(run, self._document, self._models, self._output, self._adapted)

    def __call__(self) -> None:
        run, document, started = self._run, self._document, time.monotonic()
        translator = run.translator(self._models, to_change=True)
        with run.terminal.progress("Baseline", len(document.sources)) as advance:
            lists = search_in_chunks(translator, document.sources, advance)
            baseline = [hypotheses[0].text for hypotheses in lists]
        settings = [group.model_dump(mode="json") for group in (self._rule, run.settings.search)]
        text = [document.sources, document.post_edits]
        key = fingerprint(
            [*self._models, run.files.model_weights, text, settings, run.settings.run.seed]
        )
        snapshot = run.files.store_path / "resume" / f"online-{key}.zip"
        segments = self._simulate(translator, snapshot)

        write_lines(self._output, (run.as_output(segment.hypothesis) for segment in segments))
        write_lines(self._baseline, map(run.as_output, baseline))
        translator.save(self._adapted)
        outcomes = Counter(segment.outcome for segment in segments)
        for outcome, reason in _NOT_LEARNED.items():
            if outcomes[outcome]:
                run.terminal.warn(
                    f"{outcomes[outcome]} of {len(segments)} pairs were translated but not "
                    f"learned from: {reason}"
                )
        self._report.publish(baseline, segments, time.monotonic() - started)
        snapshot.unlink(missing_ok=True)

    def _simulate(self, translator: "Translator", snapshot: Path) -> list["Segment"]:
        from nmt_keras_ol.online.rules import make_learner
        from nmt_keras_ol.online.simulation import Simulation

        run, document = self._run, self._document
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        simulation = Simulation(translator, learner, snapshot)
        if run.settings.run.resume:
            simulation.resume()
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        if done := len(simulation.segments):
            run.terminal.log(f"Resuming after line {done}")
        with run.terminal.progress("Post-editing", len(document.sources), done) as advance:
            for _ in simulation.run(document.sources, document.post_edits):
                advance(1)
        return simulation.segments
