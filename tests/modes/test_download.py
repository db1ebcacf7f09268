"""Against a local server, whose archives are made up in the publishers' layout."""

import functools
import http.server
import io
import tarfile
import threading
import zipfile

import pytest

from nmt_keras_ol.text.corpora.public_corpora import CORPORA
from tests.support import read, write

TEXT = {
    "train": {
        "en": ["Take one.", "Take one.", "", "q & a , please", "Stop\u2028now."],
        "fr": ["Prenez-en un.", "Prenez-en un.", "Vide", "Questions", "Arrêtez."],
    },
    "val": {"en": ["Q & A, please."], "fr": ["Q & R."]},
    "test": {"en": ["Wait.", "Go."], "fr": ["Attendez.", "Allez."]},
}


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def publish(folder):
    archives = {}
    for split, part in (each for corpus in CORPORA.values() for each in corpus.items()):
        for language, lines in TEXT[split].items():
            if part.member.endswith(".xml"):
                lines = ["<title>No</title>", *(f'<seg id="1"> {line} </seg>' for line in lines)]
            content = "".join(f"{line}\r\n" for line in lines).encode()
            archives.setdefault(part.archive.name, {})[part.member.format(language)] = content
    for name, members in archives.items():
        is_zip = name.endswith(".zip")
        with (zipfile.ZipFile if is_zip else tarfile.open)(folder / name, "w") as archive:
            for member, content in members.items():
                if is_zip:
                    archive.writestr(member, content)
                else:
                    entry = tarfile.TarInfo(member)
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))


@pytest.fixture
def keys(tmp_path):
    (folder := tmp_path / "site").mkdir()
    publish(folder)
    handler = functools.partial(Quiet, directory=folder)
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
    assert command(**keys | dict(CORPUS_MIRROR="nowhere"), CORPUS=corpus)[0] == 0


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
