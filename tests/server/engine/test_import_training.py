"""An adapter learns imported pairs in the background, and the journal can replay that."""

import shutil
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nmt_keras_ol.server.engine import import_training, scheduler
from nmt_keras_ol.server.store.records import NewRecord
from tests.server.stand_in import eventually, pairs

MEMORY = [
    ("Drain the oil pump.", "Videz la pompe."),
    ("Fold the paper tray.", "Pliez le bac."),
    ("Whales sing", "Les baleines chantent"),
    ("Owls hunt", "Les hiboux chassent"),
]


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(scheduler, "QUIET_SECONDS", 0.001)


def imported(parts, memory=MEMORY, profile="a"):
    records = [NewRecord(*pair, None, "import", trains=False) for pair in memory]
    ids = parts.engine.import_file(profile, "memory.tmx", records)
    return ids[0], ids[-1]


def trained(parts, profile="a"):
    return [pair.record.source for pair in parts.journal.trained_imports.of(profile)]


def settled(parts, count, profile="a"):
    eventually(lambda: len(trained(parts, profile)) == count and not parts.engine.behind(profile))
    return parts.probe(profile)


def replayed(start, parts):
    """What the journal alone gives."""
    parts.close()
    shutil.rmtree(parts.folder / "weights-1", ignore_errors=True)
    parts = start(parts.folder.name, adapter=True)
    parts.probe("a")
    eventually(lambda: not parts.engine.behind("a"))
    return parts.probe("a")


def test_the_pairs_nearest_to_the_open_document_come_first(start):
    parts = start(adapter=True)
    with parts.client() as client:
        text = "Fold the paper.\nDrain the pump.\n"
        document = client.post("/p/a/api/documents?name=a.txt", content=text).json()["id"]
        client.get(f"/p/a/api/documents/{document}").raise_for_status()
        imported(parts)
        settled(parts, 4)
    assert trained(parts) == [MEMORY[place][0] for place in (1, 0, 3, 2)]


def test_an_undo_takes_the_training_back_and_a_redo_gives_the_same_adapter(start):
    parts = start(adapter=True)
    parts.teach("a", *pairs(2))
    before, span = parts.probe("a"), imported(parts)
    after, untrained = settled(parts, 4), start("memory only")
    untrained.teach("a", *pairs(2))
    imported(untrained)
    assert after != untrained.probe("a")
    assert not trained(untrained)
    parts.engine.undo("a", *span)
    assert parts.probe("a") == before
    parts.engine.open_document("a", [MEMORY[0][0]])  # A new training would have another order.
    parts.engine.redo("a", *span)
    assert settled(parts, 4) == after


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("ttiur"), st.integers(0, 9)), min_size=3, max_size=10))
def test_the_journal_replays_any_mix_of_post_edits_imports_and_undos(start, tmp_path, steps):
    parts, spans = start(f"store{len(list(tmp_path.iterdir()))}", adapter=True), []
    for number, (kind, choice) in enumerate(steps):
        if kind == "t":
            spans.append(parts.teach("a", (f"Line {number}", "Ligne")) * 2)
        elif kind == "i":
            spans.append(imported(parts, pairs(choice + 1, f"Import {number}")))
            eventually(lambda n=number: any(f"Import {n} " in each for each in trained(parts)))
        elif spans:
            revise = parts.engine.undo if kind == "u" else parts.engine.redo
            revise("a", *spans[choice % len(spans)])
    wanted = settled(parts, sum(not each.trains for each in parts.journal.everything("a")))
    assert not parts.warnings
    assert replayed(start, parts) == wanted


def test_a_post_edit_need_not_wait_for_the_training_and_the_status_counts_it(start, monkeypatch):
    parts, going_on = start(adapter=True), threading.Semaphore(3)
    step, begun = parts.weights.step, []

    def held_back(source, target, hypothesis):
        begun.append(source)
        assert hypothesis or going_on.acquire(timeout=60)  # An imported pair has none.
        return step(source, target, hypothesis)

    monkeypatch.setattr(parts.weights, "step", held_back)
    imported(parts, pairs(50, "Old"))
    with parts.client() as client:
        eventually(lambda: len(begun) == 4)
        assert client.get("/p/a/api/status").json()["training"] == {"done": 3, "total": 50}
        monkeypatch.setattr(scheduler, "QUIET_SECONDS", 60)
        [post_edit] = parts.engine.teach("a", [NewRecord("Old 0", "Mien", "Faux", "page")])
        going_on.release()
        assert parts.translate("a", "Old 0") == "Mien"
        assert len(trained(parts)) == 4
        monkeypatch.setattr(scheduler, "QUIET_SECONDS", 0.001)
        going_on.release(50)
        parts.probe("a")
        wanted = settled(parts, 49)
        eventually(lambda: "training" not in client.get("/p/a/api/status").json())
    assert "Old 0" not in trained(parts)  # The translator's own work outranks it.
    afters = [pair.after for pair in parts.journal.trained_imports.of("a")]
    assert afters == [0] * 4 + [post_edit] * 45
    assert replayed(start, parts) == wanted


def test_of_a_large_memory_only_the_nearest_and_the_newest_are_learned(start, monkeypatch):
    monkeypatch.setattr(import_training, "MOST_PAIRS", 2)
    parts = start(adapter=True)
    imported(parts, MEMORY[:2] + pairs(5))
    settled(parts, 2)
    parts.engine.open_document("a", ["Drain oil"])
    settled(parts, 3)
    assert trained(parts) == ["Line 4", "Line 3", MEMORY[0][0]]


def test_a_pair_that_fails_stops_the_training_but_not_the_profile(start):
    parts = start(adapter=True)
    parts.weights.fails_on = MEMORY[1][0]
    imported(parts)
    eventually(lambda: parts.warnings)
    assert "its training stopped: no room" in parts.warnings[0]
    assert parts.translate("a", MEMORY[0][0]) == MEMORY[0][1]
    assert trained(parts) == [MEMORY[3][0], MEMORY[2][0]]
    stopped, parts = parts.probe("a"), start(adapter=True)
    parts.probe("a")
    assert settled(parts, 4) != stopped


def test_deleting_the_profile_deletes_its_order_of_training(start):
    parts = start(adapter=True)
    imported(parts)
    settled(parts, 4)
    parts.engine.delete_profile("a")
    assert not parts.database.rows("SELECT * FROM trained_imports")
    assert parts.probe("a") == parts.probe("new")
