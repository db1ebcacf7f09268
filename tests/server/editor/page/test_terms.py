"""Terms beside the segment, and their list."""

from playwright.sync_api import expect


def test_a_learned_term_is_marked_and_goes_when_its_post_edit_is_undone(tab):
    tab.open("Open the cover. 😀 Lock the <b>covers</b>.")
    tab.write("Ouvrez le couvercle.", "Enter")
    marked, beside = tab.page.locator(".active .term"), tab.page.locator("#segment-terms")
    expect(marked).to_have_text("covers")
    expect(beside).to_contain_text("cover → couvercleLearned")
    tab.write("Le ")
    beside.get_by_text("Insert").click()
    expect(tab.box).to_have_value("Le couvercle")
    tab.page.click("#terms-tab")
    terms = tab.page.locator("#terms li")
    terms.get_by_text("Remove").click()
    expect(marked).to_have_count(0)
    tab.notices.get_by_text("Undo", exact=True).click()
    expect(terms).to_contain_text("cover → couvercleLearned")
    expect(marked).to_have_text("covers")
    tab.box.press("Alt+z")
    expect(terms).to_have_count(0)


def test_a_term_is_added_from_a_selection_and_checked_until_it_is_changed(tab, server):
    tab.open("cover", first="capot")
    tab.write("dessus")
    tab.row(1).locator(".source .text").dblclick(position={"x": 5, "y": 5})
    tab.press("Control+g")
    tab.saved()
    server.wait_until_up()
    server.stop()
    tab.keyboard.type("couvercle\n")
    expect(tab.page.locator("#connection")).to_contain_text("The server does not answer")
    server.start()
    problems = tab.page.locator("#problems")
    expect(problems).to_have_text("The glossary has “couvercle” for “cover”")
    tab.box.press("Enter")
    assert tab.learned() == []
    tab.page.locator("#terms").get_by_text("Change").click()
    tab.keyboard.type("dessus\n")
    expect(problems).to_be_empty()
    tab.box.press("Enter")
    assert tab.learned() == ["dessus"]


def test_a_glossary_is_imported_searched_exported_and_undone(tab):
    tab.open()
    tab.page.click("#terms-tab")
    tab.choose("#terms-file", "one.csv", "cover\ntray\n")
    expect(tab.notices).to_contain_text("one.csv has one column")
    tab.choose(
        "#terms-file", "client.csv", "\ufeffFrench;English\r\ncouvercle;cover\r\n<i>;tray\r\n"
    )
    expect(tab.notices).to_have_text("Imported 2 terms.×")
    problems = tab.page.locator("#problems")
    expect(problems).to_contain_text("“couvercle” for “cover”")
    tab.page.fill("#term-search", "TRAY")
    expect(tab.page.locator("#terms li")).to_contain_text(["tray → <i>"])
    expect(tab.page.locator("#term-count")).to_have_text("1 term")
    assert tab.download("#export-tsv").decode().splitlines()[-2:] == [
        "cover\tcouvercle",
        "tray\t<i>",
    ]
    assert b"<term>couvercle</term>" in tab.download("#export-tbx")
    tab.page.click("#history-tab")
    tab.page.locator("#imports").get_by_text("Undo", exact=True).click()
    expect(problems).to_be_empty()
    expect(tab.page.locator(".term")).to_have_count(0)


def test_a_proposed_term_is_accepted_with_one_key(tab):
    tab.open("Then you must lock. You must lock the cover.", first="Then you must lock.")
    tab.write("Il faut alors verrouiller.", "Enter")
    beside = tab.page.locator("#segment-terms")
    expect(beside).to_contain_text("lock → verrouillerProposed")
    expect(tab.page.locator(".active .term")).to_have_count(0)
    tab.box.press("Alt+a")
    expect(beside).to_contain_text("lock → verrouillerGlossary")
    expect(tab.page.locator(".active .term")).to_have_text("lock")


def test_a_removed_term_offers_to_undo_its_post_edit_and_a_changed_one_is_renamed(tab, server):
    server.parts.engine.has_weights = True
    tab.open("Open the cover. Lock the cover.")
    tab.write("Ouvrez le couvercle.", "Enter")
    tab.page.click("#terms-tab")
    terms = tab.page.locator("#terms li")
    terms.get_by_text("Change").click()
    tab.page.fill("#term-source", "lid")
    tab.page.press("#term-source", "Enter")
    expect(terms).to_contain_text(["lid → couvercleGlossary"])
    tab.notices.get_by_text("Undo").click()
    expect(terms).to_contain_text(["cover → couvercleLearned"])
    terms.get_by_text("Remove").click()
    expect(tab.notices).to_contain_text("“Open the cover.” → “Ouvrez le couvercle.”")
    tab.notices.get_by_text("Undo this post-edit").click()
    expect(tab.notices).to_contain_text("Undid 1 post-edit")
    assert tab.learned() == []
