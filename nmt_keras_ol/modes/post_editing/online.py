"""MODE=online: simulated post-editing of a document, against the frozen model."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.run import ADAPTED_TEXT, BASELINE_TEXT, Run
from nmt_keras_ol.evaluation.metrics import Bleu, measure
from nmt_keras_ol.modes.post_editing.online_report import OnlineReport, SimulatedDocument
from nmt_keras_ol.modes.translation.translate import search_in_chunks
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.storage.replacing import write_each
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.online.simulation import PostEditedLine
    from nmt_keras_ol.translator import Translator

# Left out of a snapshot's name while unset, so that every release finds the same snapshot.
_OPTIONAL_KEYS = (
    "memory",
    "online_pull",
    "online_loss",
    "protect_markup",
    "memory_neighbours",
    "memory_strength",
    "memory_terms",
)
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
        self._document = SimulatedDocument(paths[0], *run.read(*paths))
        run.translators.memory_files.warn_if_they_hold(
            self._document.sources, self._document.references
        )
        self._own_field = self._find_own_field()
        self._rule = run.settings.online.with_tuned_defaults()
        self._output = run.translations = run.output_file("online", ADAPTED_TEXT)
        self._baseline = run.output(None, BASELINE_TEXT)
        self._adapted = run.output(None, "adapted.keras")
        run.models = (self._adapted,)
        self._report = OnlineReport(run, self._document, self._models, self._output, self._adapted)

    def __call__(self) -> None:
        run, document, started = self._run, self._document, time.monotonic()
        if self._adapted.exists():
            run.terminal.warn(
                f"this run will replace {self._adapted} and the results beside it. "
                "To keep them, stop it and set another STORE_PATH"
            )
        translator = run.translators.as_saved(self._models)
        baseline = self._translate(translator, "Baseline", document.sources)
        field_before = self._own_field_bleu(translator)
        run.translators.put_files_into(translator)
        snapshot = run.files.store_path / "resume" / f"online-{self._key()}.zip"
        segments = self._simulate(translator, snapshot)
        own_field = {"baseline": field_before, "adapted": self._own_field_bleu(translator)}

        write_each(
            lambda: write_lines(self._output, (run.as_output(s.hypothesis) for s in segments)),
            lambda: write_lines(self._baseline, map(run.as_output, baseline)),
            lambda: translator.save(self._adapted),
        )
        outcomes = Counter(segment.outcome for segment in segments)
        exception = ", except by the memory" if self._rule.memory else ""
        for outcome, reason in _NOT_LEARNED.items():
            if outcomes[outcome]:
                run.terminal.warn(
                    f"{outcomes[outcome]} of {len(segments)} pairs were translated but not "
                    f"learned from{exception}: {reason}"
                )
        self._report.publish(baseline, segments, own_field, time.monotonic() - started)
        snapshot.unlink(missing_ok=True)

    def _translate(self, translator: "Translator", label: str, sources: list[str]) -> list[str]:
        with self._run.terminal.progress(label, len(sources)) as advance:
            return [found[0].text for found in search_in_chunks(translator, sources, advance)]

    def _find_own_field(self) -> list[list[str]] | None:
        """ORIGINAL_FILES, or else the corpus's development text, unless that is what is taught."""
        run = self._run
        if given := run.original_field():
            return given
        if not (run.files.data_root_path or run.corpus.is_synthetic):
            return None
        paths = run.corpus.split("val")
        text = run.read(*paths) if all(map(Path.is_file, paths)) else None
        return text if text and text[0] != self._document.sources else None

    def _own_field_bleu(self, translator: "Translator") -> float | None:
        if not self._own_field:
            return None
        sources, references = self._own_field
        found = self._translate(translator, "Own field", sources)
        return measure(Bleu(self._run.scoring), found, references).score

    def _key(self) -> str:
        run, settings = self._run, []
        for group in (self._rule, run.settings.search):
            unset = {k for k in _OPTIONAL_KEYS if k not in group.model_dump(exclude_defaults=True)}
            settings.append(group.model_dump(mode="json", exclude=unset))
        text = [self._document.sources, self._document.post_edits]
        parts = [*self._models, run.files.model_weights, text, settings, run.settings.run.seed]
        files = [*(run.files.memory_files or []), *(run.files.glossary_files or [])]
        return fingerprint([*parts, *files])

    def _simulate(self, translator: "Translator", snapshot: Path) -> list["PostEditedLine"]:
        from nmt_keras_ol.online.from_settings import make_learner
        from nmt_keras_ol.online.simulation import Simulation

        run, document = self._run, self._document
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        simulation = Simulation(translator, learner, snapshot)
        if run.settings.run.resume:
            simulation.resume(document.sources, document.post_edits)
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        if done := len(simulation.segments):
            run.terminal.log(f"Resuming after line {done}")
        with run.terminal.progress("Post-editing", len(document.sources), done) as advance:
            for _ in simulation.run(document.sources, document.post_edits):
                advance(1)
        return simulation.segments
