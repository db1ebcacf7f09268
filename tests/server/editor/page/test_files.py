"""What is opened, checked and downloaded."""

import re

import polib
import pytest
from playwright.sync_api import expect

from tests.formats.bilingual.helpers import DATA, po, xliff_2
from tests.formats.documents.helpers import sources
from tests.formats.documents.test_every_format import FILES
from tests.server.desk import confirm, downloaded
from tests.server.schemas import assert_compiles, assert_valid_xliff, valid_xliff_1

TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Content-Transfer-Encoding: 8bit\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. Shown in the status bar
#: save.c:12
#, c-format
msgctxt "status"
msgid "Saved %d file"
msgid_plural "Saved %d files"
msgstr[0] ""
msgstr[1] ""
"""


def test_the_download_has_what_the_screen_has_and_says_what_is_unfinished(tab):
    tab.open("Open the cover. Lock the tray. " + "Clean the filter. " * 7)
    tab.write("Un", "Enter")
    tab.write("Deux")
    tab.go_to(1)
    tab.write("Un, revu")
    tab.go_to(2)
    unfinished = tab.ask_to_download()
    expect(unfinished).to_contain_text("1 segment changed since being confirmed")
    expect(unfinished).to_contain_text("1 segment in draft")
    expect(unfinished).to_contain_text("untranslated")
    tab.page.click("#translate-rest")
    expect(unfinished).to_contain_text("7 segments suggested")
    assert tab.screen()[:2] == [("Un, revu", "changed"), ("Deux", "draft")]
    wanted = "Un, revu Deux " + "Nettoyez le filtre. " * 7 + "\n"
    assert tab.download("#download-anyway").decode() == wanted


def test_a_change_that_the_page_has_not_seen_stops_the_download(tab):
    tab.open()
    tab.ask_to_download()

    def change_it_first(route):
        confirm(tab.server.http, f"p/{tab.profile}/api/documents/{tab.document}", 2, "Ailleurs")
        route.continue_()

    tab.page.route(re.compile("/file"), change_it_first, times=1)
    tab.page.click("#download-anyway")
    expect(tab.page.locator("#download-progress")).to_contain_text("just changed elsewhere")
    assert tab.screen()[2] == ("Ailleurs", "confirmed")
    assert tab.download("#download-anyway").endswith(b" Ailleurs\n")


def test_pasted_text_is_cut_as_a_reader_would_and_can_be_split_and_joined(tab):
    lines = ["Open tray 2.", "Remove it.", 'Select "Copy."', "It can't.", "10. Check Fig. A now."]
    tab.start()
    tab.page.fill("#pasted", " ".join(lines[:4]) + "\n10. Check Fig. A\nnow.")
    tab.page.click("#translate")
    sources = tab.page.locator(".source")
    expect(sources).to_have_text(lines)
    tab.write("Bac 2", "Enter")
    tab.write("Deux", "Alt+ArrowUp", "Control+j")
    expect(sources).to_have_text(["Open tray 2. Remove it.", *lines[2:]])
    assert tab.screen()[0] == ("Bac 2 Deux", "draft")
    tab.press("Control+z")
    expect(sources).to_have_text(lines)
    assert tab.screen()[:2] == [("Bac 2", "confirmed"), ("Deux", "draft")]
    tab.press("Control+e")
    tab.page.get_by_label("Split before tray").click()
    expect(sources).to_have_text(["Open", "tray 2.", *lines[1:]])
    tab.press("Alt+ArrowDown")
    tab.write("et demi")
    assert tab.download_unfinished().startswith(b"Bac 2 et demi Deux ")


def test_broken_marks_warn_until_mended_or_accepted_and_are_never_reused(tab):
    content = po('msgid "Press <b>%s</b> of %d"\nmsgstr ""\n\nmsgid "Close"\nmsgstr ""\n')
    tab.open(content, "a.po", "Pressez <b>%s</b> sur %d")
    expect(tab.row(1).locator(".source .chip")).to_have_text(["<b>", "%s", "</b>", "%d"])
    problems = tab.page.locator("#problems")
    tab.write("<b>%s</b>", "Backspace", "Enter")
    expect(tab.box).to_have_value("<b>%s")
    expect(problems).to_have_text("Missing: </b> %d")
    tab.press("F9", "F9")
    expect(tab.box).to_have_value("<b>%s</b>%d")
    expect(problems).to_be_empty()
    tab.write("<b><b>%s</b> %d", "Enter")
    expect(problems).to_have_text("Repeated: <b>")
    tab.write("<b>%d</b> %s")
    expect(problems).to_have_text("The program fills these in order: %s %d")
    tab.press("Enter")
    assert tab.learned() == []
    expect(tab.ask_to_download()).to_contain_text("1 segment with warnings")
    tab.page.click("#review-first")
    tab.page.click("#review-bar [value=warnings]")
    expect(tab.page.locator(".row")).to_have_count(1)
    tab.box.press("Control+Enter")
    assert tab.learned() == ["<b>%d</b> %s"]
    other = tab.api("POST", "documents?name=b.po", content=content).json()["id"]
    filled = polib.pofile(
        downloaded(tab.server.http, f"p/{tab.profile}/api/documents/{other}").text
    )
    assert filled[0].msgstr == "Pressez <b>%s</b> sur %d"


def test_a_suggestion_shows_its_findings_until_it_is_mended(tab):
    tab.teach("Open tray 2.", "Ouvrez le bac.")
    tab.open("Open tray 2. Close the cover.", first="Ouvrez le bac.")
    problems = tab.page.locator("#problems")
    expect(problems).to_have_text("Missing number: 2")
    tab.press("Enter")
    tab.expect_state(1, "suggested")
    tab.write("Ouvrez le bac 2.")
    expect(problems).to_be_empty()
    tab.press("Enter")
    tab.expect_state(1, "confirmed")
    expect(tab.row(1).locator("li")).to_have_count(0)


def test_a_completion_shows_its_findings(tab):
    tab.teach("Open tray 2.", "Ouvrez le bac.")
    tab.open("Open tray 2.", first="Ouvrez le bac.")
    tab.keyboard.type("Ou")
    expect(tab.page.locator("#completion small")).to_have_text("Missing number: 2")


def test_rows_that_are_translated_for_the_download_show_their_findings(tab):
    tab.teach("Lock tray 2.", "Bloquez le bac.")
    sources = [f"Open tray {number}." for number in range(8)] + ["Lock tray 2."]
    tab.open(po("".join(f'msgid "{s}"\nmsgstr ""\n\n' for s in sources)), "a.po", "Ouvrez bac 0.")
    unfinished = tab.ask_to_download()
    tab.page.click("#translate-rest")
    expect(unfinished).to_contain_text("1 segment with warnings")
    expect(tab.row(9).locator(".problems")).to_have_text("Missing number: 2")
    notes = [each.tcomment for each in polib.pofile(tab.download("#download-anyway").decode())]
    assert notes == [""] * 8 + ["nmt-keras-ol: Missing number: 2"]


@pytest.mark.parametrize("server", [None, "stopped"], indirect=True)
def test_a_check_that_fails_after_the_page_has_moved_on_is_told(tab, server):
    tab.open("Open tray 2. Close the cover.", first="Ouvrez bac 2.")
    server.is_hanging = True
    tab.write("Bac 3", "Enter")
    server.is_hanging = False
    expect(tab.notices).to_contain_text("Segment 1 was not confirmed. Missing number: 2")
    tab.expect_state(1, "draft")
    tab.notices.get_by_text("Confirm anyway").click()
    tab.expect_state(1, "confirmed")
    expect(tab.page.locator(".warning")).to_have_count(0)


def test_reordered_spans_of_xliff_2_keep_their_ends(tab):
    a, b = '<sc id="1"/>a<ec startRef="1"/>', '<sc id="2"/>b<ec startRef="2"/>'
    notes = "<notes><note>Keep it short</note></notes>"
    tab.open(xliff_2(f"{notes}<segment><source>{a} {b}</source></segment>"), "a.xlf", f"{a} {b}")
    expect(tab.row(1)).to_contain_text("Note Keep it short")
    tab.write(f"{b} {a}", "Enter")
    content = tab.download()
    assert f"<target>{b} {a}</target>" in content.decode()
    assert_valid_xliff(content)


def test_a_template_shows_its_context_and_downloads_as_a_catalogue_that_compiles(tab):
    tab.open(TEMPLATE, "a.pot", "Enregistré %d fichier")
    for text in ("For 0, 1", "Context status", "Shown in the status bar", "save.c:12", "c-format"):
        expect(tab.row(1)).to_contain_text(text)
    tab.press("Enter")
    for label, note in [(2, "For 1000000"), (3, "For 2, 3, 4…")]:
        expect(tab.row(label)).to_contain_text(note)
        expect(tab.box).to_have_value("Enregistré %d fichiers")
        tab.press("Enter")
    content = tab.download()
    assert tab.downloaded_name == "a.po"
    assert polib.pofile(content.decode()).percent_translated() == 100
    assert_compiles(content)


def test_a_files_own_states_and_notes_are_shown(tab):
    tab.open(po('#, fuzzy\nmsgid "Go"\nmsgstr "Va"\n'), "a.po", "Va")
    expect(tab.row(1)).to_contain_text("Flags fuzzy")
    tab.expect_state(1, "draft")
    unit = (
        '<trans-unit id="1" resname="menu.go"><source>Go</source><note>A verb</note></trans-unit>'
    )
    tab.open(valid_xliff_1(unit), "a.xlf", "Go")
    expect(tab.row(1).locator("small")).to_have_text(["Name menu.go", "Note A verb"])
    tab.open((DATA / "locked.sdlxliff").read_bytes(), "a.sdlxliff")
    assert [state for _, state in tab.screen()] == ["suggested", "locked", "confirmed", "draft"]
    tab.press("Enter")
    expect(tab.box).to_have_value("Brouillon automatique.")


def test_what_stays_untranslated_is_counted_under_the_documents_name(tab):
    tab.open('<p>Open the cover.</p><p translate="no">Acme</p>', "a.html")
    notice, name = tab.page.locator("#left-out"), tab.page.locator("#name")
    expect(notice).to_contain_text("Not translated: 1 passage")
    assert notice.bounding_box()["x"] == name.bounding_box()["x"]


def test_a_file_of_another_kind_is_named_for_what_it_is(tab):
    tab.start()
    for name, content, message in [
        ("a.png", b"\x89PNG\r\n\x1a\n\0\xff", "a.png is a picture: get its text"),
        ("a.rtf", b"{\\rtf1 Open}", "a.rtf is RTF: open it"),
        ("a.xml", valid_xliff_1(""), "a.xml is XLIFF: end its name with .xlf"),
        ("a.txt", "Café".encode("cp1252"), "a.txt is not UTF-8 text (line 1). Save"),
    ]:
        tab.choose("#file", name, content)
        expect(tab.notices).to_contain_text(message)
    assert tab.api("GET", "documents").json() == []


@pytest.mark.parametrize("name", ["a.docx", "d.html", "f.srt"])
def test_a_document_opens_and_downloads(tab, name):
    tab.start()
    tab.choose("#file", name, FILES[name]())
    expect(tab.box).to_be_focused()
    tab.press("Control+Shift+s", "Control+Home")
    tab.keyboard.type("Voici ")
    tab.press("Control+Enter")  # The rest is still in English.
    tab.expect_state(1, "confirmed")
    [(text, _), *_], content = tab.download_in_any_state()
    assert text.startswith("Voici ") and text in sources(content, name)


def test_find_replace_and_the_filter(tab):
    tab.open("Open the <cover>cover</cover>. Lock the tray.\n\nClose the cover.", first=None)
    expect(tab.row(3)).to_contain_text("Fermez le capot.")
    tab.write("Le <cover>cover</cover>.", "Enter")
    expect(tab.page.locator("#progress")).to_have_text("1 of 3 segments confirmed · 3 of 9 words")
    tab.press("Control+f")
    tab.keyboard.type("COVER")
    expect(tab.page.locator(".number")).to_have_text(["1", "3"])
    tab.page.fill("#replacement", "$& dos")
    tab.page.click("#replace-all")
    assert tab.screen()[0] == ("Le <cover>$& dos</cover>.", "changed")
    tab.page.fill("#find", "le <cover>")
    expect(tab.page.locator(".number")).to_have_text(["1"])
    tab.page.fill("#find", "")
    expect(tab.page.locator(".number")).to_have_text(["1", "2", "3"])
    tab.page.select_option("#filter", "changed")
    expect(tab.page.locator(".number")).to_have_text(["1"])
    tab.box.press("Control+z")
    tab.expect_state(1, "confirmed")
