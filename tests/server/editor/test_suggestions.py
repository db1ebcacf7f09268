"""A stored suggestion holds only while its profile knows what it knew."""

import sqlite3

import pytest

from nmt_keras_ol.server.editor.documents import Documents
from nmt_keras_ol.server.editor.download import OutdatedPage, download
from nmt_keras_ol.server.editor.suggestions import suggest
from nmt_keras_ol.server.store.migrations import MIGRATIONS
from nmt_keras_ol.server.store.records import NewRecord
from tests.server.desk import Desk
from tests.server.word_for_word import translating_word_for_word


def suggested(desk):
    suggest(desk.document, desk.document.segments())
    return desk.screen()


def term(desk, source, target):
    desk.parts.engine.teach("a", [NewRecord(source, target, None, "term", trains=False)])


def test_every_change_to_the_profile_outdates_it_but_none_to_another(start):
    desk = Desk(start, "Open")
    engine, imported = desk.parts.engine, [NewRecord("Ink", "Encre", None, "import", trains=False)]
    for change in [
        lambda: desk.parts.teach("a", ("Lid", "Capot")),
        lambda: engine.undo("a", 1, 1),
        lambda: engine.redo("a", 1, 1),
        lambda: engine.import_file("a", "a.tsv", imported),
        lambda: term(desk, "lid", "capot"),
    ]:
        assert suggested(desk) == [("Ouvrez", "suggested")]
        revision, knowledge = desk.document.revision, desk.document.knowledge()
        change()
        assert (desk.screen(), desk.download()) == ([("", "outdated")], "Open\n")
        with pytest.raises(OutdatedPage):
            download(desk.document, revision, knowledge)
    suggested(desk)
    desk.parts.teach("b", ("Lid", "Capot"))
    assert desk.screen() == [("Ouvrez", "suggested")]


def test_one_that_is_made_while_the_profile_learns_is_outdated_from_the_start(start):
    desk = Desk(start, "Open")
    translate = desk.parts.engine.translate

    def overtaken(profile, texts):
        found = translate(profile, texts)
        term(desk, "open", "ouvrir")
        return found

    desk.parts.engine.translate = overtaken
    assert suggested(desk) == [("", "outdated")]


@pytest.mark.parametrize("options", [{}, {"model": 2}, {"glossary": [("lid", "capot")]}])
def test_a_restart_outdates_it_only_with_another_model_or_glossary(start, options):
    desk = Desk(start, "Open")
    suggested(desk)
    parts = start(weights=False, **options)
    client = parts.client()
    [segment] = client.get(f"/p/a/api/documents/{desk.document.id}").json()["segments"]
    assert segment["state"] == ("outdated" if options else "suggested")


def test_the_end_of_learning_in_the_background_outdates_it(start):
    desk = Desk(start, "Open")
    desk.parts.engine.behind = lambda _: 100
    assert suggested(desk) == [("Ouvrez", "suggested")]
    desk.parts.engine.behind = lambda _: 0
    desk.document.knowledge()
    assert desk.screen() == [("", "outdated")]


def test_a_remembered_sentence_yields_only_to_a_term_that_came_after_it(start):
    desk = Desk(start, "Open the cover\n\nLock the cover")
    translating_word_for_word(desk.parts, lambda: True)
    desk.parts.teach("a", ("Open the cover", "Levez le capot"))
    term(desk, "cover", "volet")
    desk.parts.teach("a", ("Lock the cover", "Fixez le dessus"))
    assert [text for text, _ in suggested(desk)] == ["Ouvrez le volet", "Fixez le dessus"]


def test_a_suggestion_is_shown_as_the_file_will_have_it(start):
    desk = Desk(start, '<p>Open <a href="x">the cover</a> now</p>', "a.html")
    desk.parts.teach("a", ("Open <a1>the cover</a1> now", "Ouvrez <a1></a1>le capot\nici"))
    assert suggested(desk) == [("Ouvrez <a1>le capot</a1> ici", "suggested")]
    assert desk.download() == '<p>Ouvrez <a href="x">le capot</a> ici</p>'


def test_a_document_of_journal_version_8_keeps_its_suggestions_until_the_next_change(
    start, tmp_path
):
    (tmp_path / "store").mkdir()
    with sqlite3.connect(tmp_path / "store" / "journal.sqlite") as connection:
        connection.executescript("".join(MIGRATIONS[:8]) + "PRAGMA user_version = 8;")
        connection.executescript(
            """INSERT INTO documents VALUES ('v3-1', 'a', 'a.txt', CAST('Go. Stop.' AS BLOB), '{}');
            INSERT INTO segments (document, number, source, given, typed, suggestion)
            VALUES ('v3-1', 0, 'Go.', '', 'Va.', 'Pars'), ('v3-1', 1, 'Stop.', '', NULL, 'Halte.');
            INSERT INTO post_edits
            (profile, time, source, target, origin, trains, place, source_key)
            VALUES ('a', '2020-02-02T00:00:00Z', 'Go.', 'Va.', 'page', 1, 'v3-1:0', 'Go.');"""
        )
    connection.close()
    parts = start()
    documents = Documents(parts.database, parts.engine, "a")
    [listed], document = documents.listed(), documents.open("v3-1")
    assert (listed["added"][:10], listed["confirmed"], listed["segments"]) == ("2020-02-02", 1, 2)
    assert download(document, document.revision, document.knowledge()) == b"Va. Halte.\n"
    parts.teach("a", ("Lid", "Capot"))
    assert [each.state for each in document.segments()] == ["confirmed", "outdated"]
