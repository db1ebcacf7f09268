"""The side of the page: matches, the history, imports and profiles."""

from lxml import etree
from playwright.sync_api import expect

from tests.formats.bilingual.helpers import pairs, tmx, tu
from tests.server.schemas import assert_valid_tmx


def test_close_matches_show_their_score_and_differences_and_the_memory_can_be_searched(tab):
    tab.teach("Open the covers.", "Ouvrez les <img src=x onerror=alert(1)>.")
    tab.teach("A cover is blue.", "Un capot est bleu.")
    tab.open()
    match = tab.page.locator("#matches li").first
    expect(match.locator(".score")).to_have_text("93%")
    expect(match.locator("del, ins")).to_have_text(["covers", "cover"])
    tab.write("capot", "Control+a", "Control+k")
    expect(tab.page.locator("#concordance li")).to_have_text("A cover is blue.Un capot est bleu.")
    tab.press("Control+1")
    expect(tab.box).to_have_value("Ouvrez les <img src=x onerror=alert(1)>.")
    expect(tab.page.locator("#columns img")).to_have_count(0)


def test_own_work_outranks_an_import_and_a_newer_unit_an_older(tab):
    tab.open("Open the cover. Lock the tray. Open the cover. Open the cover.")
    tab.write("Le mien", "Enter", "Alt+ArrowDown")
    tab.write("Le mien aussi", "Control+Enter")
    tab.saved()
    memory = tmx(
        tu(en="Open the cover.", fr="Vieux"),
        tu(' changedate="20240101T000000Z"', en="Lock the tray.", fr="Récent"),
        tu(' changedate="20100101T000000Z"', en="Lock the tray.", fr="Ancien"),
    )
    tab.page.click("#history-tab")
    tab.choose("#import-file", "old.tmx", memory)
    expect(tab.page.locator("#import-status")).to_have_text("Imported 3 pairs.")
    tab.go_to(2)
    expect(tab.box).to_have_value("Récent")
    expect(tab.row(4)).to_contain_text("Le mien aussi")
    everything = {"Open the cover.": "Le mien aussi", "Lock the tray.": "Récent"}
    assert dict(pairs(tab.download("#export"), "a.tmx")) == everything
    own = [target for _, target in pairs(tab.download("#export-own"), "a.tmx")]
    assert own == ["Le mien", "Le mien aussi"]


def test_codes_stay_codes_and_an_import_can_be_undone_after_a_reload(tab):
    tab.start()
    memory = tmx(tu(en='Welcome, <ph x="1"/>, to the shop.', fr='Bonjour, <ph x="1"/>.'))
    tab.choose("#import-file", "shop.tmx", memory)
    expect(tab.page.locator("#history")).to_contain_text('Welcome, <ph x="1"/>, to the shop.')
    exported = tab.download("#export")
    assert [seg[0].tag for seg in etree.fromstring(exported).iter("seg")] == ["ph", "ph"]
    tab.page.reload()
    imports = tab.page.locator("#imports")
    expect(imports).to_contain_text("shop.tmx")
    imports.get_by_text("Undo", exact=True).click()
    expect(tab.page.locator("#count")).to_have_text("0")
    imports.get_by_text("Redo").click()
    expect(tab.page.locator("#count")).to_have_text("1")
    assert_valid_tmx(exported)


def test_two_quick_clicks_undo_one_post_edit_which_can_be_redone(tab):
    tab.open()
    tab.write("Un", "Enter")
    tab.write("Deux", "Enter")
    tab.page.click("#history-tab")
    history = tab.page.locator("#history")
    expect(history.locator("li")).to_have_count(2)
    place = history.get_by_text("Undo").first.bounding_box()
    tab.page.mouse.dblclick(place["x"] + 5, place["y"] + 5)
    expect(history.get_by_text("Redo")).to_be_visible()
    tab.page.mouse.click(place["x"] + 5, place["y"] + 5)
    tab.expect_state(2, "draft")
    assert tab.learned() == ["Un"]
    assert tab.screen()[1] == ("Deux", "draft")
    history.get_by_text("Redo").click()
    tab.expect_state(2, "confirmed")


def test_the_history_is_searched_loosely_and_to_its_end(tab):
    rows = "Hatch\tFermez l’Écoutille\n" + "".join(f"Line {n}\tLigne {n}\n" for n in range(70))
    tab.api("POST", "import?name=a.tsv", content=rows)
    tab.start()
    items = tab.page.locator("#history li")
    expect(items).to_have_count(50)
    tab.page.click("#more-history")
    expect(items).to_have_count(71)
    tab.page.fill("#search", " l'écoutille ")
    expect(items).to_have_count(1)
    expect(items).to_contain_text("l’Écoutille")


def test_pasted_text_outlives_a_reload_but_not_its_tab(new_tab):
    """So a browser in which its client was not deleted does not keep it."""
    tab = new_tab()
    tab.start()
    pasted = tab.page.locator("#pasted")
    tab.page.evaluate("localStorage[`pasted${location.pathname}`] = 'Of release 0.3.0'")
    tab.page.reload()
    expect(pasted).to_have_value("Of release 0.3.0")
    pasted.fill("Kingfisher merger")
    tab.page.reload()
    expect(pasted).to_have_value("Kingfisher merger")
    assert "pasted" not in tab.page.evaluate("JSON.stringify(localStorage)")


def test_profiles_are_listed_made_switched_and_deleted(tab):
    tab.open()
    page, chooser = tab.page, tab.page.locator("#profile")
    page.click("#new-profile")
    page.fill("#profile-name", "Acme")
    page.press("#profile-name", "Escape")
    tab.box.press("Enter")
    assert tab.learned() == ["Ouvrez le capot."]
    expect(chooser).to_have_value(tab.profile)
    for name in ("Acme", "acme"):
        page.click("#new-profile")
        page.fill("#profile-name", name)
        page.press("#profile-name", "Enter")
        expect(chooser).to_have_value("Acme")
    expect(page.locator("#new-profile-dialog .fault")).to_contain_text("but there is Acme")
    page.press("#profile-name", "Escape")
    chooser.select_option(tab.profile)
    expect(page.locator("#documents")).to_contain_text("a.txt")
    expect(chooser.locator("option", has_text="Acme")).to_have_count(1)
    page.fill("#pasted", "Zebrafinch merger")
    page.evaluate(
        """([own, other]) => {
            sessionStorage.setItem(`pasted/pair/en-de/p/${own}/`, "Zebrafinch");
            localStorage.setItem(`edits /pair/en-de/p/${own}/ 1f`, '[{"text": "Zebrafinch"}]');
            sessionStorage.setItem(`pasted/p/${other}/`, "Kept");
        }""",
        [tab.profile, f"{tab.profile}-2"],
    )
    page.click("#delete-profile")
    expect(page.locator("#doomed")).to_contain_text("1 post-edit and 1 document in en-fr")
    page.get_by_text("Delete it").click()
    expect(chooser).to_have_value("default")
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert ("Zebrafinch" in stored, "Kept" in stored) == (False, True)
    expect(chooser.get_by_text(tab.profile, exact=True)).to_have_count(0)
