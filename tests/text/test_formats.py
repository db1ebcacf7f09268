import io

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from nmt_keras_ol import InputError, read_pairs
from nmt_keras_ol.text.formats.base import Filling
from nmt_keras_ol.text.formats.tmx import tmx_file
from nmt_keras_ol.text.pair_files import open_document, pairs_in
from tests.support import ROOT

DATA, EN_FR = ROOT / "tests" / "data", ("en", "fr")
PAIRS = {
    "printer.tmx": [("Open the <b>cover</b>.", "Ouvrez le <b>capot</b>."), ("A & B", "A et B é")],
    "printer.xlf": [("Open the cover.", "Ouvrez l'étui.")],
    "printer-2.0.xlf": [("Open the cover.", "Ouvrez l'étui.")],
    "printer.po": [("Open the cover.", "Ouvrez l'étui."), ("%d tray", "%d bac")],
}


def pairs(content, name, languages=EN_FR):
    content = content.encode() if isinstance(content, str) else content
    return list(pairs_in(io.BytesIO(content), name, languages, "utf-8"))


def filled(name, reviewed=False, content=None, translate=str.upper):
    document = open_document(content or (DATA / name).read_bytes(), name, EN_FR, "utf-8")
    empty = {n: entry.source for n, entry in enumerate(document.entries) if not entry.target}
    return document.filled({n: Filling(translate(text), reviewed) for n, text in empty.items()})


@pytest.mark.parametrize("name", PAIRS)
def test_pairs_are_the_same_however_the_file_was_saved(name):
    text = (DATA / name).read_text(encoding="utf-8")
    assert list(read_pairs(DATA / name, "EN-us", "fr_FR")) == PAIRS[name]
    assert pairs("\ufeff" + text.replace("\n", "\r\n"), name.upper()) == PAIRS[name]
    assert pairs(text.replace("UTF-8", "windows-1252").encode("cp1252"), name) == PAIRS[name]
    assert pairs(text, name, ("fr", "en")) == [pair[::-1] for pair in PAIRS[name]]
    assert pairs(text, name, ("en", "it")) == []
    if not name.endswith(".po"):
        assert pairs(text.replace("UTF-8", "UTF-16").encode("utf-16"), name) == PAIRS[name]


@pytest.mark.parametrize(
    "text",
    [
        'Say "hi"\tDites, « salut »\n\nAlone\t\n',
        '\ufeff"Say ""hi"""\t"Dites, « salut »"\t\r\n\t\t\r\n',
        'id\tFR-fr\tEN\n7\tDites, « salut »\tSay "hi"\n',
    ],
)
def test_tab_separated_text_as_typed_and_as_a_spreadsheet_saves_it(text):
    assert pairs(text, "a.tsv") == [('Say "hi"', "Dites, « salut »")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tb\nc d\n", "a.tsv, line 2: expected a source, a tab"),
        ("a.tsv", "7\ta\tb\n", "a.tsv, line 1 has more than two columns"),
        ("a.tmx", "<tmx>\n<tu></tmx>", "a.tmx, line 2: bad XML"),
        ("a.tmx", "", "a.tmx, line 1: bad XML"),
        ("a.xlf", "<html/>", "a.xlf is not XLIFF"),
        ("a.po", 'msgid "a"\nnonsense\n', "a.po, line 2: not valid PO"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content, name)


@pytest.mark.parametrize("root", ["tmx", "xliff"])
def test_no_entity_is_resolved(root, tmp_path):
    (tmp_path / "secret").write_text("private")
    (dtd := tmp_path / "outside.dtd").write_text('<!ENTITY e "private">')
    body = f'<{root}><tu><tuv xml:lang="en"><seg>&e;</seg></tuv></tu></{root}>'
    for doctype in (f'[<!ENTITY e SYSTEM "{tmp_path}/secret">]', f'SYSTEM "{dtd}"'):
        with pytest.raises(InputError, match=r"(never|not) resolved"):
            pairs(f"<!DOCTYPE {root} {doctype}>{body}", f"a.{root}")


TEXT = st.text(st.sampled_from("a<>&\"'é\n]😀 "), min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(TEXT, TEXT), max_size=4))
def test_exported_tmx_reads_back(wanted):
    assert pairs(tmx_file(wanted, EN_FR), "a.tmx") == wanted


def test_xliff_1_gets_its_empty_segments_and_nothing_else_changes():
    def translate(text):
        return text.replace("Press", "1 < 2 &").replace("Wait", "Attendez")

    before = etree.parse(DATA / "printer.xlf")
    after = etree.fromstring(filled("printer.xlf", translate=translate))
    new = after.xpath("//*[@state='needs-review-translation']")
    assert ["".join(target.itertext()) for target in new] == ["1 < 2 & Start<br>.", "Attendez. Go."]
    assert [[child.get("id") or child.get("mid") for child in target] for target in new] == [
        ["1", "2"],
        ["a", "b"],
    ]
    for target in new:
        target.getprevious().tail = target.tail
        target.getparent().remove(target)
    assert etree.tostring(after, method="c14n") == etree.tostring(before, method="c14n")


@pytest.mark.parametrize("name", ["printer.xlf", "printer-2.0.xlf", "printer.po"])
def test_only_reviewed_targets_become_pairs(name):
    assert pairs(filled(name), name) == PAIRS[name]
    assert len(pairs(filled(name, reviewed=True), name)) == len(PAIRS[name]) + 2


@given(
    st.lists(st.sampled_from(['<g id="1">', "</g>", '<ph id="2"/>', "<i>", "é\x01"]), max_size=6)
)
def test_xliff_stays_well_formed_whatever_is_done_to_the_tags(parts):
    content = filled("printer.xlf", translate=lambda _: "".join(parts))
    [target] = etree.fromstring(content).xpath("//*[@id='tags']/*[local-name()='target']")
    assert len(list(target.iter())) == 1 + len({'<g id="1">', '<ph id="2"/>'} & set(parts))
    assert "".join(target.itertext()).count("<i>") == parts.count("<i>")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_po_gets_fuzzy_translations_and_keeps_its_other_lines(ending, tmp_path):
    before = (DATA / "printer.po").read_bytes().replace(b"\n", ending)
    (tmp_path / "out.po").write_bytes(after := filled("printer.po", content=before))
    new = {e.msgid: e for e in polib.pofile(str(tmp_path / "out.po")).fuzzy_entries()}
    assert new['Say "hi"\n'].msgstr == 'SAY "HI"\n'
    assert new["%s lid"].msgstr_plural == {0: "%S LID", 1: "%S LIDS"}
    assert new["%s lid"].flags == ["fuzzy", "c-format"]
    lost = [line for line in before.split(ending) if line not in after.split(ending)]
    assert lost == [b"#, c-format", b'msgstr[0] ""', b'msgstr[1] ""']
    assert after.count(b"\n") == after.count(ending)


def test_po_turns_to_utf_8_when_its_charset_is_too_small():
    content = (DATA / "printer.po").read_text("utf-8").replace("UTF-8", "ISO-8859-1")
    after = filled("a.po", True, content.encode("latin-1"), lambda _: "cœur")
    assert {"cœur", "Ouvrez l'étui."} <= {target for _, target in pairs(after, "a.po")}


def test_plain_text_keeps_its_layout_and_no_cell_becomes_a_formula():
    text = b"Ask Dr. Lid, e.g. Now. Then go!\n\n  Stop\n"
    assert filled("a.txt", content=text, translate=lambda s: f"[{s}]") == (
        b"[Ask Dr. Lid, e.g. Now.] [Then go!]\n\n  [Stop]\n"
    )
    assert filled("a.tsv", content=b"a\tb\nc\t\n", translate=lambda _: "=1") == b"a\tb\nc\t =1\n"
