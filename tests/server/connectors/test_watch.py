import threading

import pytest

from nmt_keras_ol.server.connectors import watch
from nmt_keras_ol.server.connectors.watch import MOST_TRAINED, Watcher
from nmt_keras_ol.server.guard import TEXT_CHARACTERS
from tests.server.stand_in import TOO_LONG, eventually, pairs


class Watching:
    def __init__(self, parts):
        self.path = parts.folder / "project_save.tmx"
        self.watcher = Watcher(parts.pair, "a", self.path)

    def save(self, pairs):
        unit = (
            '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr"><seg>{}</seg></tuv></tu>'
        )
        units = "".join(unit.format(*pair) for pair in pairs)
        (new := self.path.with_name("new")).write_text(f"<tmx><body>{units}</body></tmx>")
        new.replace(self.path)

    def look(self):
        self.watcher.look(threading.Event())


def test_the_watcher_outlives_a_failed_write_and_needs_no_new_save(start, monkeypatch):
    monkeypatch.setattr(watch, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(watch, "_RETRY_SECONDS", 0.01)
    parts, stopped = start(), threading.Event()
    watching = Watching(parts)
    watching.save([("Lid", "Capot")])
    thread = threading.Thread(target=watching.watcher.run, args=(stopped,), daemon=True)
    with parts.journal_unwritable():
        thread.start()
        eventually(lambda: parts.warnings)
    eventually(lambda: parts.lines)
    stopped.set()
    thread.join()
    assert parts.targets("a") == ["Capot"]


def test_after_a_full_disk_each_pair_is_learned_once_and_the_fault_is_told_once(start):
    parts, many = start(), pairs(3000)
    watching = Watching(parts)
    watching.save(many)
    with parts.journal_full(spare_pages=50):
        watching.look()
        watching.look()
    assert 0 < len(parts.targets("a")) < len(many)
    [warning] = parts.warnings
    assert warning.endswith("will be tried again: database or disk is full")
    watching.look()
    assert parts.targets("a") == [target for _, target in many]


def test_a_failed_update_only_delays_the_pairs_after_it(start):
    parts = start()
    watching, parts.weights.fails_on = Watching(parts), "Line 0"
    watching.save(pairs(2))
    watching.look()
    assert any("will be tried again" in warning for warning in parts.warnings)
    parts.weights.fails_on = None
    watching.look()
    parts.teach("b", *pairs(2))
    assert parts.probe("a") == parts.probe("b")


def test_a_damaged_file_waits_for_its_next_save(start):
    parts = start()
    watching = Watching(parts)
    watching.look()
    watching.path.write_text("<tmx><body>")
    watching.look()
    watching.look()
    [warning] = parts.warnings
    assert "until the file is saved again" in warning
    watching.save([("Lid", "Capot")])
    watching.look()
    assert parts.translate("a", "Lid") == "Capot"


def test_a_watcher_goes_on_past_a_damaged_snapshot_and_a_restart(start):
    parts = start()
    watching = Watching(parts)
    watching.save(pairs(2))
    watching.look()
    parts.probe("a")
    parts = start()
    parts.snapshots()[0].write_text("damaged")
    watching = Watching(parts)
    watching.save(pairs(3))
    watching.look()
    parts.teach("b", *pairs(3))
    assert parts.probe("a") == parts.probe("b")


@pytest.mark.parametrize("memory", [True, False])
def test_a_large_batch_goes_to_the_memory_or_else_to_the_weights(start, memory):
    parts, many = start(memory=memory), pairs(MOST_TRAINED + 1)
    watching, before, steps = Watching(parts), parts.probe("a"), parts.weights.steps
    watching.save(many)
    watching.look()
    assert parts.probe("a") != before
    assert parts.weights.steps - steps == (0 if memory else len(many))


@pytest.mark.parametrize(
    ("memory", "long", "learned", "remark"),
    [
        (True, TOO_LONG, 2, "Only the memory learns"),
        (False, TOO_LONG, 1, "Not learned. It is too long for the model's weights"),
        (True, "a" * (TEXT_CHARACTERS + 1), 1, "Not learned. A text has at most"),
    ],
    ids=["for the weights", "with no memory", "for the server"],
)
def test_a_pair_that_is_too_long_is_reported_and_stops_no_other(
    start, memory, long, learned, remark
):
    parts = start(memory=memory)
    watching = Watching(parts)
    watching.save([(long, "Long"), ("Lid", "Capot")])
    watching.look()
    assert parts.targets("a") == ["Long", "Capot"][-learned:]
    assert parts.lines[0].startswith(f"Learned {learned} ")
    [warning] = parts.warnings
    assert f"1 of 2 new pairs. {remark}" in warning
