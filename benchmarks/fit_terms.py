"""Fits the weights that tell a term from a rewording, and prints them for terms/evidence.py.

python benchmarks/fit_terms.py --models A.keras B.keras --documents CORPUS/shift-dev OTHER/dev \\
    --store FOLDER

Each model post-edits each document once, with the memory but without terms. Its drafts are then
replayed with terms. Wherever a draft lacks a corrected word, the reference says how much that word
would gain or lose there.
"""

import argparse
import pickle
import pprint
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from online_runs import OnlineRun

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.corrections import corrections_between
from nmt_keras_ol.adaptation.terms.evidence import WEIGHTS
from nmt_keras_ol.adaptation.terms.forms import filled, forms_of
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.slots import Slot, slots_in, unmet_slots
from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.fingerprint import fingerprint
from nmt_keras_ol.text.codec import clean

RIDGE = 0.002


class Line(NamedTuple):
    draft: WordLinks
    reference: WordLinks


class Case(NamedTuple):
    traits: list[float]
    gain: float


def post_edited(model: Path, cell: OnlineRun, lines: int) -> Iterator[Line]:
    from nmt_keras_ol import Translator
    from nmt_keras_ol.online.rules import make_learner

    translator = Translator.load(model, memory_terms=False)
    learner, pipeline = make_learner(translator, cell.rule_for(translator), 1), translator.pipeline
    assert learner
    for source, reference in cell.pairs()[:lines]:
        [draft], view = translator.translate([source]), pipeline.view_of(source)
        if draft and pipeline.fits(view.plain):
            pairs = [(clean(view.plain), clean(view.hide(text))) for text in (draft, reference)]
            yield Line(*pipeline.terminology.links(pairs))
        learner.train_on_sample(source, reference, draft)


def stored_run(model: Path, document: Path, lines: int, store: Path) -> list[Line]:
    cell = OnlineRun("MEMORY=True", document)
    path = store / f"{fingerprint([model, cell.pairs()[:lines]])}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps([tuple(line) for line in post_edited(model, cell, lines)]))
    return [Line(*line) for line in pickle.loads(path.read_bytes())]


def with_terms(draft: WordLinks, slots: Sequence[Slot]) -> WordLinks:
    """By plain replacement, which needs no network. A term attends to its own source words."""
    text, spans = filled(draft, slots, [forms_of(slot, draft)[0].text for slot in slots])
    shown = WordLinks(draft.source, text, draft.languages, draft.attention)
    replaced = {index for slot in slots for index in slot.rival}
    kept = (row for index, row in enumerate(draft.attention) if index not in replaced)
    columns, rows = np.arange(len(draft.source_words)), []
    for word in shown.target_words:
        runs = [
            s.candidate.run for s, (a, b) in zip(slots, spans, strict=True) if a <= word.start < b
        ]
        rows.append(np.isin(columns, runs[0]) / len(runs[0]) if runs else next(kept, 0 * columns))
    return WordLinks(draft.source, text, draft.languages, np.array(rows))


def replayed(run: Sequence[Line]) -> Iterator[tuple[str, list[Case]]]:
    """Each line's translation with terms, and the choices that it posed."""
    memory = Memory()
    for draft, reference in run:
        candidates = memory.finder(draft.languages).candidates(draft.source)
        slots = slots_in(draft, candidates)
        shown = with_terms(draft, slots) if slots else draft
        cases = (case_of(slot, draft, reference) for slot in unmet_slots(draft, candidates))
        yield shown.target, list(filter(None, cases))
        corrections = corrections_between(shown, reference)
        memory.add(draft.source, reference.target, shown.target, corrections)


def case_of(slot: Slot, draft: WordLinks, reference: WordLinks) -> Case | None:
    """None where the term makes no difference."""
    if not (slot.rival and slot.candidate.evidence):
        return None
    changed = filled(draft, [slot], [forms_of(slot, draft)[0].text]).text
    gain = merit(changed, reference.target) - merit(draft.target, reference.target)
    traits = slot.candidate.evidence.traits(slot.rival_in(draft))
    return Case([traits[name] for name in WEIGHTS], gain) if gain else None


def merit(text: str, reference: str) -> float:
    """Its runs of up to three words that the reference has, less half of those that it lacks."""

    def runs(words: Sequence[str]) -> Counter[Sequence[str]]:
        return Counter(words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1))

    ours, theirs = runs(key_of(text)), runs(key_of(reference))
    return (ours & theirs).total() - (ours - theirs).total() / 2


def fit(runs: Sequence[Sequence[Case]], steps: int = 20) -> np.ndarray:
    """Logistic regression, by Newton's method."""
    traits = np.array([case.traits for run in runs for case in run])
    labels = np.array([case.gain > 0 for run in runs for case in run])
    # The root keeps a run with few cases from ruling.
    counts = np.array([abs(case.gain) * len(run) ** -0.5 for run in runs for case in run])
    counts /= counts.sum()
    weights = np.zeros(len(WEIGHTS))
    for _ in range(steps):
        chances = 1 / (1 + np.exp(-traits @ weights))
        gradient = traits.T @ (counts * (chances - labels)) + RIDGE * weights
        curvature = (traits.T * counts * chances * (1 - chances)) @ traits
        weights -= np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), gradient)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, nargs="+", required=True)
    parser.add_argument("--documents", type=Path, nargs="+", required=True, help="without .en")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--lines", type=int, default=500, help="only this many of each document")
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    runs = [
        stored_run(model, document, options.lines, options.store)
        for model in options.models
        for document in options.documents
    ]
    for _ in range(2):  # The terms that were applied change what is corrected.
        weights = fit([[case for _, cases in replayed(run) for case in cases] for run in runs])
        WEIGHTS.update(zip(WEIGHTS, weights.round(2).tolist(), strict=True))
    pprint.pp(WEIGHTS)


if __name__ == "__main__":
    main()
