"""Splitting, joining and replacing are steps of the one queue and the one undo history."""

import pytest
from playwright.sync_api import expect

SOURCES = ["Open the cover.", "Lock the tray.", "Clean the filter."]


def split_before(tab, word):
    tab.press("Control+e")
    tab.page.get_by_label(f"Split before {word}").first.press("Enter")


def test_a_confirmed_segment_and_a_suggested_one_keep_both_their_texts(tab):
    tab.open()
    tab.write("Un.", "Enter")
    expect(tab.box).to_have_value("Bloquez le bac.")
    tab.press("Alt+ArrowUp", "Control+j")
    assert tab.screen()[0] == tab.stored()[0] == ("Un. Bloquez le bac.", "draft")
    tab.press("Control+z")
    expect(tab.row(2)).to_have_attribute("data-state", "suggested")
    assert tab.screen()[:2] == [("Un.", "confirmed"), ("Bloquez le bac.", "suggested")]


@pytest.mark.parametrize("trouble", ["late", "stopped"])
def test_cuts_typing_and_undoing_go_on_without_the_server(tab, server, trouble):
    tab.open()
    tab.write("Un", "Alt+ArrowDown")
    tab.write("Deux", "Alt+ArrowUp")
    tab.saved()
    server.wait_until_up()
    if trouble == "late":
        server.delay = 0.3
    else:
        server.stop()
    tab.press("Control+j")
    tab.type(" et")
    split_before(tab, "tray")
    tab.press("Alt+ArrowDown")
    tab.type("demi", "Enter")
    tab.press("Control+z", "Control+z", "Control+z")
    assert (tab.sources()[0], tab.screen()[0][0]) == (
        "Open the cover. Lock the tray.",
        "Un Deux et",
    )
    tab.press("Control+y", "Control+y", "Control+y")
    wanted = [("Un Deux et", "draft"), ("demi", "confirmed")]
    assert tab.screen()[:2] == wanted
    server.settle()
    assert tab.stored()[:2] == tab.screen()[:2] == wanted
    assert tab.sources() == ["Open the cover. Lock the", "tray.", SOURCES[2]]
    expect(tab.notices).to_be_empty()


@pytest.mark.parametrize(
    ("edited", "parts"),
    [("Un, puis deux.", ["Un, puis deux.", ""]), ("Une. Et deux.", ["Une.", "Et deux."])],
)
def test_a_joined_and_edited_segment_is_split_with_no_text_twice(tab, edited, parts):
    tab.open()
    tab.write("Un.", "Enter")
    tab.write("Deux.", "Enter", "Alt+ArrowUp", "Alt+ArrowUp", "Control+j")
    tab.write(edited)
    split_before(tab, "Lock")
    assert [text for text, _ in tab.stored()[:2]] == parts
    tab.press("Control+z")
    assert tab.stored()[0] == tab.screen()[0] == (edited, "draft")
    tab.press("Control+z", "Control+z")
    assert tab.stored()[:2] == tab.screen()[:2] == [("Un.", "confirmed"), ("Deux.", "confirmed")]


def test_a_cut_that_another_tab_has_overtaken_is_told_and_loses_nothing(new_tab, server):
    first = new_tab().open()
    second = new_tab().visit(first.document, "Ouvrez le capot.")
    second.page.route("**/api/**", lambda route: route.abort())
    split_before(second, "cover")
    second.press("Alt+ArrowDown")
    second.type("Mes mots")
    split_before(first, "the")
    first.saved()
    second.page.unroute("**/api/**")
    expect(second.notices).to_contain_text("split or joined in another tab")
    expect(second.page.locator(".source .text")).to_have_text(["Open", "the cover.", *SOURCES[1:]])
    expect(first.page.locator("#versions")).to_contain_text("Mes mots")
    second.page.locator(".row .number").nth(1).click()
    second.press("Alt+ArrowUp", "Control+j")
    expect(first.page.locator(".source .text")).to_have_text(SOURCES)
    first.press("Control+z")
    expect(first.notices).to_contain_text("has since been split or joined")


def test_the_notice_of_a_replacement_undoes_that_and_no_later_step(tab):
    tab.open()
    for text in ("Chat noir.", "Le chat, CHAT.", "Un chat."):
        tab.write(text, "Alt+ArrowDown")
    tab.page.fill("#find", "chat")
    tab.page.fill("#replacement", "lapin")
    tab.page.click("#replace-all")
    assert [text for text, _ in tab.screen()] == ["Lapin noir.", "Le lapin, LAPIN.", "Un lapin."]
    tab.box.press("End")
    tab.type(" Fin")
    tab.notices.get_by_text("Undo").click()
    assert [text for text, _ in tab.stored()] == ["Chat noir.", "Le chat, CHAT.", "Un lapin. Fin"]
    expect(tab.notices).to_contain_text("changed again: 1 segment")
