"""Nobody waits for more than they need. Events hold the model up, so nothing here is timed."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nmt_keras_ol.server.engine.scheduler import Scheduler
from nmt_keras_ol.server.store.records import NewRecord
from tests.server.stand_in import pairs

LONG = "A long text. " * 40


def confirm(parts, source, target, shown):
    return parts.engine.teach("a", [NewRecord(source, target, shown, "page", place=source)])[0]


def test_a_confirmation_needs_no_turn_and_the_next_suggestion_has_it(start, monkeypatch):
    parts, patient = start(), start("patient")
    outdated, search = parts.translate("a", "Ink"), parts.pipeline.translate
    free = threading.Event()
    monkeypatch.setattr(parts.pipeline, "translate", lambda *a: free.wait(30) and search(*a))
    confirm(parts, "Lid", "Capot", "Couvercle")
    assert parts.weights.steps == 0
    free.set()
    patient.teach("a", ("Lid", "Capot"))
    assert outdated != parts.translate("a", "Ink") == patient.translate("a", "Ink")


@pytest.mark.parametrize("change", ["post-edit", "undo", "import", "term"])
def test_a_sentence_is_searched_once_until_the_profile_changes(start, monkeypatch, change):
    parts, searched = start(), []
    first = confirm(parts, "Lid", "Capot", "Couvercle")
    search = parts.pipeline.search_sentences
    monkeypatch.setattr(
        parts.pipeline, "search_sentences", lambda s, *a: searched.extend(s) or search(s, *a)
    )
    outdated = parts.translate("a", LONG)
    parts.engine.complete("a", LONG, "Un")
    assert searched == [LONG]
    if change == "post-edit":
        confirm(parts, "Tray", "Bac", "Bac")
    elif change == "undo":
        parts.engine.undo("a", first, first)
    else:
        parts.engine.teach("a", [NewRecord("Tray", "Bac", None, change, trains=False)])
    assert parts.translate("a", LONG) != outdated
    assert searched == [LONG, LONG]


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
        return {sentence: [] for sentence in sentences}

    monkeypatch.setattr(
        parts.pipeline, "sentence_groups", lambda *_: [[f"{n}"] for n in range(3000)]
    )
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
