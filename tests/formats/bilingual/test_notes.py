import re

import polib
import pytest
from lxml import etree

from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import DATA, document, po, xliff_1, xliff_2
from tests.server.schemas import assert_compiles, assert_valid_xliff, valid_xliff_1

AWKWARD = 'Missing: <b> & "]]>\nmsgid "x"\r\x1b[2J\x00 C:\\'
TAMED = 'Missing: <b> & "]]> msgid "x" [2J  C:\\'
GO, STOP = (f"<segment><source>{text}</source></segment>" for text in ("Go", "Stop"))
MARKS = '<mrk mtype="seg" mid="7">Go</mrk> <mrk mtype="seg" mid="8">Stop</mrk>'
PLURAL = '#, c-format\nmsgid "%d lid"\nmsgid_plural "%d lids"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def unit(inside="", attributes=""):
    return f'<trans-unit id="u1"{attributes}><source>Go</source>{inside}</trans-unit>'


VALID = {
    "bare.xlf": valid_xliff_1(unit()),
    "noted.xlf": valid_xliff_1(unit("\n <target/>\n <note>A verb</note>\n")),
    "cut.xlf": valid_xliff_1(unit(f"<seg-source>{MARKS}</seg-source>")),
    "bare-2.xlf": xliff_2(GO + STOP),
    "noted-2.xlf": xliff_2(f"\n <notes>\n  <note>A verb</note>\n </notes>\n {GO}"),
    "data-2.xlf": xliff_2(f'\r\n <originalData><data id="d">x</data></originalData>{GO}'),
    "prefixed-2.xlf": re.sub("<(/?)", r"<\1x:", xliff_2(GO)).replace("xmlns=", "xmlns:x="),
    "printer-2.0.xlf": (DATA / "printer-2.0.xlf").read_text(),
    "plural.po": po(f'# Mine\n#: a.c:1\nmsgid "Go"\nmsgstr ""\n\n{PLURAL}').replace("\n", "\r\n"),
    "printer.po": (DATA / "printer.po").read_text(),
}
FILES = VALID | {
    "half-done.sdlxliff": (DATA / "half-done.sdlxliff").read_text(),
    "a.mqxliff": xliff_1(unit("<target/>", ' mq:status="NotStarted"')),
    "a.mxliff": xliff_1(unit("<target/><m:tunit-metadata/>", ' m:confirmed="0"')),
}


def drafted(content, name, *notes):
    opened = document(content, name)
    drafts = {n: opened.entries[n].source + "s" for n in opened.to_fill()}
    return opened.filled({n: Filling(text, False, notes=notes) for n, text in drafts.items()})


def our_notes(content, name):
    if name.endswith(".po"):
        return re.findall(r"^# nmt-keras-ol: (.*?)\r?$", content.decode(), re.MULTILINE)
    notes = etree.fromstring(content).iter("{*}note")
    return [note.text for note in notes if "nmt-keras-ol" in note.attrib.values()]


@pytest.mark.parametrize("name", VALID)
def test_a_file_with_notes_is_valid_whatever_they_say(name):
    content = drafted(FILES[name], name, AWKWARD, "Second")
    assert TAMED in our_notes(content, name)[0]
    assert document(content, name).entries == document(drafted(FILES[name], name), name).entries
    if name.endswith(".po"):
        assert_compiles(content)
        assert not re.search(rb"(?m)^#.*\\\r?$", content)
    else:
        assert_valid_xliff(content)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("filling", [Filling("Va", True), Filling("Va", False, typed=True)])
def test_a_persons_text_leaves_no_trace_of_the_notes(name, filling):
    fillings = dict.fromkeys(document(FILES[name], name).to_fill(), filling)
    noted, bare = drafted(FILES[name], name, "One", "Two"), drafted(FILES[name], name)
    assert len(our_notes(noted, name)) == 2 * len(fillings)
    assert document(noted, name).filled(fillings) == document(bare, name).filled(fillings)


@pytest.mark.parametrize("name", FILES)
def test_filling_again_piles_nothing_up(name):
    once = drafted(FILES[name], name, "Old")
    assert drafted(once, name, "New") == once
    blank = dict.fromkeys(document(FILES[name], name).to_fill(), Filling("", False, typed=True))
    again = drafted(document(once, name).filled(blank), name, "New")
    assert our_notes(again, name) == [n.replace("Old", "New") for n in our_notes(once, name)]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("cut.xlf", "Segment 7", "Segment 8"),
        ("bare-2.xlf", "Segment 1", "Segment 2"),
        ("plural.po", "Form 0", "Form 1"),
    ],
)
def test_a_note_names_its_segment_and_goes_with_it(name, first, second):
    content = drafted(FILES[name], name, "Odd")
    assert our_notes(content, name)[-2:] == [f"{first}: Odd", f"{second}: Odd"]
    opened = document(content, name)
    content = opened.filled({len(opened.entries) - 1: Filling("%d", True)})
    assert our_notes(content, name)[-1] == f"{first}: Odd"


def test_notes_go_with_a_draft_that_was_confirmed_or_emptied_in_another_tool():
    noted = drafted(po('msgid "Go"\nmsgstr ""\n'), "a.po", "Old")
    assert our_notes(drafted(noted.replace(b"#, fuzzy\n", b""), "a.po"), "a.po") == []
    assert our_notes(drafted(noted.replace(b"Gos", b""), "a.po", "New"), "a.po") == ["New"]
    for name in ("bare.xlf", "bare-2.xlf", "noted-2.xlf"):
        emptied = re.sub(rb"(Go|Stop)s<", b"<", drafted(FILES[name], name, "Old"))
        again = drafted(emptied, name, "New")
        assert again == drafted(FILES[name], name, "New")


def test_a_po_note_follows_the_translators_own_and_keeps_the_charset():
    content = po('# Café\n#. Menu\nmsgid "Go"\nmsgstr ""\n').replace("UTF-8", "ISO-8859-1")
    written = drafted(content.encode("latin-1"), "a.po", "“é” or “Ж”").decode("latin-1")
    assert '# Café\n# nmt-keras-ol: "é" or "?"\n#. Menu\n#, fuzzy\nmsgid' in written


def test_a_catalogue_with_no_header_gets_it_before_the_first_note():
    [entry] = polib.pofile(drafted('msgid "Gé"\nmsgstr ""\n', "a.po", "Odd").decode())
    assert (entry.tcomment, entry.fuzzy) == ("nmt-keras-ol: Odd", True)


def test_an_entry_says_where_it_is():
    assert document(FILES["cut.xlf"], "a.xlf").place(1) == "segment 2, unit u1"
    assert document("en,fr\n\nGo,\n", "a.csv").place(0) == "line 3"
    assert document("Go. Stop.", "a.txt").place(1) == "segment 2"
