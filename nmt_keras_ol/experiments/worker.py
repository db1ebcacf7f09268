"""Running one cell, in whichever process it is sent to."""

import copy
import gc
import os
import statistics
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit
from nmt_keras_ol.backends.starting import chosen_backend, start_backend
from nmt_keras_ol.evaluation.metrics import Bleu, measure
from nmt_keras_ol.evaluation.report import all_metrics
from nmt_keras_ol.experiments.cells import Baseline, GridCell, Result

if TYPE_CHECKING:
    from nmt_keras_ol.translator import Translator

# A run has collapsed if, over its last lines, it keeps under a quarter of the frozen model's BLEU.
_COLLAPSE_LINES, _COLLAPSE_SHARE, _TELLING_BLEU = 50, 0.25, 5.0
_ONE_QUIET_THREAD = {
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}
_one_at_a_time = threading.Lock()  # The threads of a Dask worker share the loaded model.
_loaded: dict[str, tuple["Translator", list[Any], list[PostEdit]]] = {}


def run_cell(cell: GridCell, checkpoint: bytes, frozen: Result | None) -> tuple[str, Result]:
    """The checkpoint travels with the cell, so that a cluster needs no shared disk."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "an online update was skipped")
        if chosen_backend() not in sys.modules:
            os.environ.update(_ONE_QUIET_THREAD)
        start_backend()
        result = _simulate(cell, _fresh_translator(cell.baseline, checkpoint), frozen)
        gc.collect()  # The learner's graphs hold cycles, and much memory.
        return cell.key, result


def _fresh_translator(baseline: Baseline, checkpoint: bytes) -> "Translator":
    from nmt_keras_ol.translator import Translator

    if baseline.key not in _loaded:
        _loaded.clear()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "model.keras")).write_bytes(checkpoint)
            translator = Translator.load(path, **baseline.search.model_dump())
        _loaded[baseline.key] = translator, translator.model.get_weights(), list(translator.memory)
    translator, weights, post_edits = _loaded[baseline.key]
    translator.model.set_weights(weights)
    translator.forget()
    translator.memory.extend(post_edits)
    return copy.copy(translator)  # A learner may give it an adapter.


def _simulate(cell: GridCell, translator: "Translator", frozen: Result | None) -> Result:
    from nmt_keras_ol.online.from_settings import make_learner
    from nmt_keras_ol.online.simulation import post_edit_one

    text, bleu = cell.text, Bleu(cell.baseline.scoring)
    learner = make_learner(translator, cell.rule.simplest_equivalent(), cell.seed)
    hypotheses, seconds = [] if learner else translator.translate(text.sources), []
    active = 0
    for line in range(len(hypotheses), len(text)):
        segment = post_edit_one(translator, learner, text.sources[line], text.references[line])
        hypotheses.append(segment.hypothesis)
        active += segment.outcome == "updated"
        if segment.outcome in ("updated", "remembered"):
            seconds.append(segment.update_seconds)
        if segment.outcome == "not_finite" or (frozen and _collapsed(cell, hypotheses, frozen)):
            return Result(hypotheses, diverged=True)
    if cell.purpose == "time":  # The first update includes compiling.
        return Result(
            [], update_seconds=statistics.median(seconds[1:]) if len(seconds) > 1 else None
        )

    metrics = all_metrics(cell.baseline.scoring) if cell.purpose == "report" else [bleu]
    rows = {m.name: measure(m, hypotheses, text.references).statistics.tolist() for m in metrics}
    kept = None
    if original := cell.original_field:
        kept = measure(bleu, translator.translate(original.sources), original.references).score
    return Result(hypotheses, rows, original_bleu=kept, active_share=active / len(text))


def _collapsed(cell: GridCell, hypotheses: list[str], frozen: Result) -> bool:
    if len(hypotheses) % _COLLAPSE_LINES:
        return False
    bleu, last = Bleu(cell.baseline.scoring), slice(len(hypotheses) - _COLLAPSE_LINES, None)
    references = cell.text.references[: len(hypotheses)]
    before = bleu.score(np.sum(frozen.statistics["bleu"][: len(hypotheses)][last], axis=0))
    after = measure(bleu, hypotheses[last], references[last]).score
    return before >= _TELLING_BLEU and after < _COLLAPSE_SHARE * before
