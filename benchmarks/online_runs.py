"""Simulated post-editing for many settings: one process a core, each result stored as it ends."""

import copy
import functools
import json
import multiprocessing
import os
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras_ol.settings.loading import Settings, parse_overrides, validate
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.corpus import iterate_lines, write_lines


class OnlineRun(NamedTuple):
    keys: str  # As on the command line.
    document: Path  # The files' name without the language.
    afterwards: Path | None = None  # Translated at the end. Its hypotheses follow the document's.
    limit: int | None = None  # Only so many lines of the document

    @property
    def settings(self) -> Settings:
        return validate(parse_overrides(self.keys.split()))

    @property
    def language(self) -> str:
        """That of the translation beside the English file."""
        files = self.document.parent.glob(f"{self.document.name}.??")
        [language] = {file.suffix[1:] for file in files} - {"en"}
        return language

    @property
    def is_fast(self) -> bool:
        """It searches in eight bits, as the server does. That must be asked for."""
        return "FAST_SEARCH=True" in self.keys.split()

    def rule_for(self, translator: Any) -> OnlineSettings:
        return self.settings.online.for_model(translator.pipeline.network.text.defaults)

    def lines(self, language: str) -> list[str]:
        return list(iterate_lines(Path(f"{self.document}.{language}")))[: self.limit]

    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.lines("en"), self.lines(self.language), strict=True))

    def frozen(self) -> "OnlineRun":
        """The same search on the same text, without learning."""
        search = self.settings.search.model_dump(by_alias=True, exclude_defaults=True)
        keys = [
            "ONLINE_OPTIMIZER=none",
            *(f"{k}={v}" for k, v in search.items() if "MEMORY" not in k),
        ]
        return self._replace(keys=" ".join(keys))

    def later_lines(self, language: str) -> list[str]:
        return (
            OnlineRun("", self.afterwards, limit=self.limit).lines(language)
            if self.afterwards
            else []
        )


def hypotheses(model: Path, cells: Iterable[OnlineRun], store: Path) -> dict[OnlineRun, list[str]]:
    """The stored hypotheses of each cell, and of its frozen twin. From English."""
    both = (each for given in cells for each in (given.frozen(), given))
    return {cell: own["hypotheses"] for cell, own in results(model, both, store).items()}


def results(model: Path, cells: Iterable[OnlineRun], store: Path) -> dict[OnlineRun, Any]:
    """Each cell's hypotheses, and the terms that were in force at its end."""
    paths = {}
    for cell in cells:
        rule, search = cell.settings.online.with_tuned_defaults(), cell.settings.search
        keys = [group.model_dump(mode="json") for group in (rule, search)]
        keys += [{"fast_search": True}] * cell.is_fast
        stock = cell.settings.files.memory_files or []
        name = fingerprint([model, cell.pairs(), cell.later_lines("en"), keys, *stock])
        paths[cell] = store / f"{name}.json"
    missing = {path: cell for cell, path in paths.items() if not path.exists()}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(mp_context=context, initializer=_use_one_thread) as pool:
        runs = pool.map(functools.partial(_simulate, model), missing.values(), missing)
        for done, cell in enumerate(runs, 1):
            print(f"{done}/{len(missing)} {cell.document.name} {cell.keys}", file=sys.stderr)
    return {cell: json.loads(path.read_bytes()) for cell, path in paths.items()}


def _use_one_thread() -> None:
    import tensorflow as tf

    os.environ["OMP_NUM_THREADS"] = "1"
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)


@functools.cache
def _loaded(model: Path, search: Any) -> tuple[Any, list[Any]]:
    from nmt_keras_ol import Translator

    translator = Translator.load(model, **search.model_dump(exclude_unset=True))
    return translator, translator.model.get_weights()


def _simulate(model: Path, cell: OnlineRun, path: Path) -> OnlineRun:
    from nmt_keras_ol.online.from_settings import make_learner

    translator, weights = _loaded(model, cell.settings.search)
    translator = copy.copy(translator)  # A learner may give it an adapter.
    translator.model.set_weights(weights)
    translator.forget()
    if stock := cell.settings.files.memory_files:  # A source file and its translation
        translator.remember(zip(*map(iterate_lines, stock), strict=True))
    if cell.is_fast:
        translator.pipeline = translator.pipeline.fast()
    if learner := make_learner(translator, cell.rule_for(translator), cell.settings.run.seed):
        found = []
        for source, post_edit in cell.pairs():
            translator.pipeline.label_weights(object())
            found += translator.translate([source])
            learner.train_on_sample(source, post_edit, found[-1])
        translator.pipeline.label_weights(None)
    else:
        found = translator.translate(cell.lines("en"))
    found += translator.translate(cell.later_lines("en"))
    terms = [f"{term.source} → {term.target}" for term in translator.terms()]
    result = {"format_version": 1, "keys": cell.keys, "hypotheses": found, "terms": terms}
    write_lines(path, [json.dumps(result)])
    return cell
