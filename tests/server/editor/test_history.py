"""Searching, redoing, ranking and exporting what a profile has learned."""

import json
import sqlite3
from datetime import datetime

import pytest
from lxml import etree

from nmt_keras_ol.server.store.migrations import MIGRATIONS
from nmt_keras_ol.server.store.records import NewRecord
from tests.formats.bilingual import helpers
from tests.formats.bilingual.helpers import tmx, tu
from tests.server.stand_in import pairs


def imported(client, pairs, name="a.tsv"):
    content = pairs if isinstance(pairs, str) else "".join(f"{s}\t{t}\n" for s, t in pairs)
    answer = client.post("/api/import", params=dict(name=name), content=content)
    return json.loads(answer.text.splitlines()[-1])


def listed(client, **query):
    return [row["target"] for row in client.get("/api/post-edits", params=query).json()]


def exported(client, **query):
    return helpers.pairs(client.get("/api/post-edits.tmx", params=query).content, "a.tmx")


def imports(client):
    return [
        (each["name"], each["count"], each["undone"]) for each in client.get("/api/imports").json()
    ]


def span(report):
    return f"/api/post-edits/{report['first']}", dict(through=report["last"])


@pytest.mark.parametrize("text", ["écoutille", " L'ÉCOUTILLE ", "lʼe\u0301coutille", "THE  hatch"])
def test_a_search_ignores_case_spaces_and_the_kind_of_apostrophe(start, text):
    parts = start()
    parts.teach("default", ("Shut the hatch", "Fermez l’Écoutille"), ("100%", "_"))
    assert listed(parts.client(), containing=text) == ["Fermez l’Écoutille"]


def test_the_list_goes_on_before_an_id(start):
    client = start().client()
    imported(client, pairs(7))
    oldest = client.get("/api/post-edits?count=4").json()[-1]["id"]
    assert listed(client, count=4, before=oldest) == [target for _, target in pairs(3)][::-1]


def test_a_redo_gives_back_the_very_profile(start):
    parts = start()
    _, middle, _ = parts.teach("default", *pairs(3))
    client, before = parts.client(), parts.probe("default")
    assert client.post(f"/api/post-edits/{middle}/redo").status_code == 404
    client.delete(f"/api/post-edits/{middle}")
    assert parts.probe("default") != before
    assert client.post(f"/p/other/api/post-edits/{middle}/redo").status_code == 404
    assert client.post(f"/api/post-edits/{middle}/redo").json() == {"redone": 1}
    assert parts.probe("default") == start().probe("default") == before


def test_an_import_is_undone_and_redone_after_a_restart_without_what_was_undone_before(start):
    client = start().client()
    report = imported(client, pairs(3), "old.tsv")
    imported(client, pairs(1, "New"), "new.tsv")
    client.delete(f"/api/post-edits/{report['first'] + 1}")
    client = start().client()
    route, query = span(client.get("/api/imports").json()[1])
    assert client.delete(route, params=query).json() == {"undone": 2}
    assert imports(client) == [("new.tsv", 1, False), ("old.tsv", 2, True)]
    assert client.post(f"{route}/redo", params=query).json() == {"redone": 2}
    assert listed(client) == ["Ligne New 0", "Ligne Line 2", "Ligne Line 0"]
    assert client.get("/p/other/api/imports").json() == []


def test_of_two_imports_that_ran_at_once_one_is_undone(start):
    parts = start()
    one, other = (parts.journal.imports.begin("a", name) for name in "xy")
    for number in (one, other):
        parts.journal.finish_import("a", number, 0)
    turns = [("A", one), ("B", other), ("C", one)]
    lessons = [NewRecord(s, s, None, "import", False, import_id=n) for s, n in turns]
    first, _, last = parts.engine.teach("a", lessons)
    assert (parts.engine.undo("a", first, last), parts.targets("a")) == (2, ["B"])


def test_the_imports_of_an_older_journal_are_told_apart(start, tmp_path):
    (tmp_path / "store").mkdir()
    connection = sqlite3.connect(tmp_path / "store" / "journal.sqlite")
    connection.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1;")
    rows = [
        ("default", "import", "00:00"),
        ("Default", "import", "00:00"),
        ("default", "import", "00:01"),
        ("default", "import", "01:00"),
        ("default", "page", "01:00"),
        ("default", "import", "01:00"),
    ]
    with connection:
        connection.executemany(
            "INSERT INTO post_edits (profile, origin, time, source, target, trains, source_key) "
            "VALUES (?, ?, '2026-01-01T00:' || ? || 'Z', 'A', 'a', 0, 'A')",
            rows,
        )
    connection.close()
    client = start().client()
    spans = [(each["first"], each["last"]) for each in client.get("/api/imports").json()]
    assert spans == [(6, 6), (4, 4), (1, 3)]
    assert len(client.get("/p/Default/api/post-edits").json()) == 1


@pytest.mark.parametrize("own_is_first", [True, False])
def test_ones_own_work_outranks_an_import_until_it_is_undone(start, own_is_first):
    parts = start()
    if not own_is_first:
        imported(parts.client(), [("The  lid", "Couvercle")])
    [own] = parts.teach("default", ("The lid", "Capot"))
    if own_is_first:
        imported(parts.client(), [("The  lid", "Couvercle")])
    assert parts.translate("default", "The lid") == "Capot"
    assert exported(parts.client()) == [("The lid", "Capot")]
    parts = start()
    assert parts.translate("default", "The lid") == "Capot"
    parts.engine.undo("default", own, own)
    assert parts.translate("default", "The lid") == "Couvercle"
    parts.engine.redo("default", own, own)
    assert parts.translate("default", "The lid") == "Capot"


def test_within_a_tmx_the_newer_unit_wins(start):
    parts = start()
    units = [
        tu(' creationdate="20100101T000000Z" changedate="20240101T000000Z"', en="Lid", fr="Neuf"),
        tu(' creationdate="2023-12-31T23:59:59Z"', en="Lid", fr="Vieux"),
        tu(en="Lid", fr="Sans date"),
        tu(en="Ink", fr="Premier"),
        tu(en="Ink", fr="Dernier"),
    ]
    assert imported(parts.client(), tmx(*units), "a.tmx")["done"] == 5
    assert parts.engine.translate("default", ["Lid", "Ink"]) == ["Neuf", "Dernier"]


def test_ones_own_work_is_exported_with_each_context_but_no_corrected_translation(start):
    parts = start()
    imported(parts.client(), [("Ink", "Encre")])
    for target, place in [("Faux", "d:0"), ("Ouvrir", "d:0"), ("Ouvert", "d:1"), ("Ouvert", "d:2")]:
        parts.engine.teach("default", [NewRecord("Open", target, "", "page", place=place)])
    assert exported(parts.client(), own=True) == [("Open", "Ouvrir"), ("Open", "Ouvert")]
    assert exported(parts.client()) == [("Ink", "Encre"), ("Open", "Ouvert")]
    parts.engine.teach("default", [NewRecord("Open", "Ouvrez", "", "page", place="other:0")])
    assert exported(parts.client(), own=True) == [("Open", "Ouvrez")]
    parts.teach("default", ("Open", "Ouvre"))
    assert exported(parts.client(), own=True) == [("Open", "Ouvre")]


def test_codes_stay_codes_and_own_work_is_dated_as_tmx_wants(start):
    parts, text = start(), 'Welcome, <ph x="1"/>, to the shop.'
    imported(parts.client(), tmx(tu(en=text, fr=text.upper().replace("PH X", "ph x"))), "a.tmx")
    assert parts.translate("default", text) == 'WELCOME, <ph x="1"/>, TO THE SHOP.'
    parts.teach("default", ("Lid", "Capot"))
    old, own = etree.fromstring(parts.client().get("/api/post-edits.tmx").content).iter("tu")
    assert [(code.attrib, code.text) for code in old.iter("ph")] == [({"x": "1"}, None)] * 2
    assert datetime.strptime(own.get("creationdate"), "%Y%m%dT%H%M%SZ")
