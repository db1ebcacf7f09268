"""What is on disk is whole, private, and each pair's own."""

import base64
import os
import random
import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.server.store import database as database_module
from nmt_keras_ol.server.store import journal as journal_module
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.migrations import JOURNAL_FORMAT, MIGRATIONS
from nmt_keras_ol.server.store.records import Deleted, NewRecord
from nmt_keras_ol.server.store.whole_store import opened_store, unserved_journals
from nmt_keras_ol.settings.server import ServerSettings
from tests.server.desk import confirm
from tests.server.stand_in import EN_FR, Parts, client_of, pairs

MARKER = "Zebrafinch merger"


def imported(count):
    return [NewRecord(*pair, None, "import", trains=False) for pair in pairs(count)]


def teach(database, target, profile="a"):
    Journal(database).append(profile, [NewRecord("Lid", target, None, "suggest")])


def targets(databases):
    return [[record.target for record in Journal(each).everything("a")] for each in databases]


def has_marker(folder):
    return any(MARKER.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("codes", [("zh_CN", "zh_TW"), ("pt_BR", "pt_PT"), ("pt", "pt_BR")])
def test_two_regions_of_a_language_never_share_a_journal(codes, tmp_path):
    one, other = (("en", code) for code in codes)
    with opened_store(tmp_path, [one]) as [database]:
        teach(database, "first")
    with opened_store(tmp_path, [other]) as databases:
        assert targets(databases) == [[]]
    with opened_store(tmp_path, [other, ("EN", codes[0].upper().replace("_", "-"))]) as databases:
        assert targets(databases) == [[], ["first"]]


@pytest.mark.parametrize("version", [1, 5])
def test_a_journal_with_no_regions_goes_to_the_one_pair_that_it_can_be(version, tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as old:
        old.executescript(
            f"{''.join(MIGRATIONS[:version])} PRAGMA user_version = {version};"
            "INSERT INTO languages VALUES ('en', 'zh');"
            "INSERT INTO post_edits (profile, source, target, origin, trains, source_key) "
            "VALUES ('a', 'Go', '走', 'page', 1, 'Go');"
        )
    both = [("en", "zh_TW"), ("en", "zh_CN")]
    with pytest.raises(InputError, match="en-zh_TW or en-zh_CN: start the server once with only"):
        opened_store(tmp_path, both).__enter__()
    with opened_store(tmp_path, [("en", "fr"), both[1]]) as databases:
        assert targets(databases) == [[], ["走"]]
    with opened_store(tmp_path, both) as databases:
        assert targets(databases) == [[], ["走"]]


def test_a_journal_of_other_languages_or_a_newer_format_is_refused(tmp_path):
    with Database(path := tmp_path / "journal.sqlite", ("en", "fr")):
        pass
    with pytest.raises(InputError, match="post-edits from en to fr"):
        Database(path, ("en", "de"))
    sqlite3.connect(path).execute(f"PRAGMA user_version = {JOURNAL_FORMAT + 1}")
    with pytest.raises(InputError, match="newer version"):
        Database(path, ("en", "fr"))


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_only_its_owner_can_read_a_store_old_or_new(tmp_path):
    def open_to_others():
        return [path for path in [root, *root.rglob("*")] if path.stat().st_mode & 0o077]

    root, served = tmp_path / "server", [("en", "fr"), ("en", "de")]
    with opened_store(root, served) as databases:
        teach(databases[1], "Deckel")
        assert not open_to_others()
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755)
    with opened_store(root, served[1:]):
        assert not open_to_others()


@pytest.mark.parametrize("route", ["", "languages", "api/status"])
def test_a_stranger_cannot_tell_which_profiles_exist(route, start):
    parts = start()
    parts.teach("Acme", ("Lid", "Capot"))
    client = parts.client(api_key="key")
    answers = [client.get(f"/p/{name}/{route}") for name in ("ACME", "Acme", "Birch")]
    assert len({(answer.status_code, answer.text) for answer in answers}) == 1


def test_a_zeroed_page_is_found_at_the_start_or_did_no_harm(start, tmp_path):
    parts, chance = start(), random.Random(1)
    long = " ".join(base64.b32encode(chance.randbytes(5)).decode() for _ in range(900))
    parts.teach("a", *pairs(40), ("Long", long))
    parts.client().post("/p/a/api/documents?name=a.txt", content=f"{long}.\n" * 2)
    parts.close()
    whole, page = (parts.folder / "journal.sqlite").read_bytes(), 4096

    def dump(content):
        (path := tmp_path / "copy" / "journal.sqlite").parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        with Database(path, ("en", "fr")) as database:
            return [database.rows(f"SELECT * FROM {t}") for t in ("post_edits", "documents")]

    wanted, refusals = dump(whole), 0
    for at in range(0, len(whole), page):
        try:
            assert dump(whole[:at] + bytes(page) + whole[at + page :]) == wanted, at // page
        except InputError as error:
            refusals += 1
            assert "is damaged" in str(error) and "put a backup in its place" in str(error)
    assert refusals > 20


@pytest.mark.parametrize(("loss", "message"), [("emptied", "it is empty"), ("gone", "is missing")])
def test_a_lost_journal_is_not_taken_for_a_new_store(loss, message, start):
    parts = start()
    parts.teach("a", ("Lid", "Capot"))
    parts.probe("a")
    parts.close()
    path = parts.folder / "journal.sqlite"
    path.unlink() if loss == "gone" else path.write_bytes(b"")
    for _ in range(2):
        with pytest.raises(InputError, match=message):
            Parts(parts.folder)
    assert parts.snapshots()


def test_a_log_that_a_lost_journal_has_left_is_never_read_into_a_new_one(tmp_path):
    with opened_store(tmp_path / "killed", [("en", "fr")]) as [database]:
        teach(database, "Capot")
        shutil.copy(f"{database.path}-wal", tmp_path)
    with pytest.raises(InputError, match="is missing"):
        Database(tmp_path / "journal.sqlite", ("en", "fr"))


def test_the_advice_for_a_damaged_journal_costs_no_other_pair(tmp_path):
    served = [("en", "fr"), ("en", "de")]
    with opened_store(tmp_path, served) as databases:
        teach(databases[1], "Deckel")
    (tmp_path / "journal.sqlite").write_bytes(b"")
    with pytest.raises(InputError) as refusal:
        opened_store(tmp_path, served).__enter__()
    for pattern in re.search(r"Move (\S+) and (\S+) away", str(refusal.value)).groups():
        for path in tmp_path.glob(str(Path(pattern).relative_to(tmp_path))):
            path.unlink()
    with opened_store(tmp_path, served) as databases:
        assert targets(databases) == [[], ["Deckel"]]


def test_a_backup_made_while_serving_restores_every_pair(tmp_path, command):
    served, store = [("en", "fr"), ("en", "de")], tmp_path / "store"
    with opened_store(store / "server", served) as databases:
        parts = Parts(None, database=databases[0])
        parts.teach("a", *pairs(3))
        teach(databases[1], "Deckel")
        wanted = parts.probe("a")
        with parts.journal.importing("a", "half.tsv", imported(2)):
            status, output, _ = command(MODE="backup", STORE_PATH=store, OUTPUT_FILE=tmp_path / "b")
        assert (status, f"STORE_PATH={tmp_path / 'b'}" in output) == (0, True)
        parts.teach("a", ("Later", "Plus tard"))
        parts.close()
    assert command(MODE="backup", STORE_PATH=store, OUTPUT_FILE=tmp_path / "b")[0] == 2
    assert command(MODE="backup", STORE_PATH=tmp_path / "none")[0] == 2
    shutil.rmtree(store)
    with (
        opened_store(tmp_path / "b" / "server", served[::-1]) as [german, french],
        closing(Parts(None, database=french)) as parts,
    ):
        assert (parts.probe("a"), targets([german])) == (wanted, [["Deckel"]])
        assert (parts.pipeline.searches, parts.journal.imports.of("a")) == (1, [])


def between_parts(monkeypatch, action):
    """Has it done once an import's first two rows are stored."""

    def chunks(records):
        records = list(records)
        yield records[:2]
        action()
        yield records[2:]

    monkeypatch.setattr(journal_module, "chunks", chunks)


def test_an_import_is_unseen_until_it_is_whole_and_then_has_its_place(start, monkeypatch):
    parts, seen = start(), []
    before = parts.probe("a")

    def meanwhile():
        seen.extend([parts.probe("a"), parts.targets("a"), parts.journal.imports.of("a")])
        parts.teach("a", ("Lid", "Capot"))
        parts.probe("a")

    between_parts(monkeypatch, meanwhile)
    parts.engine.import_file("a", "a.tsv", imported(4))
    assert seen == [before, [], []]
    parts.engine.teach("b", imported(2))
    parts.teach("b", ("Lid", "Capot"))
    parts.engine.teach("b", imported(4)[2:])
    assert parts.probe("a") == parts.probe("b")


def test_a_profile_that_is_deleted_during_its_import_stays_deleted(start, monkeypatch):
    parts = start()
    client = parts.client()
    between_parts(monkeypatch, lambda: client.delete("/api/profiles/a").raise_for_status())
    answer = client.post("/p/a/api/import?name=a.tsv", content=f"{MARKER}\tx\n" * 4)
    assert (answer.status_code, "deleted during" in answer.json()["error"]) == (404, True)
    assert (parts.journal.profile_names.all(), has_marker(parts.folder)) == (["default"], False)


def test_a_confirmation_does_not_bring_a_deleted_profile_back(start):
    parts = start()
    with pytest.raises(Deleted):
        parts.engine.teach("a", [NewRecord("Lid", "Capot", "", "page", place="d:0", document="d")])
    assert parts.journal.profile_names.all() == ["default"]


def test_a_deleted_client_is_in_no_pair_and_at_no_address(tmp_path):
    every = [("en", "fr"), ("en", "de"), ("en", "ro")]
    with opened_store(tmp_path, every) as databases:
        for database in databases:
            teach(database, MARKER, "acme")
            teach(database, "Kept")
    with opened_store(tmp_path, every[:2]) as databases:
        served = [
            Parts(None, languages=own, database=d) for own, d in zip(every, databases, strict=False)
        ]
        client = client_of([parts.pair for parts in served], ServerSettings())
        files = {"file": ("a.txt", b"Lid")}
        address = client.post("/p/acme/translate_file", data=EN_FR, files=files).json()
        assert MARKER in client.get(address["translatedFileUrl"]).text
        client.put("/p/acme/api/terms", json=dict(source="lid", target=MARKER)).raise_for_status()
        listed = client.get("/api/profiles/acme").json()
        assert [(each["pair"], each["post_edits"]) for each in listed] == [
            ("en-fr", 1),
            ("en-de", 1),
            ("en-ro", 1),
        ]
        assert client.delete("/pair/en-de/api/profiles/acme").json() == {"removed": True}
        assert client.get(address["translatedFileUrl"]).status_code == 404
        assert not has_marker(tmp_path)
        for parts in served:
            parts.close()
    with opened_store(tmp_path, every) as databases:
        assert targets(databases) == [["Kept"]] * 3


@pytest.mark.parametrize(("fault", "told"), [("read", "has traces"), ("full", "is still in")])
def test_a_fault_in_one_pair_does_not_keep_a_client_in_the_next(fault, told, start, monkeypatch):
    monkeypatch.setattr(database_module, "_BUSY_SECONDS", 0)
    parts = start()
    teach(parts.database, MARKER, "acme")
    with Database(parts.folder / "en-de" / "journal.sqlite", ("en", "de")) as german:
        teach(german, MARKER, "acme")
    with closing(sqlite3.connect(parts.database.path)) as backup, ExitStack() as stack:
        if fault == "read":
            backup.executescript("BEGIN; SELECT * FROM post_edits")
        else:
            stack.enter_context(parts.journal_unwritable())
        answer = parts.client().delete("/api/profiles/acme")
    assert not has_marker(german.path.parent)
    assert (answer.status_code, told in answer.json()["error"]) == (503, True)


def test_two_requests_take_turns_at_a_pair_that_is_not_served(start):
    parts = start()
    with Database(parts.folder / "en-de" / "journal.sqlite", ("en", "de")):
        client = parts.client()
    client.get("/api/profiles/acme").raise_for_status()
    with ThreadPoolExecutor() as pool:
        with unserved_journals(parts.folder, [parts.database]):
            wait([second := pool.submit(client.get, "/api/profiles/acme")], timeout=0.1)
        assert second.result().json() == []


def test_a_removed_document_leaves_only_what_was_learned(start):
    parts = start()
    client = parts.client()
    added = client.post("/api/documents?name=a.txt", content="Lid\n" + f"{MARKER}.\n" * 300).json()
    confirm(client, path := f"/api/documents/{added['id']}", 0, "Capot")
    assert has_marker(parts.folder)
    client.delete(path).raise_for_status()
    assert (has_marker(parts.folder), parts.targets("default")) == (False, ["Capot"])


def test_another_model_learns_the_journal_anew_and_the_old_weights_go(start):
    parts = start()
    parts.teach("a", *pairs(3))
    old = parts.probe("a")
    parts = start(model=2)
    parts.teach("b", *pairs(3))
    assert old != parts.probe("a") == parts.probe("b")
    assert not (parts.folder / "weights-1").exists()


def test_a_long_search_holds_up_no_write(tmp_path, monkeypatch):
    has_begun, is_written = threading.Event(), threading.Event()

    def folded(text):
        has_begun.set()
        return text if is_written.wait(30) else None

    monkeypatch.setattr(database_module, "folded", folded)
    with opened_store(tmp_path, [("en", "fr")]) as [database], ThreadPoolExecutor() as pool:
        teach(database, "capot")
        search = pool.submit(Journal(database).in_force_containing, "a", "capot", 5)
        has_begun.wait(30)
        teach(database, "Encre", "b")
        assert not search.done()
        is_written.set()
        assert [record.target for record in search.result()] == ["capot"]
