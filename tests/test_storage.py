import keras
import pytest

from nmt_keras_ol import InputError, storage
from nmt_keras_ol.storage import Snapshots, fingerprint


def test_a_fingerprint_follows_a_files_content_and_not_its_name(tmp_path):
    for name, content in (("a", "same"), ("b", "same"), ("c", "other")):
        (tmp_path / name).write_text(content)
    a, b, c = (fingerprint([tmp_path / name, {"k": 1}]) for name in "abc")
    assert a == b != c
    assert a != fingerprint([tmp_path / "a", {"k": 2}])


def test_a_snapshot_that_is_damaged_or_newer_says_how_to_go_on(tmp_path, monkeypatch):
    snapshots = Snapshots(tmp_path / "state.zip", [keras.Variable(1.0)])
    with monkeypatch.context() as patch:
        patch.setattr(storage, "SNAPSHOT_FORMAT", 99)
        snapshots.write({})
    with pytest.raises(InputError, match="newer version"):
        snapshots.restore()
    (tmp_path / "state.zip").write_bytes(b"half")
    with pytest.raises(InputError, match="RESUME=False"):
        snapshots.restore()
