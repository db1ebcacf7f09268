"""A new version of a document, opened as a revision of the old one."""

import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.server.editor.versions.alignment import Sentence, aligned
from nmt_keras_ol.server.editor.versions.carrying import likely_earlier, revise
from tests.formats.bilingual.helpers import po
from tests.server.desk import Desk
from tests.server.schemas import valid_xliff_1


def revised(desk, content, name="a.txt"):
    earlier = desk.document
    desk.open(content, name)
    revise(desk.document, earlier)
    return [(each.source, each.text, each.state) for each in desk.document.segments()]


def sentences(text):
    """A bar parts them, and `=` gives a translation."""
    return [Sentence(s, translation=t) for s, _, t in (x.partition("=") for x in text.split("|"))]


@pytest.mark.parametrize(
    ("old", "new", "links"),
    [
        ("A|Open=1|B|C|Open=2|D", "C|Open|D|A|Open|B", "3s 4s 5s 0m 1m 2m"),
        ("A|Open=1|B|C|Open=2|D", "C|Open|D", "3s 4s 5s"),
        ("A|Open=1|B|C|Open=2|D", "Open|A|B|C|Open|D", "1c 0s 2s 3s 4s 5s"),
        ("A|Open=1|B|C|Open=2|D", "A|B|C|D|X|Open|Y", "0s 2s 3s 5s - 4c -"),
        ("A|Open=1|B|C|Open=1|D", "A|B|C|D|X|Open|Y", "0s 2s 3s 5s - 1m -"),
        ("A|Open the big lid now|B", "A|B|Open the small lid now", "0s 2s 1c"),
        ("A|Overview|B", "A|Summary|B", "0s 1c 2s"),
        ("A|Overview|B", "A|Summary|Index|B", "0s - - 2s"),
        ("Step 1 of it|Step 2 of it|A", "Step 3 of it|Step 4 of it|A", "0c 1c 2s"),
    ],
)
def test_sentences_are_found_by_their_text_and_context(old, new, links):
    found = aligned(sentences(old), new := sentences(new))
    told = [f"{found[n].old}{found[n].change[0]}" if n in found else "-" for n in range(len(new))]
    assert " ".join(told) == links


def test_splits_joins_drafts_and_accepted_warnings_come_back(start):
    text = "Open it. Close it.\n\nLock and press\n\nTray 2\n\nClean\n\nWait\n"
    desk = Desk(start, text)
    desk.join(0, 1)
    desk.split(2, "Lock ", part=99)
    for number, target in [(0, "Tout."), (2, "Un"), (99, "et deux"), (3, "Bac")]:
        desk.edit("accept", number, target)
    desk.edit("type", 4, "Brouillon")
    assert revised(desk, f"First\n\n{text}") == [
        ("First", "", "untranslated"),
        ("Open it. Close it.", "Tout.", "confirmed"),
        ("Lock", "Un", "confirmed"),
        ("and press", "et deux", "confirmed"),
        ("Tray 2", "Bac", "confirmed"),
        ("Clean", "Brouillon", "draft"),
        ("Wait", "", "untranslated"),
    ]
    assert desk.problems() == {}
    assert desk.download() == "First\n\nTout.\n\nUn et deux\n\nBac\n\nBrouillon\n\nWait\n"
    assert len(desk.parts.targets("a")) == 4


def test_a_changed_segment_has_its_old_source_and_translation_until_it_is_translated(start):
    desk = Desk(start, "Open the lid. Close the lid.\n\nLock and press it")
    desk.join(0, 1)
    desk.split(2, "Lock ", part=99)
    for number, target in [(0, "Tout."), (2, "Un"), (99, "et deux")]:
        desk.edit("accept", number, target)
    for _ in range(2):
        assert revised(desk, "Open the lid. Close the big lid.\n\nLock and press it now") == [
            ("Open the lid. Close the big lid.", "", "untranslated"),
            ("Lock and press it now", "", "untranslated"),
        ]
        assert [each.earlier for each in desk.document.segments()] == [
            ("changed", "Open the lid. Close the lid.", "Tout."),
            ("changed", "Lock and press it", "Un et deux"),
        ]


def test_joined_sentences_that_the_revision_parts_are_not_confirmed(start):
    desk = Desk(start, "Open it. Close it.")
    desk.join(0, 1)
    desk.edit("accept", 0, "Tout.")
    assert [row[2] for row in revised(desk, "Open it.\n\nClose it.")] == ["untranslated"] * 2
    assert {each.earlier.target for each in desk.document.segments()} == {"Tout."}


def test_a_catalogue_goes_by_context_and_keeps_what_the_client_has_translated_since(start):
    def catalogue(*messages):
        lines = (f'{f}msgctxt "{c}"\nmsgid "Open"\nmsgstr "{t}"\n\n' for f, c, t in messages)
        return po("".join(lines))

    desk = Desk(
        start,
        catalogue(("", "a", ""), ("", "b", "Vieux"), ("", "c", ""), ("", "d", "Fait")),
        "a.po",
    )
    for number, target in enumerate(["Ouvrir", "Ouvert", "Mien"]):
        desk.edit("accept", number, target)
    new = [("", "c", "Client"), ("", "b", "Vieux"), ("", "a", ""), ("#, fuzzy\n", "d", "Machine")]
    wanted = ["Client", "Ouvert", "Ouvrir", "Fait"]
    assert revised(desk, catalogue(*new), "a.po") == [("Open", t, "confirmed") for t in wanted]
    assert [line[8:-1] for line in desk.download().splitlines() if "msgstr" in line][-4:] == wanted


def test_a_changed_source_is_not_confirmed_on_the_word_of_its_file(start):
    def catalogue(source):
        return po(f'msgid "{source}"\nmsgstr "Ouvrez le capot"\n')

    desk = Desk(start, catalogue("Open the lid"), "a.po")
    for _ in range(2):
        found = revised(desk, catalogue("Never open the lid"), "a.po")
        assert found == [("Never open the lid", "Ouvrez le capot", "draft")]
    assert "#, fuzzy" in desk.download()
    desk.edit("accept", 0, "Ouvrez le capot")
    assert revised(desk, catalogue("Never open the lid"), "a.po")[0][2] == "confirmed"


def test_only_a_document_with_work_in_it_is_offered_and_only_an_untouched_one_revised(start):
    desk = Desk(start, "Open. Close. Lock.")
    first = desk.document
    desk.open("Open. Close. Press.")
    assert likely_earlier(desk.document) is None
    desk.edit("type", 0, "Un")
    assert likely_earlier(first)["id"] == desk.document.id
    with pytest.raises(InputError, match="has begun"):
        revise(desk.document, first)
    for _ in range(2):
        revise(first, desk.document)
    assert first.revises["removed"] == 0
    desk.open("Other. Words. Open.")
    assert likely_earlier(desk.document) is None


def test_a_segment_that_is_no_longer_locked_is_left_to_the_machine(start):
    unit = '<trans-unit id="1" translate="{}"><source>Open</source></trans-unit>'
    desk = Desk(start, valid_xliff_1(unit.format("no")), "a.xlf")
    revised(desk, valid_xliff_1(unit.format("yes")), "a.xlf")
    assert desk.document.segment(0).own_text is None
    assert desk.problems() == {}
