"""Against a local server, whose archives are made up in the publishers' layout."""

import functools
import http.server
import io
import socket
import tarfile
import threading
import zipfile

import pytest

from nmt_keras_ol.text.corpora.public_corpora import _split_of
from tests.support import read, write

TEXT = {
    "train": {
        "en": ["Take one.", "Take one.", "", "q & a , please", "Stop\u2028now."],
        "fr": ["Prenez-en un.", "Prenez-en un.", "Vide", "Questions", "Arrêtez."],
    },
    "val": {"en": ["Q & A, please."], "fr": ["Q & R."]},
    "test": {"en": ["Wait.", "Go."], "fr": ["Attendez.", "Allez."]},
}
SUMMARY, TALKS = "khresmoi-summary-test-set/khresmoi-summary", "en-fr/IWSLT17.TED"
LAYOUT = {
    "emea-en-fr.zip": {"train": "EMEA.en-fr.{}"},
    "khresmoi-summary-test-set.tgz": {"val": SUMMARY + "-dev.{}", "test": SUMMARY + "-test.{}"},
    "ted2013-en-fr.zip": {"train": "TED2013.en-fr.{}"},
    "iwslt2017-en-fr.tgz": {
        "val": TALKS + ".dev2010.en-fr.{}.xml",
        "test": TALKS + ".tst2010.en-fr.{}.xml",
    },
}


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def tar_of(members, mode="w"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def package_of(language, pages):
    folder = f"./usr/share/libreoffice/help/{language}/text"
    data = tar_of({f"{folder}/{name}": page.encode() for name, page in pages.items()}, "w:xz")
    parts = {b"debian-binary": b"2.0\n", b"control.tar.xz": b"odd", b"data.tar.xz": data}
    return b"!<arch>\n" + b"".join(
        b"%-48s%-10d`\n%s%s" % (name, len(part), part, b"\n" * (len(part) % 2))
        for name, part in parts.items()
    )


def publish(folder):
    folder.mkdir()
    for name, splits in LAYOUT.items():
        members = {}
        for split, member in splits.items():
            for language, lines in TEXT[split].items():
                if member.endswith(".xml"):
                    lines = ["<title>No</title>", *(f'<seg id="1"> {s} </seg>' for s in lines)]
                members[member.format(language)] = "".join(f"{s}\r\n" for s in lines).encode()
        if name.endswith(".zip"):
            with zipfile.ZipFile(folder / name, "w") as archive:
                for member, content in members.items():
                    archive.writestr(member, content)
        else:
            (folder / name).write_bytes(tar_of(members, "w:gz"))
    return folder


@pytest.fixture
def keys(tmp_path):
    handler = functools.partial(Quiet, directory=publish(tmp_path / "site"))
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield dict(MODE="download", CORPUS_MIRROR=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.mark.parametrize(("corpus", "in_the_thesis"), [("emea", "319k"), ("TED", "159k")])
def test_a_corpus_is_split_without_repeats_or_leaks(command, keys, corpus, in_the_thesis, tmp_path):
    status, output, _ = command(**keys, CORPUS=corpus)
    folder = tmp_path / "corpora" / corpus.lower()
    assert status == 0
    assert read(folder / "train.en") == ["Take one.", "Stop now."]
    assert read(folder / "train.fr") == ["Prenez-en un.", "Arrêtez."]
    assert read(folder / "dev.fr") == ["Q & R."]
    assert read(folder / "test.en") == TEXT["test"]["en"]
    assert ["train", "here", "2", "6", "5", "5", "4"] in map(str.split, output.splitlines())
    assert in_the_thesis in output
    # The archives are kept, so a second run needs no server.
    for path in folder.glob("*.*"):
        path.unlink()
    assert command(**keys | dict(CORPUS_MIRROR="nowhere"), CORPUS=corpus)[0] == 0
    write(folder / "dev.fr", ["Corrigé"])
    assert "left as it is" in command(**keys, CORPUS=corpus)[2]
    assert read(folder / "dev.fr") == ["Corrigé"]


def test_a_sample_is_the_same_whatever_the_seed(command, keys, tmp_path):
    with zipfile.ZipFile(tmp_path / "site" / "emea-en-fr.zip", "w") as archive:
        for language in ("en", "fr"):
            archive.writestr(f"EMEA.en-fr.{language}", "".join(f"{n}\n" for n in range(100)))
    assert command(**keys, CORPUS="emea", CORPUS_SAMPLE=4, SEED=7)[0] == 0
    for language in ("en", "fr"):
        assert read(tmp_path / "corpora/emea" / f"train.{language}") == ["8", "17", "72", "97"]


def test_the_manuals_are_built_from_debians_packages(command, refusal, tmp_path):
    names = {
        _split_of(name): name for n in range(99) for name in (f"s/{n}.html", f"sbasic/{n}.html")
    }
    page = '<p id="par_id1">{}<span hidden="true">Mac</span></p><h1 id="hd_id2">{} {}</h1>'
    for language, both, word in (("en-US", "Stop. Wait.", "Page"), ("fr", "Halte. Un peu.", "Vue")):
        pages = {name: page.format(both, word, split) for split, name in names.items()}
        package = tmp_path / f"libreoffice-help-{language.lower()}_4%3a7.4.7_all.deb"
        package.write_bytes(package_of(language, pages))
    keys, folder = dict(MODE="download", CORPUS="manuals", CORPUS_MIRROR="."), tmp_path / "corpora"
    assert command(**keys)[0] == 0
    assert read(folder / "manuals/train.fr") == ["Halte.", "Un peu.", "Vue train"]
    assert read(folder / "manuals/dev.en") == ["Page val"]
    assert read(folder / "manuals/shift-test.docs") == [names["shift-test"]]
    for content in (package.read_bytes()[:-90], b"<html>Moved</html>"):
        package.write_bytes(content)
        assert "help-fr.deb is damaged" in refusal(**keys, DATA_ROOT_PATH=len(content))


def test_a_silent_server_is_given_up_and_every_file_is_named(refusal, monkeypatch):
    monkeypatch.setattr("nmt_keras_ol.modes.research.download._PATIENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mirror = f"http://127.0.0.1:{silent.getsockname()[1]}"
        error = refusal(MODE="download", CORPUS="ted", CORPUS_MIRROR=mirror)
    assert "timed out" in error
    for name in ("ted2013-en-fr.zip", "iwslt2017-en-fr.tgz"):
        assert f"put it at corpora/ted/archives/{name}" in error


def test_a_missing_or_damaged_archive_is_named(refusal, keys, tmp_path):
    archive = tmp_path / "site" / "emea-en-fr.zip"
    content = archive.read_bytes()
    archive.unlink()
    assert "404" in refusal(**keys, CORPUS="emea")
    archive.write_bytes(content.replace(b"Take", b"Fake"))
    assert "emea-en-fr.zip is damaged" in refusal(**keys, CORPUS="emea")
    assert not list(tmp_path.rglob("train.*"))


def test_a_users_own_corpus_is_not_replaced(refusal, keys, tmp_path):
    write(tmp_path / "mine" / "dev.fr", ["À moi"])
    assert "dev.fr is not ours to replace" in refusal(**keys, CORPUS="ted", DATA_ROOT_PATH="mine")
