import subprocess
import sys

import keras
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.fingerprint import fingerprint
from nmt_keras_ol.snapshot_file import SnapshotFile
from nmt_keras_ol.storage import replacing
from tests.support import ROOT


def test_a_fingerprint_follows_a_files_content_and_not_its_name(tmp_path):
    for name, content in (("a", "same"), ("b", "same"), ("c", "other")):
        (tmp_path / name).write_text(content)
    a, b, c = (fingerprint([tmp_path / name, {"k": 1}]) for name in "abc")
    assert a == b != c
    assert a != fingerprint([tmp_path / "a", {"k": 2}])


def test_a_snapshot_that_is_damaged_or_newer_says_how_to_go_on(tmp_path, monkeypatch):
    snapshots = SnapshotFile(tmp_path / "state.zip", [keras.Variable(1.0)])
    with monkeypatch.context() as patch:
        patch.setattr("nmt_keras_ol.snapshot_file.SNAPSHOT_FORMAT", 99)
        snapshots.write({})
    with pytest.raises(InputError, match="newer version"):
        snapshots.restore()
    (tmp_path / "state.zip").write_bytes(b"half")
    with pytest.raises(InputError, match="RESUME=False"):
        snapshots.restore()


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444, 0o755])
def test_a_replaced_file_keeps_its_mode_and_is_never_more_open(mode, tmp_path):
    (path := tmp_path / "out.txt").write_text("old")
    path.chmod(mode)
    with replacing(path) as temporary:
        temporary.write_text("new")
        assert not temporary.stat().st_mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_writing_to_standard_output_by_name_appends(tmp_path):
    (path := tmp_path / "all.txt").write_text("old\n")
    program = (
        "from pathlib import Path; from nmt_keras_ol.text.corpus import write_lines\n"
        "print('printed')\n"
        "for name in ('/dev/stdout', '/dev/fd/1'): write_lines(Path(name), [name])"
    )
    with path.open("a") as output:
        subprocess.run([sys.executable, "-c", program], stdout=output, cwd=ROOT, check=True)
    assert path.read_text() == "old\nprinted\n/dev/stdout\n/dev/fd/1\n"
