import errno
import resource
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import keras
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.storage.replacing import WriteError, replacing
from nmt_keras_ol.storage.snapshot_file import SnapshotFile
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
        patch.setattr("nmt_keras_ol.storage.snapshot_file.SNAPSHOT_FORMAT", 99)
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


@pytest.fixture
def held_open(monkeypatch):
    """As Windows answers while Word has the file."""

    def refuse(_, target):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)


@contextmanager
def files_limited_to(size):
    """The system then refuses a write, as on a full disk."""
    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)


def kept_by(error):
    return Path(str(error).rpartition(" is kept as ")[2].strip())


def test_a_translation_whose_file_is_held_open_is_kept(command, checkpoint, held_open):
    Path("in.txt").write_text("Open the cover.\n")
    Path("out.txt").write_text("old")
    Path("out.new.txt").write_text("mine")
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE="in.txt", OUTPUT_FILE="out.txt", VERBOSE=0)
    status, _, log = command(MODE="translate", **keys)
    assert status == 1
    assert log.startswith(f"Error: {Path('out.txt').resolve()}: Permission denied. The finished")
    assert kept_by(log).read_text() == "Ouvrez le capot.\n"
    assert [Path(name).read_text() for name in ("out.txt", "out.new.txt")] == ["old", "mine"]


def test_online_keeps_its_texts_and_its_model(command, checkpoint, held_open):
    Path("in.txt").write_text("Open the cover.\n")
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE="in.txt", REFERENCE_FILE="in.txt", MEMORY=True)
    status, _, log = command(MODE="online", ONLINE_OPTIMIZER="none", STORE_PATH="store", **keys)
    kept = sorted(path.name for path in Path("store").glob("*.*"))
    assert kept == ["adapted.new.keras", "online-baseline.new.txt", "online-translations.new.txt"]
    assert status == 1
    assert all(name in log.splitlines()[-1] for name in kept)


def test_a_snapshot_that_cannot_be_written_is_named_and_leaves_nothing(tmp_path, held_open):
    with pytest.raises(WriteError) as refused:
        SnapshotFile(tmp_path / "state.zip", [keras.Variable(1.0)]).write({})
    assert refused.value.filename == str(tmp_path / "state.zip")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("content", "left"), [(b"line\n", ["out.unfinished"]), (b"PK\0\n", [])])
def test_a_disk_that_fills_keeps_the_lines_so_far(content, left, tmp_path):
    with pytest.raises(WriteError) as refused, files_limited_to(50), replacing(Path("out")) as file:
        file.write_bytes(content * 100)
    assert refused.value.filename == str(tmp_path / "out")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [
        (name, content * 10) for name in left
    ]


def test_a_file_for_a_full_disk_is_kept_on_another(tmp_path, monkeypatch):
    full, other = tmp_path / "full", tmp_path / "other"
    other.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(other))
    monkeypatch.setattr("shutil.disk_usage", lambda at: SimpleNamespace(free=(at != full) * 2**40))
    with replacing(full / "out.docx") as temporary:
        temporary.write_bytes(b"fits")
    assert not list(other.iterdir())
    with pytest.raises(WriteError) as refused, ExitStack() as later:  # noqa: SIM117
        with replacing(full / "out.docx") as temporary:
            temporary.write_bytes(bytes(100))
            later.enter_context(files_limited_to(50))
    kept = kept_by(refused.value.strerror)
    assert (kept.read_bytes(), kept.parent.stat().st_mode & 0o077) == (bytes(100), 0)
    assert [path.read_bytes() for path in full.iterdir()] == [b"fits"]
