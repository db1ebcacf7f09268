"""One running server for all, with a profile for each test."""

import base64
import hmac
import http.client
import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote_plus, urlsplit

import pytest
from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import expect, sync_playwright

from nmt_keras_ol import read_pairs
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from tests.server.running import KEY, SECRET, Server
from tests.server.stand_in import eventually
from tests.support import ROOT, sample_text

SOURCES, POST_EDITS = sample_text("test")
OTHERS = SOURCES[-30:]


@pytest.fixture(scope="module")
def server(checkpoint, tmp_path_factory):
    before = checkpoint.read_bytes()
    server = Server(checkpoint, tmp_path_factory.mktemp("served"))
    yield server
    server.kill()
    assert checkpoint.read_bytes() == before


def test_libretranslates_client_gets_what_suggest_taught(server):
    client = LibreTranslateAPI(f"{server.url}p/libre", api_key=KEY)
    assert client.languages()[0] == {"code": "en", "name": "en", "targets": ["fr"]}
    assert client.translate("Open the cover.", "auto", "fr_FR") == "Ouvrez le capot."
    server.teach("libre", "Open the cover.", "Ouvrez le tambour.")
    assert client.translate("Close the cover.", "EN-us", "fr-FR") == "Fermez le tambour."
    texts = [" Open the cover.\n\nClose the cover.\n", ""]
    assert server.translate("libre", texts) == [" Ouvrez le tambour.\n\nFermez le tambour.\n", ""]
    assert server.translate("another", "Close the cover.") == "Fermez le capot."


def test_weblates_set_up_suggestions_and_webhook(server):
    def ask(q, target):
        content = dict(api_key=KEY, q=q, source="en", target=target)
        return server.stranger.post("p/weblate/translate", json=content)

    def notify(secret=SECRET, age=0, **changes):
        change = dict(change_id=7, action="Translation changed", translation="fr_FR")
        body = json.dumps(change | dict(source=["%d lid"], target=["%d é"]) | changes)
        now = time.time() - age
        digest = hmac.digest(secret, f"abc.{int(now)}.{body}".encode(), "sha256")
        signature = f"v1,{base64.b64encode(digest).decode()}"
        headers = {"webhook-id": "abc", "webhook-timestamp": str(now)}
        headers["webhook-signature"] = signature
        return server.stranger.post("p/weblate/weblate", content=body, headers=headers).status_code

    assert server.stranger.get("p/weblate/languages").status_code == 200
    assert ask(["test"], "de").json() == {"translatedText": [""]}
    assert ask(["Open."], "de").json() == {"error": "This server translates only from en to fr"}
    assert [notify(secret=b"wrong"), notify(age=3600)] == [403, 403]
    assert [notify(translation="de"), notify(action="Comment added")] == [200, 200]
    assert not server.learned("weblate")
    assert [notify(), notify()] == [200, 200]
    [post_edit] = server.learned("weblate")
    assert ask(["[X0X] lid"], "fr").json() == {"translatedText": ["[X0X] é"]}
    server.undo("weblate", post_edit["id"])
    assert (notify(), server.learned("weblate")) == (200, [])


def test_omegats_request_and_its_project_file(server):
    def ask(text, pair="en_US|fr"):
        connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
        query = f"q={quote_plus(text)}&markUnknown=no&langpair={pair}&key={KEY}"
        connection.request("GET", f"/p/omegat/translate?{query}")
        return json.load(connection.getresponse())

    def save(pairs, wanted):
        (new := server.folder / "new").write_bytes(tmx_file(pairs.items(), ("EN-US", "FR-FR")))
        new.replace(server.watched)
        eventually(lambda: [each["target"] for each in server.learned("omegat")] == wanted)

    answer = ask("Open the <f0>cover</f0>.")
    assert answer["responseStatus"] == 200
    assert re.fullmatch(
        r"Ouvrez (le <f0>|<f0>le )capot</f0>\.", answer["responseData"]["translatedText"]
    )
    assert ask("Open.", "en|de")["responseStatus"] == 400
    save({"One": "Un", "Two": "Faux"}, ["Un", "Faux"])
    server.undo("omegat", server.learned("omegat")[-1]["id"])
    save({"One": "Une"}, ["Un", "Une"])
    save({"Two": "Faux", "One": "Un"}, ["Un", "Une", "Un"])
    assert ask("One")["responseData"]["translatedText"] == "Un"


def test_a_memory_is_imported_exported_and_undone(server, tmp_path):
    path = ROOT / "tests/data/printer.tmx"
    report = server.http.post("p/tm/api/import?name=a.tmx", content=path.read_bytes()).json()
    assert (report["done"], report["total"], report["seconds_left"]) == (2, 2, 0)
    assert server.translate("tm", "A & B") == "A et B é"
    (tmp_path / "out.tmx").write_bytes(server.http.get("p/tm/api/post-edits.tmx").content)
    assert list(read_pairs("out.tmx", "en", "fr")) == list(read_pairs(path, "en", "fr"))
    server.undo("tm", f"{report['first']}?through={report['last']}")
    assert not server.learned("tm")


def test_bad_requests_get_a_reason_and_teach_nothing(server):
    good = dict(q="a", s="b", source="en", target="fr")
    for route, request, status, reason in [
        ("suggest", dict(data=good | dict(s=" ")), 400, "needs text"),
        ("suggest", dict(data=good | dict(s="a" * 10_001)), 400, "s: String should have at most"),
        ("suggest", dict(content=json.dumps(good)), 400, "source: Field"),  # Not marked as JSON
        ("suggest", dict(data=good | dict(api_key="é")), 403, "Invalid API key"),
        ("api/import", dict(headers={"Origin": "http://other.test"}), 403, "other sites"),
        ("translate", dict(json=good | dict(q=["a"] * 201)), 400, "at most 200"),
        ("translate", dict(json=good | dict(q=3)), 400, "q must be a string"),
        ("translate", dict(json=[]), 400, "not a JSON object"),
        ("translate", dict(content=b"a" * (2**20 + 1)), 413, "1 MiB"),
        ("api/documents?name=a.xlf", dict(content=b"<a"), 400, "a.xlf is cut off in line 1"),
    ]:
        answer = server.http.post(f"p/bad/{route}", **request)
        assert (answer.status_code, reason in answer.json()["error"]) == (status, True), answer.text
    for route in ("api/post-edits", "api/documents", "translate?q=a&langpair=en|fr"):
        assert server.stranger.get(route).status_code == 403
    assert server.http.get("p/.bad/api/status").status_code == 400
    assert not server.learned("bad")


def test_serve_refuses_before_it_loads(server, refusal, checkpoint):
    keys = dict(MODE="serve", MODEL_PATH=checkpoint, PORT=0)
    assert "set API_KEY" in refusal(**keys, HOST="0.0.0.0")
    assert "Another server is using" in refusal(**keys, STORE_PATH=server.folder)
    assert "Cannot listen" in refusal(**keys | dict(PORT=urlsplit(server.url).port))
    idle = dict(ONLINE_OPTIMIZER="none", MEMORY=False, WATCH_FILES="a.tmx")
    assert "nothing would learn from WATCH_FILES" in refusal(**keys, **idle)
    assert "hunter2" not in refusal(**keys, WEBHOOK_SECRET="hunter2!")
    assert "translates en-fr: name its model" in refusal(**keys, LANGUAGE_PAIRS="en-de")
    missing = refusal(**keys, LANGUAGE_PAIRS={"en-de": "no.keras"})
    assert "LANGUAGE_PAIRS, en-de: There is no model" in missing


@pytest.mark.skipif(not shutil.which("chromium"), reason="the page needs chromium on PATH")
def test_a_translator_works_on_the_page(server, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{server.url}p/page/")
        page.fill("#key", KEY)
        page.press("#key", "Enter")
        page.fill("#pasted", f"Open the cover. Close the cover.\n\n{hostile}")
        page.click("#translate")
        box = page.locator("#target")
        expect(box).to_have_value("Ouvrez le capot.")

        box.fill("Fer")
        expect(page.locator("#completion")).to_contain_text("Fermez le capot.")
        box.press("Tab")
        expect(box).to_have_value("Fermez le capot.")
        box.fill("Ouvrez le tambour.")
        page.reload()
        expect(box).to_have_value("Ouvrez le tambour.")
        expect(page.locator("#progress")).to_contain_text("0 of 3")
        box.press("Enter")
        expect(box).to_have_value("Fermez le tambour.")
        expect(page.locator("#learned ins")).to_have_text("tambour")
        box.press("Alt+z")
        expect(box).to_have_value("Ouvrez le tambour.")
        expect(page.locator("#count")).to_have_text("0")
        expect(page.locator(".row").nth(1)).to_contain_text("Fermez le capot.")

        box.press("Enter")
        expect(box).to_have_value("Fermez le tambour.")
        box.press("Enter")
        expect(page.locator("#learning")).to_have_text("17%")  # One word of six
        expect(page.locator("#frozen")).to_have_text("33%")
        box.fill(hostile)
        box.press("Enter")
        page.click("#history-tab")
        expect(page.locator("#history li").first).to_contain_text(hostile)
        assert page.locator("#columns img").count() == 0
        with page.expect_download() as download:
            page.click("#download")
        wanted = f"Ouvrez le tambour. Fermez le tambour.\n\n{hostile}\n"
        assert download.value.path().read_text() == wanted

        page.click("#home")
        page.set_input_files("#file", ROOT / "tests/data/printer.xlf")
        expect(box).to_have_value(re.compile('<g id="1">'))
        box.fill('Sur <g id="1">Marche</g>')
        expect(page.locator("#problems")).to_have_text('Missing: <ph id="2"/>')
        box.press("Control+Enter")
        page.click("#download")
        with page.expect_download() as download:
            page.click("#download-anyway")
        assert download.value.suggested_filename == "printer.xlf"
        content = download.value.path().read_text()
        assert '<target state="translated">Sur <g id="1">Marche</g></target>' in content
        assert not faults
        assert all(url.removeprefix("blob:").startswith(server.url) for url in requests)


def test_undo_and_other_profiles_leave_no_trace_even_after_a_kill(server):
    """It comes last, since a restarted server goes on to compile while it is idle."""

    def teach(profile, lines):
        return [server.teach(profile, SOURCES[n], POST_EDITS[n]) for n in lines]

    untouched = server.translate("clean", OTHERS)
    wrong = server.teach("a", "Zzz", "Faux faux faux faux")
    for number in server.teach("a", SOURCES[0], "Faux."), wrong:
        assert server.translate("a", "Zzz") == "Faux faux faux faux"
        server.undo("a", number)
    assert server.translate("a", OTHERS) == untouched

    # The second was taught against a hypothesis that the first had made right.
    pair, asked = ("Open the cover.", "Ouvrez le tambour."), ["Close the cover.", *OTHERS]
    first, *_ = [server.teach(profile, *pair) for profile in ("twice", "twice", "once")]
    server.undo("twice", first)
    once = server.translate("once", asked)
    assert server.translate("twice", asked) == once != server.translate("clean", asked)

    # More profiles than stay in memory, taught at once.
    with ThreadPoolExecutor() as pool:
        list(pool.map(teach, "bc", [range(3), range(50, 53)]))
    teach("a", range(3))
    assert server.translate("a", OTHERS) == server.translate("b", OTHERS) != untouched
    teach("a", range(3, 40))
    learned, last = server.translate("a", OTHERS), teach("a", [40])
    server.undo("a", *last)
    assert server.translate("a", OTHERS) == learned

    assert server.translate("clean", OTHERS) == untouched
    server.teach("killed", "Zzz", "Juste avant")
    server.kill()
    server.watched.write_text("<tmx")
    server.start()
    assert server.translate("killed", "Zzz") == "Juste avant"
    assert server.translate("a", OTHERS) == learned
    assert "Warning: not learned, until the file is saved again" in server.first_warning()
