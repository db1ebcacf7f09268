"""Nobody waits for more than they need. Events hold the model up, so nothing here is timed."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nmt_keras_ol.server.engine.early_suggestions import bears_on
from nmt_keras_ol.server.engine.scheduler import Scheduler
from nmt_keras_ol.server.store.records import NewRecord, Record
from tests.server.stand_in import pairs

LONG = "A long text. " * 40


def confirm(parts, source, target, shown):
    return parts.engine.teach("a", [NewRecord(source, target, shown, "page", place=source)])[0]


@pytest.mark.parametrize(
    ("source", "draft", "bears"),
    [
        ("Wipe both covers with a cloth.", "Essuyez les deux capots avec un chiffon.", True),
        ("Now shut the cover of unit 7.", "Autre chose.", True),  # It differs only by a number.
        ("Now shut the cover of that unit.", "Autre chose.", True),
        ("Wipe both covers with a cloth.", "Essuyez les deux tambours avec un chiffon.", False),
        ("Lift the hood.", "Levez le capot.", False),  # It translates another word.
        ("Plug the unit in.", "Branchez l'unité.", False),
    ],
)
def test_a_post_edit_bears_on_a_draft_that_repeats_what_it_corrected(source, draft, bears):
    shown, target = (f"Fermez le {word} de l'unité 2." for word in ("capot", "tambour"))
    record = Record(1, "Now shut the cover of unit 2.", target, shown, "page", True, None, "", None)
    assert bears_on(record, source, draft, ("en", "fr")) == bears


def test_a_confirmation_and_a_draft_need_no_turn_and_learning_is_as_it_was(start, monkeypatch):
    parts, patient = start(), start("patient")
    draft, search = parts.translate("a", "Ink"), parts.pipeline.translate
    free = threading.Event()
    monkeypatch.setattr(parts.pipeline, "translate", lambda *a: free.wait(30) and search(*a))
    confirm(parts, "Lid", "Capot", "Couvercle")
    assert parts.engine.suggest("a", "Ink") == draft
    assert parts.weights.steps == 1  # The warm-up's
    free.set()
    confirm(parts, "Ink", "Encre", draft)
    patient.teach("a", ("Lid", "Capot"), ("Ink", "Encre"))
    assert parts.probe("a") == patient.probe("a")


@pytest.mark.parametrize(
    "change", ["its source", "second try", "three others", "undo", "import", "term"]
)
def test_an_outdated_draft_is_not_given(start, change):
    parts = start()
    first = confirm(parts, "Lid", "Capot", "Couvercle")
    draft = parts.translate("a", "Ink")
    if change == "its source":
        confirm(parts, "Ink", "Encre", draft)
    elif change == "second try":
        confirm(parts, "Lid", "Tambour", "Couvercle")
    elif change == "three others":
        for source, target in pairs(3):
            confirm(parts, source, target, target)
    elif change == "undo":
        parts.engine.undo("a", first, first)
    else:
        parts.engine.teach("a", [NewRecord("Tray", "Bac", None, change, trains=False)])
    assert draft != parts.engine.suggest("a", "Ink") == parts.translate("a", "Ink")


def test_a_long_request_gives_way_and_each_profile_keeps_its_weights(start, monkeypatch):
    parts = start()
    parts.teach("a", *pairs(2))
    parts.teach("b", *pairs(1, "Other"))
    wanted = parts.translate("a", LONG), parts.translate("b", "Short")
    parts.engine.undo("b", *parts.teach("b", ("x", "y")) * 2)  # So that it searches again.
    has_begun, answered = threading.Event(), threading.Event()

    def search_sentences(sentences, n, memory):
        has_begun.set()
        answered.wait(0.01)
        return {}

    monkeypatch.setattr(parts.pipeline, "sentence_groups", lambda *_: [["A long text."]] * 3000)
    monkeypatch.setattr(parts.pipeline, "search_sentences", search_sentences)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(parts.translate, "a", LONG)
        has_begun.wait(30)
        short, was_under_way = parts.translate("b", "Short"), not long.done()
        answered.set()
    assert was_under_way
    assert (long.result(), short) == wanted


def test_jobs_run_whole_and_in_the_order_of_asking():
    done, free = [], threading.Event()
    scheduler = Scheduler(lambda: False, lambda: False)
    scheduler.start(lambda: done.append(free.wait(30)))
    failing = scheduler.start(lambda: 1 / 0)
    for number in range(3):
        scheduler.start(functools.partial(done.append, number))
    free.set()
    scheduler.close(lambda: done.append("last"))
    assert (done, type(failing.exception())) == ([True, 0, 1, 2, "last"], ZeroDivisionError)


def test_a_memory_is_loaded_in_steps_between_which_others_go_on(start):
    parts = start()
    parts.engine.teach(
        "big", [NewRecord(*pair, None, "import", trains=False) for pair in pairs(600)]
    )
    parts.teach("big", ("Lid", "Capot"))
    wanted = parts.probe("big")
    parts = start()
    assert parts.profiles.load_further("big")
    assert not parts.profiles.is_at_hand("big")
    parts.teach("other", ("Ink", "Encre"))
    assert parts.probe("big") == wanted


def test_an_undo_reaches_a_memory_that_is_half_loaded(start):
    parts = start()
    lessons = [NewRecord(*pair, None, "import", trains=False) for pair in pairs(600)]
    first = parts.engine.teach("big", lessons)[0]
    parts.profiles.load_further("big")
    parts.engine.undo("big", first, first)
    assert parts.probe("big") == start().probe("big")
