"""Nothing that a person typed is lost."""

import pytest
from playwright.sync_api import expect

in_every_condition = pytest.mark.parametrize("server", [None, "late", "stopped"], indirect=True)


@in_every_condition
def test_keys_typed_straight_after_enter_all_arrive(tab):
    tab.open()
    for text in ("Soulevez-le.", "Verrouillez le bac."):
        tab.keyboard.type(text, delay=25)
        tab.press("Enter")
    tab.keyboard.type("Lavez", delay=25)
    assert tab.learned() == ["Soulevez-le.", "Verrouillez le bac."]
    assert tab.screen() == [
        ("Soulevez-le.", "confirmed"),
        ("Verrouillez le bac.", "confirmed"),
        ("Lavez", "draft"),
    ]
    assert tab.download_unfinished() == b"Soulevez-le. Verrouillez le bac. Lavez\n"


def test_a_hanging_server_is_shown_and_erases_no_rewording(tab, server):
    tab.open()
    server.is_hanging = True
    tab.write("Un", "Enter", "Alt+ArrowUp")
    tab.keyboard.type(" autre")
    expect(tab.page.locator("#connection")).to_contain_text("Waiting for the server")
    server.is_hanging = False
    tab.expect_state(1, "changed")
    expect(tab.box).to_have_value("Un autre")
    assert tab.learned() == ["Un"]


def test_the_page_recovers_by_itself_from_an_outage(tab, server):
    tab.open("Open the cover. " * 7 + "Lock the tray.")
    server.stop()
    tab.write("Un", "Enter")
    tab.go_to(8)
    expect(tab.page.locator("#connection")).to_contain_text("The server does not answer")
    expect(tab.box).to_have_value("")
    server.start()
    expect(tab.box).to_have_value("Bloquez le bac.")
    assert tab.learned() == ["Un"]
    expect(tab.notices).to_be_empty()


def test_what_a_closed_tab_could_not_send_is_sent_by_the_next(new_tab, server):
    first = new_tab().open()
    server.stop()
    first.write("Un", "Enter")
    first.write("Deux")
    first.page.close()
    server.start()
    server.delay = 0.2  # So that the edits are still being sent when the document could open
    second = new_tab().visit(first.document, "Deux")
    assert second.learned() == ["Un"]
    assert second.screen()[:2] == [("Un", "confirmed"), ("Deux", "draft")]
    expect(second.row(3)).to_contain_text("Nettoyez le filtre.")


def test_drafts_that_the_first_release_kept_in_the_browser_are_taken_over(tab):
    tab.open()
    tab.page.evaluate("(key) => localStorage.setItem(key, 'Vieux')", f"draft/{tab.document}/1")
    tab.page.reload()
    expect(tab.row(2)).to_contain_text("Vieux")
    tab.saved()
    assert tab.api("GET", f"documents/{tab.document}").json()["segments"][1]["text"] == "Vieux"


def test_tab_stays_in_the_box_and_ctrl_z_gives_back_what_it_replaced(tab):
    tab.open()
    tab.press("Tab")
    expect(tab.box).to_be_focused()
    tab.write("O mes mots", "Home", "ArrowRight")
    tab.keyboard.type("u")
    expect(tab.page.locator("#completion")).to_contain_text("Ouvrez le capot.")
    tab.press("Tab")
    expect(tab.box).to_have_value("Ouvrez le capot.")
    assert tab.box.evaluate("(box) => box.selectionStart") == len("Ouvrez")
    tab.press("Control+z")
    expect(tab.box).to_have_value("Ou mes mots")
    tab.press("Enter", "Alt+ArrowUp", "Tab", "Enter")
    assert tab.learned() == ["Ou mes mots"]
    tab.expect_state(1, "confirmed")


@in_every_condition
def test_undoing_a_confirmation_keeps_the_words_and_can_be_redone(tab):
    tab.open()
    tab.write("Mes mots", "Enter", "Alt+z")
    expect(tab.box).to_have_value("Mes mots")
    tab.expect_state(1, "draft")
    assert tab.learned() == []
    tab.notices.get_by_text("Redo").click()
    tab.expect_state(1, "confirmed")
    assert tab.learned() == ["Mes mots"]


def test_ctrl_z_goes_back_through_words_confirmations_and_segments(tab):
    tab.open()
    tab.keyboard.type("Un deux")
    tab.press("Enter")
    tab.keyboard.type("Trois")
    tab.press("Control+z", "Control+z", "Control+z")
    expect(tab.box).to_have_value("Un ")
    tab.press("Control+z")
    expect(tab.box).to_have_value("Ouvrez le capot.")
    tab.expect_state(1, "suggested")
    assert tab.learned() == []
    tab.press("Control+y", "Control+Shift+z", "Control+y", "Control+y")
    assert tab.learned() == ["Un deux"]
    assert tab.screen()[:2] == [("Un deux", "confirmed"), ("Trois", "draft")]


def test_undoing_a_correction_says_that_the_earlier_translation_is_back(tab):
    tab.open()
    tab.write("Faux", "Enter", "Alt+ArrowUp")
    tab.write("Juste", "Enter")
    tab.saved()
    tab.row(1).get_by_text("Undo").dblclick()
    expect(tab.notices).to_contain_text("the earlier translation “Faux” is in force again")
    assert tab.screen()[0] == ("Juste", "changed")
    assert tab.learned() == ["Faux"]


def test_a_tab_notices_what_another_changed(new_tab):
    first = new_tab().open()
    first.write("Un", "Enter", "Alt+ArrowUp")
    first.saved()
    second = new_tab().visit(first.document, "Un")
    second.write("Autre")
    expect(first.box).to_have_value("Autre")
    first.expect_state(1, "changed")
    expect(first.notices).to_contain_text("changed in another tab")
    first.press("Control+z")
    expect(second.box).to_have_value("Un")
    second.expect_state(1, "confirmed")


def test_when_two_tabs_type_at_once_both_texts_are_kept(new_tab, server):
    first = new_tab().open()
    second = new_tab().visit(first.document, "Ouvrez le capot.")
    server.is_hanging = True
    first.write("Un")
    second.write("Autre")
    server.is_hanging = False
    for tab in (first, second):
        expect(tab.page.locator("#versions")).to_contain_text("Typed in another tab")
    won = first.box.input_value()
    expect(second.box).to_have_value(won)
    second.page.get_by_text("Use it").click()
    expect(first.box).to_have_value(({"Un", "Autre"} - {won}).pop())


def test_a_held_key_and_a_double_click_act_once(tab):
    tab.start()
    tab.page.fill("#pasted", "Open the cover. Lock the tray. Clean the filter.")
    tab.page.dblclick("#translate")
    expect(tab.row(3)).to_contain_text("Nettoyez le filtre.")
    for _ in range(14):
        tab.keyboard.down("Enter")
    tab.keyboard.up("Enter")
    assert tab.learned() == ["Ouvrez le capot."]
    assert len(tab.api("GET", "documents").json()) == 1
