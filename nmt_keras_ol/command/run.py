"""What the modes of one command share: settings, terminal, the model and the default paths."""

import functools
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras_ol.command.files import CorpusFolder, FilePlan
from nmt_keras_ol.command.starting_model import StartingModel
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.command.translators import Translators
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.parallel import SOURCE, TARGET, Reader
from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.settings.run import Mode
from nmt_keras_ol.text.corpus import STANDARD_STREAM, LineCount, aligned_length
from nmt_keras_ol.text.tokenizers.words import Splitter, splitter

if TYPE_CHECKING:
    from nmt_keras_ol.evaluation.metrics import Scoring

TRANSLATIONS = "translations.txt"
ADAPTED_TEXT, BASELINE_TEXT = "online-translations.txt", "online-baseline.txt"


class Run:
    """One command. All its modes are planned against this object, and then run in order.

    Planning resolves paths and checks files, so that a mistake in the last mode shows before the
    first one trains for an hour. A mode that will write a model, or translations, says so by
    setting `models` or `translations`, and the modes after it then use them.
    """

    def __init__(
        self, settings: Settings, terminal: Terminal | None = None, typed_keys: Collection[str] = ()
    ) -> None:
        self.files = files = settings.files
        self.terminal = terminal or Terminal(bool(settings.run.verbose))
        self.start = StartingModel(settings, self.terminal)
        self.settings = self.start.settings(typed_keys)
        self.given_models = self.start.given
        self.models = self.start.paths
        self.translations: Path | None = None
        self.is_chief = True  # Of the workers of a training, only one writes files and goes on.
        vocabulary = settings.vocabulary
        inputs = [files.source_file, files.reference_file, files.post_edit_file]
        inputs += [vocabulary.src_pretrained_vectors, vocabulary.trg_pretrained_vectors]
        inputs += [settings.search.mapping, *(files.memory_files or [])]
        inputs += files.glossary_files or []
        self._plan = FilePlan(path for path in inputs if path)
        self.is_planned = self._plan.will_write

    def needed_models(self) -> tuple[Path, ...]:
        """The checkpoint, or the ensemble, that the mode being planned starts from."""
        for path in self.models:
            if not self.is_planned(path):
                self.start.require(path)
            self._plan.note_reading(path)
        self.translators.read_files()
        return self.models

    def online_rule(self, **defaults: bool) -> OnlineSettings:
        """The rule with its tuned values. `defaults` are the mode's own, for unset keys."""
        rule = self.settings.online
        if rule.online_adapter and not self.start.text.is_transformer:
            raise InputError("ONLINE_ADAPTER needs a Transformer, but the model is recurrent")
        unset = {key: value for key, value in defaults.items() if getattr(rule, key) is None}
        return rule.model_copy(update=unset).with_tuned_defaults()

    @functools.cached_property
    def translators(self) -> Translators:
        return Translators(self.settings, self.reader, self.terminal)

    @functools.cached_property
    def corpus(self) -> CorpusFolder:
        return CorpusFolder(self.files, self.reader, self._plan, self.terminal)

    @property
    def reads_the_sample(self) -> bool:
        return self.corpus.is_synthetic and not self.files.source_file

    @property
    def languages(self) -> tuple[str, str]:
        return self.start.text.languages

    @property
    def reader(self) -> Reader:
        return Reader(self.languages, self.files.encoding)

    @property
    def scoring(self) -> "Scoring":
        from nmt_keras_ol.evaluation.metrics import Scoring

        return Scoring(self.languages[1], self.start.text.tokenization)

    def as_output(self, translation: str) -> str:
        """The translation as APPLY_DETOKENIZATION wants it written."""
        return " ".join(self._tokens.split(translation)) if self._tokens else translation

    def from_output(self, line: str) -> str:
        return self._tokens.join(line.split()) if self._tokens else line

    @functools.cached_property
    def _tokens(self) -> Splitter | None:
        method = self.start.text.tokenization
        is_plain = self.files.apply_detokenization or method in ("sentencepiece", "pretrained")
        return None if is_plain else splitter(method, self.languages[1])

    def source_file(self) -> Path:
        path = self.files.source_file or self.corpus.split(self.files.eval_on_sets[0])[0]
        self._plan.note_reading(path)
        return path

    def reference_file(self) -> Path:
        if given := self.files.reference_file or self.files.post_edit_file:
            return given
        if self.files.source_file and self.reader.holds_pairs(self.files.source_file):
            return self.files.source_file
        if self.files.source_file:
            raise InputError(f"Set REFERENCE_FILE to the translation of {self.files.source_file}")
        return self.corpus.split(self.files.eval_on_sets[0])[1]

    def original_field(self) -> list[list[str]] | None:
        """The text of ORIGINAL_FILES."""
        if not (paths := self.files.original_files):
            return None
        if len(paths) == 1 and not self.reader.holds_pairs(paths[0]):
            raise InputError("ORIGINAL_FILES is [source, reference], or one file of pairs")
        return self.read(paths[0], paths[-1])

    def read(self, *paths: Path, first_is_source: bool = True) -> list[list[str]]:
        """Files that match line by line, and that hold some text. All but a source are targets."""
        self._plan.note_reading(*paths)
        wanted = [(p, SOURCE if first_is_source and not n else TARGET) for n, p in enumerate(paths)]
        # Plain text is the same on either side, and a pipe can be read only once.
        wanted = [(p, side if self.reader.holds_pairs(p) else TARGET) for p, side in wanted]
        texts = {}
        for path, side in dict.fromkeys(wanted):
            encoding = "utf-8" if self._is_our_translation(path) else self.files.encoding
            texts[path, side] = list(Reader(self.languages, encoding).lines(path, side))
        length = aligned_length({path: LineCount.of(lines) for (path, _), lines in texts.items()})
        return [texts[each][:length] for each in wanted]

    def output_file(self, mode: Mode, default_name: str) -> Path:
        """OUTPUT_FILE goes to the last mode that writes one."""
        mine = self._is_last(
            mode, among=("translate", "online", "score", "align", "average", "export")
        )
        return self.output(self.files.output_file if mine else None, default_name)

    def results_file(self, mode: Mode, default_name: str) -> Path:
        """RESULTS_FILE goes to the last mode that writes one."""
        mine = self._is_last(mode, among=("online", "evaluate", "interactive"))
        return self.output(self.files.results_file if mine else None, default_name)

    def output(self, given: Path | None, default_name: str) -> Path:
        remedy = "another file" if given else "another STORE_PATH"
        return self._plan.claim(given or self.files.store_path / default_name, remedy)

    def _is_our_translation(self, path: Path) -> bool:
        ours = [
            self.files.store_path / name for name in (TRANSLATIONS, ADAPTED_TEXT, BASELINE_TEXT)
        ]
        named = [self.files.output_file] if self.files.output_file else []
        return path != STANDARD_STREAM and path.resolve() in map(Path.resolve, ours + named)

    def _is_last(self, mode: Mode, among: tuple[Mode, ...]) -> bool:
        return [each for each in self.settings.run.mode if each in among][-1] == mode
