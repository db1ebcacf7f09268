"""Documents on the page, with a stand-in for the model."""

import sqlite3

import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.formats.documents import cutting
from nmt_keras_ol.server.editor.documents import Documents
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.migrations import MIGRATIONS
from nmt_keras_ol.server.store.records import Deleted
from tests.formats.bilingual.helpers import DATA, EN_FR, document, po, tmx, tu, xliff_1, xliff_2
from tests.server.desk import Desk, translated_and_downloaded


class Capitals:
    """An engine whose translation is the source in capitals."""

    def __init__(self, database, languages):
        self.journal, self.languages = Journal(database), languages
        self.base_memory = Memory()

    def translate(self, profile, texts):
        return [text.upper() for text in texts]

    def translate_frozen(self, text):
        return text.upper()

    def with_memory(self, profile, look):
        return look(self.base_memory)

    def behind(self, profile):
        return 0

    def training(self, profile):
        return None


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path / "journal.sqlite", EN_FR) as database:
        yield database


def opened(database, stored, languages=EN_FR):
    return Documents(database, Capitals(database, languages), "a").open(stored)


def post_edits_of(stored):
    return {s.number: s.confirmation.target for s in stored.segments() if s.confirmation}


def test_a_locked_segment_is_shown_but_neither_confirmed_nor_filled(start):
    desk = Desk(start, (DATA / "locked.sdlxliff").read_bytes(), "a.sdlxliff")
    assert [state for _, state in desk.screen()] == ["untranslated", "locked", "confirmed", "draft"]
    with pytest.raises(InputError, match=r"Segment 2 is locked in a\.sdlxliff"):
        desk.edit("confirm", 1, "Fermez.")
    assert not post_edits_of(desk.document)
    assert [
        e[1:3] for e in document(translated_and_downloaded(desk.document), "a.sdlxliff").entries
    ] == [
        ("Ouvrez le capot.", "draft"),
        ("", "locked"),
        ("Prenez la clé.", "confirmed"),
        ("Brouillon automatique.", "draft"),
    ]


def test_a_document_keeps_its_sentences_when_the_library_cuts_otherwise(start, monkeypatch):
    desk = Desk(start, "Open the cover. Close the tray.")
    monkeypatch.setattr(cutting, "sentence_spans", lambda text, _: [(0, len(text) - 1)])
    desk.edit("confirm", 1, "Deux.")
    assert desk.download() == "Open the cover. Deux.\n"


def test_a_confirmation_from_before_drafts_were_stored_outlives_its_undo(tmp_path):
    with sqlite3.connect(path := tmp_path / "old.sqlite") as old:
        old.executescript(
            MIGRATIONS[0] + "PRAGMA user_version = 1; INSERT INTO languages VALUES ('en', 'fr');"
            "INSERT INTO documents VALUES ('d', 'a', 'a.txt', CAST('Go' AS BLOB));"
            "INSERT INTO segments VALUES ('d', 0, 'Go', '', NULL);"
            "INSERT INTO post_edits (profile, source, target, origin, trains, place, source_key) "
            "VALUES ('a', 'Go', 'Va', 'page', 1, 'd:0', 'Go');"
        )
    old.close()
    with Database(path, EN_FR) as database:
        stored = opened(database, "d")
        assert (stored.segment(0).text, stored.segment(0).state) == ("Va", "confirmed")
        Journal(database).undo("a", 1, 1)
        assert (stored.segment(0).text, stored.segment(0).state) == ("Va", "draft")


def store_version_1(database, name, content, sources, post_edits, prefix=""):
    """The rows that the first release wrote. `sources` are its segments of the file."""
    stored = f"{prefix}0123456789abcdef"
    with database.transaction() as connection:
        row = stored, name, content.encode()
        query = "INSERT INTO documents (id, profile, name, content) VALUES (?, 'a', ?, ?)"
        connection.execute(query, row)
        for number, source in enumerate(sources):
            connection.execute(
                "INSERT INTO segments (document, number, source, given) VALUES (?, ?, ?, '')",
                (stored, number, source),
            )
        for number, target in post_edits.items():
            connection.execute(
                "INSERT INTO post_edits (profile, source, target, origin, trains, place, "
                "source_key) VALUES ('a', ?, ?, 'page', 1, ?, '')",
                (sources[number], target, f"{stored}:{number}"),
            )
    return stored


PLURAL = 'msgid "%d a"\nmsgid_plural "%d b"\n{}\nmsgid "%d b"\nmsgstr ""\n'
THREE_FORMS = "nplurals=3; plural=n==1?0:n==2?1:2;"
VERSION_1 = {
    "excluded.xlf": (
        xliff_1(
            '<trans-unit translate="no"><source>Go</source></trans-unit>'
            "<trans-unit><source>Go</source></trans-unit>"
        ),
        ["Go"],
        {0: "Va"},
        ["", "Va"],
    ),
    "half.xlf": (
        xliff_1(
            '<trans-unit><source>A b</source><seg-source><mrk mtype="seg" mid="1">A</mrk> '
            '<mrk mtype="seg" mid="2">b</mrk></seg-source><target><mrk mtype="seg" mid="2">x</mrk>'
            "</target></trans-unit><trans-unit><source>Go</source></trans-unit>"
        ),
        ["A b", "Go"],
        {0: "Tout", 1: "Va"},
        ["Tout", "", "Va"],
    ),
    "tags.xlf": (
        xliff_2(
            '<segment><source><sc id="1"/>a<ec startRef="1"/>'
            '<mrk id="m" translate="no">b</mrk></source></segment>'
        ),
        ['<sc id="1"/>a<ec/><mrk id="m">b</mrk>'],
        {0: '<mrk id="m">b</mrk><sc id="1"/>à<ec/>'},
        ['<mrk id="m" translate="no">b</mrk><sc id="1"/>à<ec startRef="1"/>'],
    ),
    "three.po": (
        po(PLURAL.format('msgstr[0] ""\nmsgstr[1] ""\nmsgstr[2] ""\n'), "fr", THREE_FORMS),
        ["%d a", "%d b", "%d b"],
        {1: "pluriel", 2: "autre"},
        ["%D A", "pluriel", "%D B", "autre"],
    ),
    "one.po": (
        po(PLURAL.format('msgstr[0] ""\nmsgstr[1] ""\n'), "fr", "nplurals=1; plural=0;"),
        ["%d a", "%d b", "%d b"],
        {0: "seul", 2: "autre"},
        ["seul", "autre"],
    ),
    "titled.tsv": (
        "Title\t\nen\tfr\nGo\t\nStop\t\n",
        ["Title", "en", "Go", "Stop"],
        {2: "Va"},
        ["Va", "STOP"],
    ),
    "named.tsv": ("English\tFrench\nGo\t\n", ["English", "Go"], {1: "Va"}, ["Va"]),
    "text.csv": ("Go,now\nStop,it\n", ["Go,now", "Stop,it"], {1: "Halte,là"}, ["NOW", "là"]),
    "codes.tmx": (tmx(tu(en="<ph/>"), tu(en="Go<ph/>")), ["Go"], {0: "Va"}, ["Va"]),
}


@pytest.mark.parametrize("name", VERSION_1)
def test_a_document_of_version_1_keeps_each_post_edit_in_its_place(name, database):
    content, sources, post_edits, targets = VERSION_1[name]
    stored = store_version_1(database, name, content, sources, post_edits)
    stored = opened(database, stored)
    assert [stored.segment(number).source for number in range(len(sources))] == sources
    assert post_edits_of(stored) == post_edits
    assert [e.target for e in document(translated_and_downloaded(stored), name).entries] == targets


def test_a_document_of_version_1_in_another_script_still_downloads(database):
    content = xliff_1("<trans-unit><source>Go</source></trans-unit>", ("en", "zh-TW"))
    stored = store_version_1(database, "a.xlf", content, ["Go"], {0: "走"})
    stored = opened(database, stored, ("en", "zh-CN"))
    assert "走" in translated_and_downloaded(stored).decode()


def test_a_document_that_was_misread_is_shown_but_never_written_amiss(database):
    stored = store_version_1(database, "a.tsv", "en\tde\nGo\t\n", ["en", "Go"], {1: "Va"})
    stored = opened(database, stored)
    assert post_edits_of(stored)[1] == "Va"
    with pytest.raises(InputError, match="de"):
        translated_and_downloaded(stored)


@pytest.mark.parametrize("prefix", ["", "v2-"])
def test_stored_text_keeps_the_segments_that_it_was_cut_into(prefix, database):
    text, sources = "Tray 2. Go. See Fig. A\nnow.\n", ["Tray 2. Go. See Fig.", "A", "now."]
    stored = store_version_1(database, "a.txt", text, sources, {1: "Un"}, prefix)
    stored = opened(database, stored)
    assert translated_and_downloaded(stored) == b"TRAY 2. GO. SEE FIG. Un\nNOW.\n"


def test_a_file_that_is_now_cut_otherwise_shifts_no_translation_and_loses_none(database):
    text = "One.\nTwo.\nThree.\nFour.\nFive.\n"
    sources, post_edits = ["O", "ne.", "Two.", "Four.", "Five."], {1: "n.", 2: "Deux.", 4: "Cinq."}
    stored = store_version_1(database, "a.txt", text, sources, post_edits, "v3-")
    wanted = [
        ("O", "", "locked"),
        ("ne.", "n.", "locked"),
        ("One.", "ONE.", "suggested"),
        ("Two.", "Deux.", "confirmed"),
        ("Three.", "THREE.", "suggested"),
        ("Four.", "FOUR.", "suggested"),
        ("Five.", "Cinq.", "confirmed"),
    ]
    for _ in range(2):
        found = opened(database, stored)
        assert translated_and_downloaded(found) == b"ONE.\nDeux.\nTHREE.\nFOUR.\nCinq.\n"
        assert [(each.source, each.text, each.state) for each in found.segments()] == wanted
    assert "not in the download" in found.segment(1).in_file.note


def test_a_join_with_a_segment_that_the_file_has_lost_is_written_nowhere(database):
    stored = store_version_1(database, "a.txt", "One.\nTwo.\n", ["One.", "T"], {0: "Un T"}, "v3-")
    with database.transaction() as connection:
        connection.execute("UPDATE segments SET is_joined = 1 WHERE number = 1")
    for _ in range(2):
        found = opened(database, stored)
        assert translated_and_downloaded(found) == b"ONE.\nTWO.\n"
        assert [each.text for each in found.segments()] == ["Un T", "ONE.", "TWO."]


def test_a_document_that_is_removed_while_it_is_cut_anew_leaves_no_segment(database, monkeypatch):
    stored = store_version_1(database, "a.txt", "One.\nTwo.\n", ["One."], {}, "v3-")
    documents, transaction = (
        Documents(database, Capitals(database, EN_FR), "a"),
        database.transaction,
    )

    def after_a_removal():
        monkeypatch.setattr(database, "transaction", transaction)
        documents.remove(stored)
        return transaction()

    monkeypatch.setattr(database, "transaction", after_a_removal)
    with pytest.raises(Deleted):
        documents.open(stored)
    assert database.rows("SELECT source FROM segments") == []
