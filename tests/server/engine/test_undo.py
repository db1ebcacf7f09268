"""After an undo, a profile is one that was never taught the undone post-edits."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.server.engine.engine import AWAITED_UPDATES
from nmt_keras_ol.server.store.records import NewRecord
from tests.server.stand_in import Parts, eventually, pairs

PAIRS = st.tuples(st.sampled_from(["A", "B", "A  b", "A b", "Base"]), st.sampled_from("xyz"))
STEPS = st.one_of(
    st.tuples(st.sampled_from(["suggest", "page", "import", "term", "another profile"]), PAIRS),
    st.tuples(st.sampled_from(["undo", "undo", "redo"]), st.integers(0, 9)),
    st.tuples(st.just("restart"), st.none()),
)
OPTIONS = [{}, dict(idle_bytes=0), dict(most=1), dict(weights=False), dict(memory=False)]


def lesson(origin, pair):
    return NewRecord(*pair, None, origin, trains=origin not in ("import", "term"))


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=4, max_size=16), st.sampled_from(OPTIONS))
def test_any_history_ends_as_its_remaining_post_edits_alone_would(steps, options):
    with tempfile.TemporaryDirectory() as folder:
        parts, kept, gone = Parts(Path(folder, "one"), **options), {}, {}
        for kind, value in steps:
            if kind == "restart":
                parts.close()
                parts = Parts(parts.folder, **options)
            elif kind == "another profile":
                parts.teach("other", value)
            elif kind == "undo" and kept:
                undone = list(kept)[value % len(kept)]
                assert parts.engine.undo("a", undone, undone) == 1
                gone[undone] = kept.pop(undone)
            elif kind == "redo" and gone:
                redone = list(gone)[value % len(gone)]
                assert parts.engine.redo("a", redone, redone) == 1
                kept[redone] = gone.pop(redone)
            elif kind not in ("undo", "redo") and (kind != "import" or parts.engine.has_memory):
                shown = parts.translate("a", value[0]) if kind == "page" else None
                [number] = parts.engine.teach("a", [lesson(kind, value)._replace(shown=shown)])
                kept[number] = lesson(kind, value)
        with closing(parts), closing(Parts(Path(folder, "two"), **options)) as fresh:
            for _, each in sorted(kept.items()):
                fresh.engine.teach("a", [each])
            assert parts.probe("a") == fresh.probe("a")
            assert not parts.warnings


def test_a_pair_taught_twice_and_undone_once_is_a_pair_taught_once(start):
    parts = start()
    first, _ = parts.teach("twice", ("Lid", "Capot"), ("Lid", "Capot"))
    parts.teach("once", ("Lid", "Capot"))
    assert parts.probe("twice") != parts.probe("once")
    parts.engine.undo("twice", first, first)
    assert parts.probe("twice") == parts.probe("once")


def test_what_the_translator_saw_stays_on_record(start):
    parts = start()
    [wrong] = parts.teach("a", ("Lid", "Faux"))
    parts.engine.teach("a", [NewRecord("Lid", "Capot", "Faux", "page")])
    parts.engine.undo("a", wrong, wrong)
    parts.probe("a")
    [record] = start().journal.everything("a")
    assert (record.shown, record.hypothesis) == ("Faux", start().translate("new", "Lid"))


def test_a_snapshot_from_before_an_import_was_undone_is_never_used(start, tmp_path):
    parts = start()
    [imported] = parts.engine.teach("a", [lesson("import", ("Lid", "Faux"))])
    parts.teach("a", *pairs(3))
    parts.probe("a")
    parts = start()
    [snapshot] = parts.snapshots()
    shutil.copy(snapshot, tmp_path / "backup")
    parts.engine.undo("a", imported, imported)
    parts.probe("a")
    parts.close()
    for newer in parts.snapshots():
        newer.unlink()
    shutil.copy(tmp_path / "backup", snapshot)

    parts = start()
    parts.teach("b", *pairs(3))
    assert parts.probe("a") == parts.probe("b")


def test_only_the_updates_after_a_snapshot_are_repeated(start):
    parts = start()
    parts.teach("a", *pairs(10))
    parts.probe("a")
    parts = start()
    _, wrong, _ = parts.teach("a", ("A", "a"), ("B", "faux"), ("C", "c"))
    parts.probe("a")
    steps, searches = parts.weights.steps, parts.pipeline.searches
    parts.engine.undo("a", wrong, wrong)
    parts.probe("a")
    assert parts.weights.steps - steps == 2
    assert parts.pipeline.searches - searches == 2  # The hypothesis for C, and the probe


@pytest.mark.parametrize("restarts", [False, True])
def test_a_long_backlog_is_learned_exactly_while_work_goes_on(start, restarts):
    parts, later = start(), pairs(AWAITED_UPDATES + 30)
    [wrong] = parts.teach("a", ("Lid", "Faux"))
    for profile in "ab":
        parts.teach(profile, *later)
    parts.probe("b")
    # No request is made, so nothing is learned in the background yet.
    parts.profiles.rebuild("a", parts.journal.undo("a", wrong, wrong))
    assert parts.engine.behind("a") == len(later)
    assert parts.profiles.use("a").translate(["Lid", later[-1][0]])[1] == later[-1][1]
    parts = start() if restarts else parts

    for profile in "ab":
        parts.teach(profile, ("New", "Neuf"))
        parts.engine.teach(profile, [lesson("import", ("Ink", "Encre"))])
        assert parts.engine.translate(profile, ["New", "Ink"]) == ["Neuf", "Encre"]
    assert parts.translate("a", "Lid") != "Faux"
    eventually(lambda: not parts.engine.behind("a"))
    assert (parts.engine.behind("a"), parts.probe("a")) == (0, parts.probe("b"))


@pytest.mark.parametrize("restarts", [False, True])
def test_a_redo_translates_and_learns_nothing_again(start, restarts):
    parts = start()
    first, *_ = parts.teach("a", *pairs(50))
    wanted = parts.probe("a")
    parts.engine.undo("a", first, first)
    assert parts.probe("a") != wanted
    parts = start() if restarts else parts
    steps, searches = parts.weights.steps, parts.pipeline.searches
    parts.engine.redo("a", first, first)
    assert parts.probe("a") == wanted
    assert (parts.weights.steps - steps, parts.pipeline.searches - searches) == (0, 1)
