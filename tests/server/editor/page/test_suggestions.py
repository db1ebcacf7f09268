"""No outdated suggestion is shown or downloaded, and each says where it comes from."""

import json
import re

import pytest
from playwright.sync_api import expect

SIXTY = "\n\n".join(
    ["Open the cover.", *(f"Lock the cover {n}." for n in range(58)), "Open the cover."]
)


@pytest.fixture
def filled(tab, server):
    """After one correction and "Translate the rest". Most rows are out of sight."""
    server.writes_terms = True
    tab.open(SIXTY)
    tab.write("Ouvrez le couvercle.", "Enter")
    tab.translate_the_rest()
    assert all("couvercle" in text for text, _ in tab.screen())
    return tab


def unconfirmed(tab):
    return " ".join(text for text, _ in tab.screen()[1:])


def test_a_changed_term_reaches_every_unconfirmed_row_and_the_download(filled):
    tab = filled
    tab.page.click("#terms-tab")
    tab.page.locator("#terms").get_by_text("Change").click()
    tab.type("volet\n")
    expect(tab.row(3)).to_contain_text("Bloquez le volet 1.")
    assert "couvercle" not in unconfirmed(tab)
    expect(tab.ask_to_download()).to_contain_text("1 segment confirmed, but against a term")
    own, *others = tab.download("#download-anyway").decode().split("\n\n")
    assert own == "Ouvrez le couvercle."
    assert len(others) == 59 and all("volet" in text for text in others)
    assert [text.strip() for text in others] == [text for text, _ in tab.screen()[1:]]


@pytest.mark.parametrize("where", ["in its row", "elsewhere"])
def test_an_undone_post_edit_leaves_every_other_row_and_the_download(filled, where):
    tab = filled
    if where == "elsewhere":
        [post_edit] = tab.api("GET", "post-edits").json()
        tab.api("DELETE", f"post-edits/{post_edit['id']}")
    else:
        tab.box.press("Alt+z")
        assert "couvercle" not in unconfirmed(tab)
    typed, *others = tab.download_unfinished().decode().split("\n\n")
    assert typed == "Ouvrez le couvercle."
    assert len(others) == 59 and all("capot" in text for text in others)
    assert "couvercle" not in unconfirmed(tab)


def test_rows_in_sight_are_made_anew_first_and_one_at_a_time(filled):
    tab, asked = filled, []

    def note(route):
        asked.append(json.loads(route.request.post_data)["numbers"])
        route.continue_()

    tab.row(45).scroll_into_view_if_needed()
    tab.page.route(re.compile("/suggestions"), note)
    tab.api("POST", "import?name=a.tsv", content="Lock the cover 43.\tVerrou 43\n")
    expect(tab.row(45)).to_contain_text("Verrou 43")
    tab.page.unroute(re.compile("/suggestions"))
    assert asked[0] == [1] and [20] not in asked[: asked.index([44])]
    assert {len(numbers) for numbers in asked} == {1}


def test_a_download_shows_its_progress_and_need_not_wait(filled):
    tab, held = filled, []
    tab.box.press("Alt+z")

    def hold_batches(route):
        is_a_batch = len(json.loads(route.request.post_data)["numbers"]) > 1
        held.append(route) if is_a_batch else route.continue_()

    tab.page.route(re.compile("/suggestions"), hold_batches)
    tab.page.click("#download")
    expect(tab.page.locator("#download-progress")).to_contain_text("up to date: 0 of")
    tab.page.click("#stop-waiting")
    tab.page.unroute(re.compile("/suggestions"))
    expect(tab.page.locator("#unfinished")).to_contain_text("with no current suggestion")
    screen, sources = tab.screen(), SIXTY.split("\n\n")
    lines = tab.download("#download-anyway").decode().strip().split("\n\n")
    assert lines == [text or source for (text, _), source in zip(screen, sources, strict=True)]
    assert "couvercle" not in "".join(lines[1:])


def test_a_word_selected_before_the_suggestion_changes_is_still_replaced(tab, server):
    server.writes_terms = True
    tab.open("Open the cover then Lock.", first="Ouvrez le capot puis Bloquez.")
    tab.box.evaluate("(box) => box.setSelectionRange(10, 15)")
    tab.api("PUT", "terms", json=dict(source="cover", target="couvercle"))
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.box).to_have_value("Ouvrez le couvercle puis Bloquez.")
    tab.type("volet")
    expect(tab.box).to_have_value("Ouvrez le volet puis Bloquez.")


def test_a_suggestion_that_was_confirmed_untouched_is_one_again_after_an_undo(tab):
    tab.open()
    tab.press("Enter", "Control+z")
    tab.expect_state(1, "suggested")
    assert tab.stored()[0] == ("Ouvrez le capot.", "suggested")


def test_each_suggestion_says_where_it_comes_from(tab):
    tab.teach("Close the tray.", "Refermez le bac.")
    memory = "Lock tray 12 now.\tVerrouillez le bac 12.\nDon't press.\tN'appuyez pas.\n"
    tab.api("POST", "import?name=client.tsv", content=memory)
    tab.open("Lock tray 34 now. Close the tray. Don’t press. Close the file.", first=None)
    origins = ["Memory 88%", "Your work 100%", "Memory 100%", "Network"]
    expect(tab.page.locator(".origin")).to_have_text(origins)
    said = tab.page.locator("#provenance")
    expect(said).to_contain_text("From the client's memory (client.tsv), a match of 88%")
    expect(said.locator("del, ins")).to_have_text(["12", "34"])
    tab.go_to(4)
    expect(said).to_have_text("From the network. The closest match, of 73%, is in your own work.")
    tab.type("Un")
    expect(tab.page.locator(".origin")).to_have_text(origins[:3])


def test_a_unit_of_two_sentences_is_reused_whenever_it_is_imported(tab):
    tab.api("POST", "import?name=a.tsv", content="Open the cover. Don't lock it.\tOuvrez sans.\n")
    tab.open("Open the cover. Don’t lock it. Press. Clean. Close.", first="Ouvrez sans.")
    tab.page.click("#history-tab")
    tab.choose("#import-file", "b.tsv", "Clean. Close.\tLavez et fermez.\n")
    expect(tab.row(3)).to_contain_text("Lavez et fermez.")
    assert tab.sources() == ["Open the cover. Don’t lock it.", "Press.", "Clean. Close."]
