"""Nobody waits for more than they need. Events hold the model up, so nothing here is timed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nmt_keras_ol.adaptation.pauses import between_pauses, pause, pausing_with
from nmt_keras_ol.server.drafts import bears_on
from nmt_keras_ol.server.records import Lesson, Record
from tests.server.stand_in import pairs

LONG = "A long text. " * 40


def confirm(parts, source, target, shown):
    return parts.engine.teach("a", [Lesson(source, target, shown, "page", place=source)])[0]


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
        parts.engine.teach("a", [Lesson("Tray", "Bac", None, change, trains=False)])
    assert draft != parts.engine.suggest("a", "Ink") == parts.translate("a", "Ink")


def test_a_long_request_gives_way_and_each_profile_keeps_its_weights(start, monkeypatch):
    parts = start()
    parts.teach("a", *pairs(2))
    parts.teach("b", *pairs(1, "Other"))
    wanted = parts.translate("a", LONG), parts.translate("b", "Short")
    parts.engine.undo("b", *parts.teach("b", ("x", "y")) * 2)  # So that it searches again.
    search, has_begun, answered = (
        parts.pipeline.translate,
        *(threading.Event() for _ in "ab"),
    )

    def until_the_other_is_answered(texts, memory):
        if texts == [LONG]:
            has_begun.set()
            for _ in range(3000):
                pause()
                if answered.wait(0.01):
                    break
        return search(texts, memory)

    monkeypatch.setattr(parts.pipeline, "translate", until_the_other_is_answered)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(parts.translate, "a", LONG)
        has_begun.wait(30)
        short, was_under_way = parts.translate("b", "Short"), not long.done()
        answered.set()
    assert was_under_way
    assert (long.result(), short) == wanted


def test_a_memory_is_loaded_in_steps_between_which_others_go_on(start):
    parts = start()
    parts.engine.teach("big", [Lesson(*pair, None, "import", trains=False) for pair in pairs(600)])
    parts.teach("big", ("Lid", "Capot"))
    wanted = parts.probe("big")
    parts = start()
    assert parts.profiles.load_further("big")
    assert not parts.profiles.is_at_hand("big")
    parts.teach("other", ("Ink", "Encre"))
    assert parts.probe("big") == wanted


def test_an_undo_reaches_a_memory_that_is_half_loaded(start):
    parts = start()
    lessons = [Lesson(*pair, None, "import", trains=False) for pair in pairs(600)]
    first = parts.engine.teach("big", lessons)[0]
    parts.profiles.load_further("big")
    parts.engine.undo("big", first, first)
    assert parts.probe("big") == start().probe("big")


def test_two_profiles_that_are_too_large_for_the_room_still_stay_in_ram(start):
    parts = start(idle_bytes=1)
    for name in "abab":
        parts.teach(name, *pairs(1, name))
        parts.probe(name)
    assert not parts.snapshots()
    parts.teach("c", *pairs(1))
    assert len(parts.snapshots()) == 2


def test_sentences_go_in_small_groups_only_while_somebody_may_wait():
    sentences, pauses = ["a" * n for n in (200, 10, 60, 11, 62, 12)], []
    assert list(between_pauses(sentences, len)) == [sentences]
    with pausing_with(lambda: pauses.append(1)):
        groups = [list(map(len, group)) for group in between_pauses(sentences, len)]
    assert (groups, len(pauses)) == ([[10, 11, 12], [60, 62], [200]], 2)
