import json

import pytest

from nmt_keras_ol.adaptation.checks.marks import mark_findings
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.server.editor.documents import Documents
from nmt_keras_ol.server.editor.segment_views import word_count
from nmt_keras_ol.server.editor.suggestions import suggest
from nmt_keras_ol.server.store.migrations import MIGRATIONS
from nmt_keras_ol.server.store.records import NewRecord
from tests.formats.bilingual.helpers import po
from tests.server.desk import Desk

CROSSED = "A tag ends before it starts, or two pairs of tags cross"
LONG = "Open the cover. Remove the paper from the tray. Then clean the filter with a dry cloth."
CUT_SHORT = "Ouvrez le capot."
WHOLE = f"{CUT_SHORT} Retirez le papier du bac. Puis nettoyez le filtre avec un chiffon sec."
SPANS = '<sc id="1"/>a<ec startRef="1"/> <sc id="2"/>b<ec startRef="2"/>'


@pytest.mark.parametrize(
    ("source", "target", "messages"),
    [
        ("<b>a</b> <i>b</i>", "<i>b</i> <b>a</b> <none>", []),
        ("<b>a</b>", "<b>a", ["Missing: </b>"]),
        ("a<br/>", "a<br/><br/> {n}", ["Repeated: <br/>", "Not in the source: {n}"]),
        ("<b>a</b>", "</b>a<b>", [CROSSED]),
        ("<b>a</b> <i>b</i>", "<b>a <i></b>b</i>", [CROSSED]),
        (SPANS, '<sc id="2"/><sc id="1"/>a<ec startRef="2"/><ec startRef="1"/>', []),
        (SPANS, '<sc id="2"/>a<ec startRef="1"/> <sc id="1"/>b<ec startRef="2"/>', [CROSSED]),
        ("%s of %d", "%d sur %s", ["The program fills these in order: %s %d"]),
        ("%1$s of %2$d, {a} {b}", "%2$d sur %1$s, {b} {a}", []),
        (
            "See https://example.org/a",
            "Voir https://example.org/b",
            ["Missing: https://example.org/a"],
        ),
        ("50% off", "50 % de remise", []),
    ],
)
def test_marks(source, target, messages):
    assert [problem.message for problem in mark_findings(source, target)] == messages


def test_numbers_may_be_written_in_any_way_but_not_changed(start):
    rows = [
        ("1,500.5 mg", "1 500,5 mg"),
        ("2 trays on 05/03", "deux bacs le 3/5"),
        ("Three doses of 12", "3 doses de ١٢"),
        ("20 mg", "40 mg"),
    ]
    desk = Desk(start, "".join(f"{source}\t{target}\n" for source, target in rows), "a.tsv")
    assert desk.problems() == {3: ["Missing number: 20", "Number not in the source: 40"]}


def test_a_warning_holds_a_confirmation_until_it_is_accepted_for_that_text(start):
    desk = Desk(start, "Tray 2")
    assert desk.edit("confirm", 0, "Bac") == [("held", "Missing number: 2")]
    assert desk.screen() == [("Bac", "draft")]
    assert desk.edit("accept", 0, "Bac") == []
    assert (desk.screen(), desk.problems()) == ([("Bac", "confirmed")], {})
    desk.edit("type", 0, "Bacs")
    assert desk.problems() == {0: ["Missing number: 2"]}
    assert desk.edit("accept", 0, " ") == [("barred", "The translation is empty")]
    assert desk.problems() == {0: ["The translation is empty, so the file stays untranslated here"]}


def test_a_guess_stands_until_the_suggestion_is_mended(start):
    desk = Desk(start, po(f'msgid "{LONG}"\nmsgstr ""\n'), "a.po")
    desk.parts.teach("a", (LONG, CUT_SHORT))
    suggest(desk.document, desk.document.segments())
    [message] = desk.problems()[0]
    assert desk.edit("confirm", 0, CUT_SHORT) == [("held", message)]
    desk.edit("type", 0, CUT_SHORT.replace("capot", "couvercle"))
    desk.parts.teach("a", (LONG, WHOLE))
    suggest(desk.document, desk.document.segments())
    assert len(desk.problems()[0]) == 1
    assert desk.edit("confirm", 0, WHOLE) == []


@pytest.mark.parametrize("text", [CUT_SHORT, LONG], ids=["shorter", "copied"])
def test_no_guess_is_made_about_a_persons_own_wording(start, text):
    desk = Desk(start, po(f'msgid "{LONG}"\nmsgstr ""\n'), "a.po")
    desk.parts.teach("a", (LONG, WHOLE))
    suggest(desk.document, desk.document.segments())
    assert desk.edit("confirm", 0, text) == []
    message = f'msgid "{LONG}"\nmsgstr "{text}"\n'
    assert Desk(start, po(message), "a.po").problems() == {}
    assert Desk(start, po(f"#, fuzzy\n{message}"), "a.po").problems()


@pytest.mark.parametrize("singular", ["One file", "The file"])
def test_a_singular_may_have_the_placeholder_of_its_plural(start, singular):
    forms = 'msgstr[0] "%d fichier"\nmsgstr[1] "%d fichiers"\n'
    desk = Desk(start, po(f'msgid "{singular}"\nmsgid_plural "%d files"\n{forms}'), "a.po")
    assert desk.problems() == {}
    assert desk.edit("confirm", 0, "Un fichier") == []
    assert desk.edit("confirm", 0, "%s fichier") != []


def test_what_was_accepted_in_a_journal_of_version_5_stays_accepted(start):
    glossary = [("drum", "tambour")]
    desk = Desk(start, "Turn <b>drum</b> 2\tTournez le fût\n", "a.tsv", glossary=glossary)
    assert len(desk.problems()[0]) >= 3
    accepted = [
        ("tags", "Missing: <b> </b>"),
        ("numbers", "In words that are no longer ours"),
        ("terms", "The glossary has “tambour” for “drum”"),
    ]
    with desk.parts.database.transaction() as connection:
        desk.document.update(connection, 0, accepted=json.dumps(accepted))
        connection.execute(MIGRATIONS[5])
    parts = start(weights=False, glossary=[*glossary, ("turn", "pivotez")])
    desk.document = Documents(parts.database, parts.engine, "a").open(desk.document.id)
    assert desk.problems() == {0: ["The glossary has “pivotez” for “turn”"]}


def test_one_source_translated_two_ways(start):
    desk = Desk(start, "Open\n\nOpen\n\nOpen")
    desk.edit("confirm", 0, "Ouvrir")
    [(_, message)] = desk.edit("confirm", 1, "Ouvert")
    assert message == "The same source is confirmed elsewhere as “Ouvrir”"
    desk.edit("accept", 1, "Ouvert")
    assert desk.edit("confirm", 2, "Ouvrir") == []
    assert desk.problems() == {}


def test_contexts_may_translate_one_source_two_ways(start):
    messages = (f'msgctxt "{text}"\nmsgid "Open"\nmsgstr "{text}"\n\n' for text in "AB")
    assert Desk(start, po("".join(messages)), "a.po").problems() == {}


def test_the_glossary_is_checked_as_it_now_stands(start):
    rows = (
        "Clean the <b>drums</b>\tLavez les <b>Tambours</b>\nThe drum, the lid\tLe fût, le capot\n"
    )
    desk = Desk(start, rows + "The drummer\tLe batteur\n", "a.tsv", glossary=[("drum", "tambour")])
    drum, lid = "The glossary has “tambour” for “drum”", "The glossary has “couvercle” for “lid”"
    assert desk.problems() == {1: [drum]}
    client = desk.parts.client()
    added = client.put("/p/a/api/terms", json={"source": "lid", "target": "couvercle"}).json()
    assert desk.problems() == {1: [drum, lid]}
    client.delete("/p/a/api/terms?source=drum")
    assert desk.edit("confirm", 1, "Le fût, le capot") == [("held", lid)]
    client.delete(f"/p/a/api/post-edits/{added['id']}")
    assert desk.problems() == {}


def test_the_check_tells_apart_two_glossaries_whose_ids_have_the_same_sum(start):
    desk = Desk(start, "The drum\tLe fût\n", "a.tsv")
    engine, words = desk.parts.engine, ["drum", "ink", "lid", "tray", "key"]
    ids = engine.teach("a", [NewRecord(word, "x", None, "term", trains=False) for word in words])
    engine.undo("a", ids[1], ids[2])
    assert desk.problems()
    engine.redo("a", ids[1], ids[2])
    for number in ids[0], ids[3]:
        engine.undo("a", number, number)
    assert not desk.problems()


def test_a_learned_term_may_be_overruled_with_no_warning(start):
    desk = Desk(start, "Open the drum\n\nClose the drum")
    desk.edit("confirm", 0, "Ouvrez le tambour")
    assert desk.parts.engine.with_terms("a", TermFinder.terms) == [("drum", "tambour", "learned")]
    assert desk.edit("confirm", 1, "Fermez le fût") == []


def test_words_are_counted_without_tags_or_signs():
    assert word_count('Press <a href="x y">Start</a> - now, %s!') == 3
    assert word_count("開けます。 USB") == 5
