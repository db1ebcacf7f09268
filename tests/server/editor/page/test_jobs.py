"""A job after its first draft: revision, review and delivery."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.formats.documents.helpers import part
from tests.formats.documents.samples import p, r, word
from tests.formats.documents.test_tag_order import (
    HTML,
    WORD,
    as_typed,
    in_html,
    in_word,
    without_styles_of_marks,
)

THINGS = ["cover", "tray", "filter", "drum", "lid", "cable", "lever", "panel", "roller", "screen"]
VERBS = ["Open", "Close", "Lock", "Clean", "Press"]
SIDES = ["left", "right", "upper", "lower"]


def in_paragraphs(sentences):
    return word("".join(p(r(sentence)) for sentence in sentences))


def paragraphs_of(content):
    return ["".join(each.itertext()) for each in part(content, "word/document.xml").iter("{*}p")]


def test_a_revision_of_200_segments_with_10_changed_and_5_moved(tab):
    old = [f"{verb} the {side} {thing}." for thing in THINGS for verb in VERBS for side in SIDES]
    old[50] = old[150] = "Open"
    targets = [f"Traduction {number}" for number in range(200)]
    tab.open(in_paragraphs(old), "guide.docx", None)
    edits = [dict(serial=n + 1, action="accept", number=n, text=t) for n, t in enumerate(targets)]
    tab.api("POST", f"documents/{tab.document}/edits?since=0", json=dict(writer="a", edits=edits))
    new, changed = list(zip(old, targets, strict=True)), range(7, 200, 20)
    for number in changed:
        new[number] = old[number].replace(".", " slowly."), None
    for start, end in [(2, 190), (30, 100), (120, 12), (170, 60), (199, 0)]:
        new.insert(end, new.pop(start))
    tab.start()
    tab.choose("#file", "guide.docx", in_paragraphs(source for source, _ in new))
    expect(tab.page.locator("#resemblance")).to_contain_text("94% of its segments are in guide")
    tab.press("Enter")
    expect(tab.page.locator("#progress")).to_contain_text("190 of 200 segments confirmed")
    counts = "190 unchanged (5 moved) · 10 changed (50 words) · 0 new · 0 removed"
    expect(tab.page.locator("#revised")).to_contain_text(counts)
    tab.page.click("#show-revised")
    for selector, wanted in {
        ".badge": ["Source changed"] * 10,
        ".old-source": [old[number] for number in changed],
        ".difference ins": [" slowly"] * 10,
        ".old-target": [targets[number] for number in changed],
    }.items():
        expect(tab.page.locator(selector)).to_have_text(wanted)
    for _ in changed:
        tab.press("Control+1")
        tab.type(" lentement", "Control+Enter")
    wanted = [target or f"{targets[old.index(s[:-8] + '.')]} lentement" for s, target in new]
    content = tab.download_in_any_state()[1]
    assert paragraphs_of(content) == wanted
    assert len(tab.learned()) == 210
    tab.start()
    items = tab.page.locator("#documents li")
    expect(items).to_contain_text(["guide.docxRevision · ", "200 of 200 segments confirmed"])


def test_a_review_lists_each_kind_and_one_key_goes_to_the_next(tab):
    sources = [
        "Press",
        "Open the cover.",
        "Press",
        "Close the tray.",
        "Lock 2.",
        "Clean the cover.",
    ]
    tab.open("\n\n".join([*sources, "Saved", "Close"]), first="Pressez")
    for text in ["Presse", "Ouvrez le capot.", "Appuyez", "Fermez le bac.", "Bloquez 2."]:
        tab.write(text, "Control+Enter")
    expect(tab.box).to_have_value("Nettoyez le capot.")
    tab.write("Nettoyez le couvercle.", "Enter")
    tab.write("Enregistré", "Enter")
    tab.go_to(5)
    tab.write("Bloquez 3.")
    tab.saved()
    tab.api("PUT", "terms", json=dict(source="tray", target="tiroir"))
    expect(tab.ask_to_download().locator("li")).to_have_text(
        [
            "1 segment suggested by the machine, and not read",
            "1 segment changed since being confirmed",
            "2 segments with warnings",
            "2 segments with a source that is translated in two ways",
            "2 segments confirmed, but against a term",
        ]
    )
    tab.page.click("#review-first")
    expect(tab.page.locator(".number")).to_have_text(["1", "2", "3", "4", "5", "8"])
    expect(tab.page.locator("#review-bar b")).to_have_text(["6", "2", "2", "2", "2"])
    problems = tab.page.locator("#problems")
    expect(problems).to_have_text("The same source is also translated as “Appuyez”")
    tab.press("F8")
    expect(problems).to_have_text("Elsewhere you corrected “capot” to “couvercle”")
    tab.press("Enter", "Control+Enter")
    tab.write("Presse", "Enter")
    expect(problems).to_have_text("The glossary has “tiroir” for “tray”")
    for text in ["Fermez le tiroir.", "Bloquez 2.", "Fermez"]:
        tab.write(text, "Enter")
    expect(tab.page.locator("#review-bar b").first).to_have_text("0")
    tab.press("F8")
    expect(tab.notices).to_contain_text("Nothing needs a look")
    assert tab.download().startswith(b"Presse\n\nOuvrez le capot.\n\nPresse\n")


@pytest.mark.parametrize(
    ("name", "content", "read", "marks", "accepted", "refused"),
    [
        (
            "a.docx",
            WORD,
            in_word,
            {"<x1/>": "x1", "<x2/>": "x2"},
            [
                "wa <x2/> wb <x1/> <a4> wc </a4> <i5> wd </i5> we <b3> wf </b3>",
                "<i5> wa <x2/> </i5> <a4> wb <x1/> <b3> wc </b3> </a4> wd",
            ],
            {
                "wa <x1/> wb <x2/> <b3>wc</b3> <a4></a4> <i5>wd</i5>": "The link <a4> has no text",
                "wa <x1/> wb <x2/> <b3>wc <i5>wd</i5></b3> <a4>we</a4>": "<i5> cannot stand inside",
            },
        ),
        (
            "a.html",
            HTML,
            in_html,
            {"{1}": "code", "<x4/>": "img", "<x5/>": "sup"},
            ["wa <x5/> <b3> wb <a2> wc {1} <x4/> </a2> </b3> wd"],
            {"wa {1} <a2>wb <b3>wc</a2></b3> <x4/> <x5/>": "crosses another pair"},
        ),
    ],
    ids=["Word", "HTML"],
)
def test_tags_are_in_the_file_where_they_were_put_or_cannot_be_confirmed(
    tab, name, content, read, marks, accepted, refused
):
    tab.open(content, name, None)
    for text, reason in refused.items():
        tab.write(text)
        expect(tab.page.locator("#problems")).to_contain_text(reason)
        tab.press("Control+Enter")
        expect(tab.page.locator("#anyway")).to_be_hidden()
        tab.expect_state(1, "draft")
    expect(tab.ask_to_download()).to_contain_text("with tags that the file will have in other")
    tab.press("Escape")
    for text in accepted:
        tab.write(text, "Control+Enter")
        tab.expect_state(1, "confirmed")
        found = without_styles_of_marks(read(tab.download()))
        assert found == without_styles_of_marks(as_typed(text, marks))


def test_a_word_file_says_why_it_takes_no_line_break_and_no_empty_segment(tab):
    tab.open(in_paragraphs(["Open the cover."]), "a.docx")
    tab.type("Un", "Shift+Enter")
    expect(tab.notices).to_contain_text("A line cannot be broken here")
    tab.keyboard.insert_text("\ndeux")
    tab.press("Enter")
    assert tab.learned() == ["Un deux"]
    tab.press("Control+a", "Delete")
    expect(tab.page.locator("#problems")).to_contain_text("the file stays untranslated here")
    expect(tab.ask_to_download()).to_contain_text("1 segment emptied, and so untranslated")


def test_keys_reach_the_box_after_a_click_in_a_dialog(tab):
    tab.open("Open the cover. " * 9)
    tab.press("Control+s")
    tab.page.click("#translate-rest")
    tab.page.click("#download-dialog .close")
    tab.type("Mes mots")
    expect(tab.box).to_have_value("Mes mots")


def tab_to(tab, selector, key="Tab"):
    for _ in range(30):
        if tab.page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        tab.press(key)
    raise AssertionError(f"{key} never reaches {selector}")


def choose_by_key(tab, name, content):
    with tab.page.expect_file_chooser() as chooser:
        tab.press("Enter")
    chooser.value.set_files(dict(name=name, mimeType="text/plain", buffer=content))


def whole_job(tab, look):
    """With no mouse. `look` is called at each screen."""
    page, old = tab.page, ["Open the cover. Lock the tray.", "Press", "Clean the filter now."]
    page.on("filechooser", ignore := lambda _: None)  # So that the first is not missed
    tab.start()
    tab_to(tab, "#import")
    choose_by_key(tab, "client.tsv", b"Clean the filter.\tLavez le filtre.\n")
    expect(page.locator("#import-status")).to_have_text("Imported 1 pair.")
    look()
    tab_to(tab, "#open", "Shift+Tab")
    choose_by_key(tab, "guide.docx", in_paragraphs(old))
    expect(tab.box).to_have_value("Ouvrez le capot.")
    tab.press("Control+j")
    tab.type("Ouvrez le capot et bloquez le bac.", "Enter")
    tab.type("Appuyez", "Enter", "Control+e")
    look()
    tab.press("Escape")
    expect(page.locator("#matches")).to_contain_text("Lavez le filtre.")
    tab.press("Control+1", "Control+g")
    tab.type("cover", "Tab")
    tab.type("couvercle", "Enter", "Escape")
    expect(tab.row(1)).to_contain_text("The glossary has “couvercle”")
    look()
    tab.press("Control+s")
    expect(page.locator("#download-anyway")).to_be_focused()
    look()
    tab_to(tab, "#review-first", "Shift+Tab")
    tab.press("Enter")
    expect(page.locator("#review-bar")).to_be_visible()
    look()
    tab.write("Ouvrez le couvercle et bloquez le bac.", "Enter", "Enter")
    tab.press("F8")
    expect(tab.notices).to_contain_text("Nothing needs a look")
    tab.press("F6")
    expect(tab.notices.get_by_label("Close")).to_be_focused()
    tab.press("Enter")
    tab_to(tab, "#home", "F6")
    tab_to(tab, "#help")
    tab.press("Enter")
    look()
    tab.press("Escape")
    tab_to(tab, "#open-revision")
    choose_by_key(tab, "guide.docx", in_paragraphs([old[0], "Press again", old[2], "Close"]))
    expect(page.locator("#revised")).to_contain_text("2 unchanged · 1 changed (2 words) · 1 new")
    expect(tab.box).to_be_focused()
    look()
    tab.press("Control+1")
    tab.type(" encore", "Enter")
    tab.type("Fermez", "Enter")
    with page.expect_download() as download:
        tab.press("Control+s")
    page.remove_listener("filechooser", ignore)
    assert paragraphs_of(download.value.path().read_bytes()) == [
        "Ouvrez le couvercle et bloquez le bac.",
        "Appuyez encore",
        "Lavez le filtre.",
        "Fermez",
    ]
    tab_to(tab, "#home", "F6")
    tab.press("Enter")
    expect(page.locator("#documents li")).to_have_count(2)
    look()


def test_a_whole_job_needs_only_the_keyboard(tab):
    whole_job(tab, lambda: None)


@pytest.mark.programs
@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="AXE_CORE must name axe.min.js")
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 640)])
def test_axe_core_finds_nothing_serious_on_any_screen_of_a_job(tab, scheme, width):
    script, found = Path(os.environ["AXE_CORE"]).read_text(encoding="utf-8"), []

    def look():
        if not tab.page.evaluate("'axe' in window"):
            tab.page.evaluate(script)
        report = tab.page.evaluate("axe.run()")
        assert report["passes"]
        found.extend(
            (each["impact"], each["id"], node["html"][:120], node["failureSummary"])
            for each in report["violations"]
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        )

    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 800})
    try:
        whole_job(tab, look)
    finally:
        tab.page.emulate_media(color_scheme="light")
        tab.page.set_viewport_size({"width": 1280, "height": 800})
    assert not found
