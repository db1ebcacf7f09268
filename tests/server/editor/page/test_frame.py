"""What lies round a document: the key, the pair of languages, the keyboard, the page's files."""

import mimetypes

import pytest
from playwright.sync_api import expect

from tests.server.schemas import valid_xliff_1


@pytest.fixture
def with_a_key(server):
    state, settings = server.app.state, server.app.state.settings
    state.settings = settings.model_copy(update={"api_key": "ok"})
    yield
    state.settings = settings


def test_a_wrong_key_is_told(tab, with_a_key):
    tab.page.goto(tab.url)
    fault = tab.page.locator("#key-fault")
    expect(tab.page.locator("#key")).to_be_focused()
    expect(fault).to_be_empty()
    tab.type("no", "Enter")
    expect(fault).to_contain_text("That key is wrong")
    tab.type("ok", "Enter")
    expect(tab.page.locator("#pasted")).to_be_focused()
    tab.page.evaluate("delete localStorage.apiKey")


def test_another_pair_of_languages_keeps_the_client(tab):
    pairs = [{"name": "en-de", "current": True}, {"name": "en-fr", "current": False}]
    tab.page.route("**/api/pairs", lambda route: route.fulfill(json=pairs), times=1)
    tab.start()
    tab.page.select_option("#pair", "en-fr")
    expect(tab.page).to_have_url(f"{tab.server.url}pair/en-fr/p/{tab.profile}/")
    expect(tab.page.locator("#profile")).to_have_value(tab.profile)


def test_a_digit_is_known_by_its_place_on_an_azerty_keyboard(tab):
    tab.teach("Open the covers.", "Un")
    tab.teach("Open the old covers.", "Deux")
    tab.open()
    expect(tab.page.locator("#matches li")).to_have_count(2)
    for key, code, shifted, wanted in [("é", "Digit2", False, "Deux"), ("1", "Digit1", True, "Un")]:
        event = dict(key=key, code=code, ctrlKey=True, shiftKey=shifted, bubbles=True)
        tab.box.dispatch_event("keydown", event)
        expect(tab.box).to_have_value(wanted)


def test_it_works_where_the_system_takes_a_script_for_plain_text(tab, monkeypatch):
    mimetypes.init()
    for ending in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    tab.open()
    expect(tab.row(1)).to_have_css("display", "grid")


def test_an_xliff_tag_shows_what_it_stands_for(tab):
    source = 'Open <x id="1" equiv-text="{{count}}"/>'
    tab.open(
        valid_xliff_1(f'<trans-unit id="1"><source>{source}</source></trans-unit>'), "a.xlf", None
    )
    expect(tab.row(1).locator("small")).to_have_text('<x id="1"/> is {{count}}')
