import errno
import os
import sqlite3
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.server.engine.shared_model import SharedModel
from nmt_keras_ol.server.engine.snapshots import SnapshotFolder, lineage_of
from nmt_keras_ol.server.store.journal import Record
from tests.server.stand_in import pairs


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-40])


def garbage(path):
    path.write_bytes(b"\x00garbage")


def folder_in_its_place(path):
    path.unlink()
    (path / "inside").mkdir(parents=True)


def broken_link(path):
    path.unlink()
    path.symlink_to("nowhere")


def one_bit_changed(path):
    content = bytearray(path.read_bytes())
    content[content.rindex(b"\x93NUMPY") + 128] ^= 1
    path.write_bytes(content)


def only_its_first_array(path):
    with zipfile.ZipFile(path) as whole:
        members = {name: whole.read(name) for name in ("header.json", "0.npy")}
    with zipfile.ZipFile(path, "w") as part:
        for name, content in members.items():
            part.writestr(name, content)


@pytest.fixture
def stored(start):
    """What a profile gives, which a stopped server has left with one snapshot."""
    parts = start()
    parts.teach("acme", *pairs(3))
    probe = parts.probe("acme")
    parts.close()
    [snapshot] = parts.snapshots()
    return probe, snapshot


@pytest.fixture
def full_disk(monkeypatch):
    def save(file, array):
        file.write(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(np, "save", save)


def test_a_restart_repeats_no_update(start, stored):
    parts = start()
    steps = parts.weights.steps
    assert (parts.probe("acme"), parts.weights.steps) == (stored[0], steps)


@pytest.mark.parametrize(
    "damage",
    [cut_short, garbage, folder_in_its_place, broken_link, one_bit_changed, only_its_first_array],
)
def test_a_damaged_snapshot_is_made_anew_from_the_journal(start, stored, damage):
    probe, snapshot = stored
    damage(snapshot)
    parts = start()
    parts.teach("other", ("Secret", "Confidentiel"))
    others = parts.probe("other")
    assert [parts.probe("acme"), parts.probe("acme")] == [probe, probe]
    assert parts.translate("acme", "Secret") != "Confidentiel"
    assert parts.probe("other") == others
    [warning] = parts.warnings
    assert f"cannot read {snapshot}" in warning
    assert start().probe("acme") == probe


def test_a_snapshot_that_can_be_neither_opened_nor_deleted_is_passed_over(
    start, stored, monkeypatch
):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    parts = start()
    with monkeypatch.context() as patch:  # A file's mode would not stop the superuser.
        patch.setattr(zipfile.ZipFile, "read", refuse)
        patch.setattr(Path, "unlink", refuse)
        assert parts.probe("acme") == stored[0]
    assert "Permission denied" in parts.warnings[0]


def test_another_profiles_snapshot_is_not_used(start, stored):
    probe, snapshot = stored
    parts = start("elsewhere")
    parts.teach("acme", *pairs(3, "Secret"))
    parts.probe("acme")
    parts.close()
    snapshot.unlink()
    parts.snapshots()[0].rename(snapshot.with_name(parts.snapshots()[0].name))
    assert start().probe("acme") == probe


def test_a_profile_that_fails_to_load_shows_no_other_profiles_text(start, stored, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("disk I/O error")

    parts = start()
    parts.teach("other", ("Secret", "Confidentiel"))
    others = parts.probe("other")
    with monkeypatch.context() as patch:
        patch.setattr(parts.journal, "between", fail)
        for _ in range(2):
            with pytest.raises(sqlite3.Error):
                parts.translate("acme", "Secret")
    assert (parts.probe("acme"), parts.probe("other")) == (stored[0], others)


@pytest.mark.parametrize("options", [dict(idle_bytes=0), dict(most=1)])
def test_weights_that_a_full_disk_cannot_take_are_learned_again(start, full_disk, options):
    parts, roomy = start(**options), start("roomy")
    for pair in pairs(3):
        for each in (parts, roomy):
            each.teach("a", pair)
            each.teach("b", pair[::-1])
    assert [parts.probe(name) for name in "ab"] == [roomy.probe(name) for name in "ab"]
    parts.close()
    assert "No space left on device" in parts.warnings[0]
    assert not list(parts.folder.glob("*/*/*"))


def test_a_file_in_place_of_the_snapshots_folder_loses_nothing(start, stored):
    probe, snapshot = stored
    snapshot.unlink()
    snapshot.parent.rmdir()
    snapshot.parent.touch()
    parts = start()
    assert parts.probe("acme") == probe
    parts.close()
    assert "was not written" in parts.warnings[0]


@pytest.mark.parametrize("room", [0, 1, 3])
def test_idle_weights_stay_within_their_room_and_the_rest_wait_on_disk(start, room):
    parts, probes = start(idle_bytes=room * start().model.bytes), {}
    for name in "abcd":
        parts.teach(name, *pairs(2, name))
        probes[name] = parts.probe(name)
    parts.probe("untaught")  # Its weights are the base model's, and take no room.
    assert len(parts.snapshots()) == 4 - room
    steps = parts.weights.steps
    assert {name: parts.probe(name) for name in "abcd"} == probes
    assert parts.weights.steps == steps


def test_the_frozen_model_and_a_profile_leave_each_other_as_they_were(start):
    parts = start()
    frozen = parts.engine.translate_frozen("Line 0")
    parts.teach("a", *pairs(2))
    probes = parts.engine.translate("a", ["One", "Two"])
    assert parts.engine.translate_frozen("Line 0") == frozen
    assert parts.engine.translate("a", ["One", "Two"]) == probes


def test_a_reset_gives_back_an_optimizers_first_state(start):
    parts, firsts = start(), [np.zeros((2, 3)), np.full(4, 0.5), np.arange(2.0)]
    parts.weights.state = slots = [keras.Variable(first) for first in firsts]
    model = SharedModel(parts.pipeline, parts.model.learner, None, None)
    for slot in slots:
        slot.assign_add(np.ones(slot.shape))
    model.reset()
    assert [slot.numpy().tolist() for slot in slots] == [first.tolist() for first in firsts]


def test_snapshots_are_thinned_and_the_newest_true_one_is_used(tmp_path):
    folder, weight = SnapshotFolder(tmp_path), tf.Variable(0)
    records = [Record(n, "a", "b", "c", "page", True, None, "", "c") for n in range(1, 3201)]
    lineage = lineage_of(records)
    for updates in range(32, 3201, 32):
        folder.write(lineage[: updates + 1], [tf.constant(updates)])
    assert 4 <= len(list(tmp_path.iterdir())) <= 14
    assert folder.restore([weight], lineage) == lineage[-1]
    del records[2999]
    assert 2500 < folder.restore([weight], lineage_of(records)).updates == int(weight) < 3000
    other = lineage_of(records[1:] + records[:200])
    for updates in range(32, 3300, 32):
        folder.write(other[: updates + 1], [tf.constant(updates)])
        assert len(list(tmp_path.iterdir())) <= 20
    assert folder.restore([weight], lineage) == lineage[-1]


@pytest.mark.parametrize("remade", [False, True])
def test_a_snapshot_with_no_digest_holds_until_a_hypothesis_differs(start, stored, remade):
    probe, snapshot = stored
    snapshot.rename(snapshot.with_name("3-3.zip"))
    parts = start()
    if remade:
        parts.journal.hypotheses.keep(parts.journal.to_train("acme")[0]._replace(hypothesis="new"))
    steps = parts.weights.steps
    assert (parts.probe("acme") != probe) == remade
    assert parts.weights.steps - steps == (3 if remade else 0)
