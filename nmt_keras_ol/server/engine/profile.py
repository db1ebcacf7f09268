"""One client's memory, and how far its learning has followed its journal."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from nmt_keras_ol.adaptation.candidates import Options
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.adaptation.pipeline import Pipeline
from nmt_keras_ol.server.engine.shared_model import SharedModel
from nmt_keras_ol.server.engine.snapshots import WeightsVersion
from nmt_keras_ol.server.store.records import Record
from nmt_keras_ol.server.store.trained_imports import TrainedPair

_KEPT_TRANSLATIONS = 8192  # The page may go through a whole document before the next post-edit.


class Profile:
    """One client's learning. It works only while its own weights are in the model.

    Each post-edit is learned against the hypothesis that the profile gives after just the ones
    before it. So what a profile knows follows from its journal's pairs and their order alone.

    Args:
        memory: It has the journal's rows before `next_id`.
        lineage: The versions that the weights have gone through.
        to_repeat: Post-edits after those that have their hypotheses, with the imported pairs that
            were learned among them. Only the weights lack them.
        later_pairs: Imported pairs that were learned among the post-edits after those.
    """

    def __init__(
        self,
        name: str,
        model: SharedModel,
        memory: Memory,
        lineage: list[WeightsVersion],
        to_repeat: Sequence[Record],
        next_id: int,
        later_pairs: Sequence[TrainedPair],
    ) -> None:
        self.name = name
        self.memory = memory
        self.lineage = lineage
        self.next_id = next_id  # It has not seen the journal's rows from here on.
        self.saved_updates = self.version.updates
        self.behind = len(to_repeat) + len(later_pairs)  # Updates that are still to be made
        self._model = model
        self._to_repeat = deque(to_repeat)
        self._later_pairs = deque(later_pairs)
        self._to_learn: deque[Record] = deque()  # The memory lacks them too.
        self._whole_memory: Memory | None = None
        # What it has translated since it last learned
        self._texts: dict[str, str] = {}
        self._sentences: Options = {}

    @property
    def version(self) -> WeightsVersion:
        return self.lineage[-1]

    @property
    def first_unlearned_id(self) -> int:
        return self._to_learn[0].id if self._to_learn else self.next_id

    @property
    def pipeline(self) -> Pipeline:
        self._model.pipeline.label_weights(self.version)
        return self._model.pipeline

    @property
    def whole_memory(self) -> Memory:
        """While a long backlog is learned, suggestions already draw on all of it."""
        if not self._to_learn:
            return self.memory
        if self._whole_memory is None:
            whole = self.memory.copy()
            remember(self._model, self._to_learn, whole)
            self._whole_memory = whole
        return self._whole_memory

    def suggest(self, source: str, searched: Options | None = None) -> str:
        return self.translate([source], searched)[0] if self.behind else self._hypothesis(source)

    def translate(self, texts: Sequence[str], searched: Options | None = None) -> list[str]:
        return self.pipeline.translate(texts, self.whole_memory, self._known(searched))

    def complete(self, source: str, prefix: str, searched: Options) -> str:
        return self.pipeline.complete(source, prefix, self.whole_memory, self._known(searched))

    def search(self, sentences: Sequence[str], n: int) -> Options:
        known = self._known(None) if n == 1 else {}
        new = [sentence for sentence in sentences if sentence not in known]
        known |= self.pipeline.search_sentences(new, n, self.whole_memory)
        return {sentence: known[sentence] for sentence in sentences}

    def take_in(self, records: Sequence[Record]) -> None:
        """The journal's next rows."""
        self._to_learn += records
        self.next_id = records[-1].id + 1
        self.behind += sum(record.trains for record in records)
        if self._whole_memory is not None:
            remember(self._model, records, self._whole_memory)
        self._remember_imports()

    def learn_next(self, keep_hypothesis: Callable[[Record], None]) -> None:
        """Make one update. If this fails, the profile is half changed and must be dropped."""
        pairs, post_edits = self._later_pairs, self._to_learn
        if self._to_repeat:
            self.train_on(self._to_repeat.popleft())
        elif pairs and not (post_edits and post_edits[0].id <= pairs[0].after):
            self.train_on(pairs.popleft().record)
        else:
            record = post_edits.popleft()
            if record.hypothesis is None:
                record = self._with_hypothesis(record)
                keep_hypothesis(record)
            self._model.learner.learn(record.post_edit, self.memory, _number(self._model, record))
            self._note_update(record)
        self.behind -= 1
        self._remember_imports()

    def train_on(self, record: Record) -> None:
        """An update of the weights alone. If this fails, the profile must be dropped."""
        self._model.pipeline.label_weights(self.version)  # A PA rule translates an imported pair.
        self._model.learner.update_weights(record.post_edit)
        self._note_update(record)

    def _note_update(self, record: Record) -> None:
        self.lineage.append(self.version.after(record))
        self._forget_translations()

    def _with_hypothesis(self, record: Record) -> Record:
        hypothesis = self._hypothesis(record.source)
        shown = PostEdit(record.source, record.target, hypothesis)
        prepared = self._model.learner.prepared(shown, self.pipeline, self.memory)
        return record.with_hypothesis(hypothesis, prepared.corrections)

    def _hypothesis(self, source: str) -> str:
        """A translator asks for it, and then corrects it: one search serves both."""
        if source not in self._texts:
            if len(self._texts) >= _KEPT_TRANSLATIONS:
                self._forget_translations()
            [self._texts[source]] = self.pipeline.translate([source], self.memory, self._sentences)
        return self._texts[source]

    def _known(self, searched: Options | None) -> Options:
        """What need not be searched. A request's own results serve only during a backlog."""
        if self.behind:
            return searched or {}
        if len(self._sentences) >= _KEPT_TRANSLATIONS:
            self._forget_translations()
        return self._sentences

    def _forget_translations(self) -> None:
        self._texts, self._sentences = {}, {}

    def _remember_imports(self) -> None:
        """They and terms need no hypothesis, so they wait only for the post-edits before them."""
        while self._to_learn and not self._to_learn[0].trains:
            remember(self._model, [self._to_learn.popleft()], self.memory)
            self._forget_translations()
        if not self._to_learn:
            self._whole_memory = None


def remember(model: SharedModel, records: Iterable[Record], memory: Memory) -> None:
    for record in records:
        if record.origin == "term":
            memory.glossary.add(record.source, record.target)
        elif not record.is_outranked:
            model.learner.remember(record.post_edit, memory, _number(model, record))


def _number(model: SharedModel, record: Record) -> int:
    """Its place in a memory: after all of the base memory, in the journal's order."""
    return model.base_memory.next_number + record.id
