"""One task of MODE=reproduce: its settings and files are checked, then its baselines trained."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments.cells import Baseline, Bitext, Store
from nmt_keras_ol.experiments.experiment import Task, systems_of
from nmt_keras_ol.experiments.pool import Pool
from nmt_keras_ol.formats.parallel import ParallelCorpus
from nmt_keras_ol.modes.models.train import Train
from nmt_keras_ol.modes.research.download import CorpusDownload
from nmt_keras_ol.modes.research.duration import Workload, weights_of_a_new_model
from nmt_keras_ol.settings.experiment import SMALL_GRID
from nmt_keras_ol.settings.group import Group
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.run import Split
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.corpora.counts import Counts, count_corpus
from nmt_keras_ol.text.corpora.sample import CLIENT_DEV

_SPLITS: tuple[Split, ...] = ("train", "val", "test")


class TaskPlan:
    """One entry of TASKS. Making it checks its keys, and `read` then checks its corpus."""

    def __init__(
        self, whole: Run, own_keys: Mapping[str, Any], store: Store, earlier: Sequence[Self] = ()
    ) -> None:
        self._store = store
        self._whole = whole
        self._parameters = {**whole.settings.parameters, "MODE": "train", **own_keys}
        name = self._parameters.pop("NAME", None)
        lender = self._parameters.pop("MODEL_OF", None)
        self.model_owner: Self = next(
            (plan.model_owner for plan in earlier if plan.name == lender), self
        )
        if lender and self.model_owner is self:
            raise InputError(f"MODEL_OF={lender!r}: no earlier task has that name")
        corpus = self._parameters.get("CORPUS")
        # The config's own folder is not that of a task which names its corpus.
        if corpus and not (own_keys if "CORPUS" in own_keys else self._parameters).get(
            "DATA_ROOT_PATH"
        ):
            self._parameters["DATA_ROOT_PATH"] = Path("corpora", str(corpus).lower())
        if not self._parameters.get("DATA_ROOT_PATH"):  # Like the sample's test text, a client's.
            self._parameters["TEXT_FILES"] = {"val": f"{CLIENT_DEV}."}
        self.run = run = Run(validate(self._parameters), whole.terminal)
        if run.files.memory_files:
            raise InputError("reproduce takes no MEMORY_FILES: name a model saved with them")
        if run.files.glossary_files:
            raise InputError("reproduce takes no GLOSSARY_FILES: name a model saved with them")
        self.download = CorpusDownload(run) if corpus else None
        folder = self.download.folder if self.download else run.corpus.prepare()
        name = str(name or folder.resolve().name)
        self.name: str = re.sub(r"[^\w. -]+", "_", name).lstrip("-. ")
        grid = run.settings.experiment.grid or SMALL_GRID
        self._systems = systems_of(grid, self._parameters, self.model_owner.run.start.defaults)
        self._original_field = run.original_field()
        self.seeds = list(dict.fromkeys(run.settings.experiment.seeds or [run.settings.run.seed]))
        self._trainings: dict[str, tuple[Path, Train]] = {}
        self._paths = dict.fromkeys(self.seeds, self._named_model()) if run.given_models else {}

    @property
    def lacks_its_corpus(self) -> bool:
        return bool(self.download and not self.download.file_in_the_way)

    @property
    def models(self) -> tuple[dict[int, Path], list[Path]]:
        """Each seed's baseline, and those of them that are not trained yet."""
        return self._paths, [path for path, _ in self._trainings.values()]

    def read(self) -> None:
        run = self.run
        self._development, self._test = (
            Bitext(*run.read(*run.corpus.split(s))) for s in _SPLITS[1:]
        )
        if self.model_owner is self and not run.given_models:
            trained = self.seeds if run.settings.experiment.train_each_seed else self.seeds[:1]
            paths = itertools.cycle(map(self._model_to_train, trained))
            self._paths = dict(zip(self.seeds, paths, strict=False))
        # A task that names its model need not have the training text.
        self._splits = [s for s in _SPLITS if s != "train" or run.corpus.split(s)[0].exists()]
        files = [run.corpus.split(split) for split in self._splits if split == "train"]
        self._training_text = ParallelCorpus(files, run.reader)
        pairs, wanted = len(self._training_text), run.settings.experiment.corpus_sample
        if self.download and pairs and wanted and pairs != wanted:
            run.terminal.warn(
                f"{self.download.folder} is used as it is, with {pairs:,} training pairs in place "
                f"of CORPUS_SAMPLE={wanted}"
            )

    def work_left(self, pool: Pool) -> tuple[list[float], list[float]]:
        """The cost of each training and each run that is not stored yet."""
        run = self.run
        run.start.fetch()
        given = run.given_models[0].stat().st_size // 4 if run.given_models else 0
        workload = Workload(run.settings, given or weights_of_a_new_model(run.settings))
        trainings = []
        if self._trainings:
            targets = [len(target) for _, target in self._training_text]
            cost = workload.training(targets, sum(map(len, self._development.references)))
            trainings = [cost] * len(self._trainings)
        cells = pool.missing(itertools.chain(*self._task().plan(self._store)))
        return trainings, workload.runs(cells)

    def trained(self) -> Task:
        for name, (_, train) in self._trainings.items():
            self.run.terminal.log(f"Training a baseline for {self.name}")
            train()
            self._store.write(name, {"label": f"{self.name}: trained"})
        self._trainings.clear()
        return self._task()

    def _task(self) -> Task:
        """Until a model is trained, its path stands for its content."""
        run, limits, search = self.run, self.run.settings.experiment, self.run.settings.search
        paths, untrained = self.model_owner.models
        baselines = {
            seed: Baseline(path, str(path), search, run.scoring)
            if path in untrained
            else Baseline.at(path, search, run.scoring)
            for seed, path in paths.items()
        }
        development = self._development.first(limits.dev_lines)
        original = Bitext(*self._original_field) if self._original_field else development
        test = self._test.first(limits.test_lines)
        return Task(
            self.name, baselines, development, test, original, self._systems, limits.grid_widenings
        )

    def counts(self) -> dict[Split, list[Counts]]:
        """The size of each split, in each language. It is stored, as tokenising takes minutes."""
        run, counts = self.run, {}
        for split in self._splits:
            key = fingerprint(
                ["counts", *run.corpus.split(split), run.languages, run.files.encoding]
            )
            if not (record := self._store.read(key)):
                corpus = ParallelCorpus([run.corpus.split(split)], run.reader)
                record = {"counts": count_corpus(corpus, run.languages)}
                self._store.write(key, record)
            counts[split] = [Counts(*side) for side in record["counts"]]
        return counts

    def all_settings(self) -> dict[str, Any]:
        """The settings that bear on the results. A named model was made with its own."""
        settings = self.run.settings
        groups = [] if self.run.given_models else self._training_groups
        groups += [settings.files, settings.search, settings.online, settings.experiment]
        values = (group.model_dump(mode="json", by_alias=True) for group in groups)
        return {key: value for each in values for key, value in each.items() if value is not None}

    @property
    def _training_groups(self) -> list[Group]:
        keys = self.run.settings
        return [keys.vocabulary, keys.network, keys.training, keys.update, keys.schedule]

    def _named_model(self) -> Path:
        path, *others = self.run.needed_models()
        if others:
            raise InputError("a task starts from one checkpoint, but MODEL_PATH lists several")
        return path

    def _model_to_train(self, seed: int) -> Path:
        run, settings = self.run, self.run.settings
        groups = [*self._training_groups, settings.search]
        vectors = [
            settings.vocabulary.src_pretrained_vectors,
            settings.vocabulary.trg_pretrained_vectors,
        ]
        key = fingerprint(
            [
                [group.model_dump(mode="json", exclude_defaults=True) for group in groups],
                [seed, run.languages, run.files.encoding],
                *run.corpus.split("train"),
                *run.corpus.split("val"),
                *(path for path in vectors if path and path.exists()),
            ]
        )
        folder = self._whole.files.store_path / "models" / f"{self.name}-{key}"
        # Up to 0.3.0, the record had the key alone, which two tasks may share.
        record = self._store.read(folder.name) or self._store.read(key) or {}
        if record.get("label") != f"{self.name}: trained" or not (folder / "model.keras").exists():
            keys = {"SEED": seed, "STORE_PATH": folder}
            train = Train(Run(validate(self._parameters | keys), run.terminal))
            self._trainings[folder.name] = folder / "model.keras", train
        return folder / "model.keras"
