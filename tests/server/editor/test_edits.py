"""A segment's states, on the server and in the download."""

import polib
import pytest
from lxml import etree

from nmt_keras_ol.server.editor.download import OutdatedPage, download
from nmt_keras_ol.server.editor.suggestions import suggest
from tests.formats.bilingual.helpers import DATA, document, po, tmx, tu, xliff_2
from tests.server.desk import Desk
from tests.server.schemas import assert_compiles, assert_valid_xliff, valid_xliff_1

WORDS = ["Open", "Close", "Lock", "Clean", "Press"]
FILES = {
    "1.xlf": valid_xliff_1(
        '<trans-unit id="a"><source>Done</source><target state="final">Fait</target></trans-unit>'
        + "".join(f'<trans-unit id="{w}"><source>{w}</source></trans-unit>' for w in WORDS)
    ),
    "2.xlf": xliff_2(
        '<segment state="final"><source>Done</source><target>Fait</target></segment>'
        + "".join(f"<segment><source>{word}</source></segment>" for word in WORDS)
    ),
    "a.po": po(
        'msgid "Done"\nmsgstr "Fait"\n\n' + "".join(f'msgid "{w}"\nmsgstr ""\n\n' for w in WORDS)
    ),
    "a.csv": "en,fr,status\nDone,Fait,\n" + "".join(f"{word},,\n" for word in WORDS),
}


@pytest.mark.parametrize("name", FILES)
def test_each_state_reaches_the_file(start, name):
    desk = Desk(start, FILES[name], name)
    desk.edit("type", 0, "Refait")
    desk.edit("confirm", 1, "Un & <deux>")
    desk.edit("confirm", 2, "Deux")
    desk.edit("type", 2, "Deux bis")
    desk.edit("type", 3, "Trois")
    suggest(desk.document, desk.document.segments()[3:5])
    texts, states = zip(*desk.screen(), strict=True)
    assert texts == ("Refait", "Un & <deux>", "Deux bis", "Trois", "Nettoyez", "")
    assert states == ("changed", "confirmed", "changed", "draft", "suggested", "untranslated")
    content = desk.download()
    in_file = ["draft", "confirmed", "draft", "draft", "draft", "untranslated"]
    assert [e[1:3] for e in document(content, name).entries] == [*zip(texts, in_file, strict=True)]
    if name.endswith(".xlf"):
        assert content.count("mt-suggestion") + content.count("mt:needs-review") == 1
        assert_valid_xliff(content.encode())
    elif name.endswith(".po"):
        assert len(polib.pofile(content).fuzzy_entries()) == 4
        assert_compiles(content.encode())
    else:
        assert content.count("machine draft") == 1


def test_a_persons_draft_is_no_machines_in_trados(start):
    desk = Desk(start, (DATA / "locked.sdlxliff").read_bytes(), "a.sdlxliff")
    desk.edit("type", 2, "Autre")
    marks = list(etree.fromstring(desk.download().encode()).iter("{*}seg"))[2]
    assert (marks.get("conf"), marks.get("origin")) == ("Draft", "interactive")


def test_a_memory_gets_only_what_was_confirmed(start):
    desk = Desk(start, tmx(tu(en="Open"), tu(en="Close")), "a.tmx")
    desk.edit("confirm", 0, "Un")
    desk.edit("type", 0, "Un bis")
    desk.edit("type", 1, "Deux")
    assert [entry.target for entry in document(desk.download(), "a.tmx").entries] == ["Un", ""]


def test_an_edit_that_comes_again_or_late_does_nothing(start):
    desk = Desk(start, "Open")
    desk.edit("confirm", 0, "Un", serial=1)
    desk.edit("undo", 0, "Un", serial=2)
    desk.edit("confirm", 0, "Un", serial=1)
    desk.edit("type", 0, "U", serial=2)
    assert desk.screen() == [("Un", "draft")]
    assert desk.parts.targets("a") == []


def test_only_a_text_that_its_overwriter_never_saw_is_kept_aside(start):
    desk = Desk(start, "Open")
    desk.edit("type", 0, "A")
    desk.edit("type", 0, "AB", base=None)
    desk.edit("type", 0, "ABC", writer="two")
    desk.edit("type", 0, "ABX", base="AB")
    assert (desk.screen(), desk.document.segment(0).displaced) == ([("ABX", "draft")], ["ABC"])
    desk.edit("dismiss", 0, "ABC")
    assert desk.document.segment(0).displaced == []


def test_an_undo_in_the_history_outdates_the_pages_revision(start):
    desk = Desk(start, "Open")
    desk.edit("confirm", 0, "Un")
    revision = desk.document.revision
    desk.parts.engine.undo("a", 1, 1)
    with pytest.raises(OutdatedPage):
        download(desk.document, revision)
