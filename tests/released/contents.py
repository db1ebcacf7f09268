"""What a checkpoint or a server holds. A release and the tests read it with this same code."""

import contextlib
import io
import shutil

import docx
from playwright.sync_api import sync_playwright

PROFILES = ("acme", "birch")
PAGE = "http://localhost/p/acme/"
# With characters that a public model's vocabulary lacks, or changes
SOURCES = ["Open the tray.", "Check the “lid”… at 5 °C."]
TARGETS = ["Ouvrez le bac.", "Vérifiez l'œil\u00a0: Ω 漢"]
_OF_A_SEGMENT = ("number", "source", "state", "text", "confirmed", "displaced", "can_join")


def of_checkpoint(translator):
    (source_ids, _), target_ids = translator.encode(SOURCES, TARGETS)
    return {
        "languages": [translator.source_language, translator.target_language],
        "ids": [source_ids.tolist(), target_ids.tolist()],
        "post_edits": [
            [each.source, each.target, each.shown, list(map(list, each.corrections))]
            for each in translator.memory
        ],
        "glossary": [[t.source, t.target] for t in translator.terms() if t.origin != "learned"],
    }


def of_profile(client, profile):
    def ask(route):
        return client.get(f"/p/{profile}/api/{route}").raise_for_status().json()

    terms = ask("terms")["terms"]
    return {
        "post_edits": ask("post-edits"),
        "imports": ask("imports"),
        "glossary": [[t["source"], t["target"]] for t in terms if t["origin"] != "learned"],
        "documents": ask("documents"),
    }


def of_document(client, document):
    route = f"/p/acme/api/documents/{document}"
    whole = client.get(route).raise_for_status().json()
    file = client.get(f"{route}/file", params={"revision": whole["revision"]}).raise_for_status()
    is_word = whole["name"].endswith(".docx")
    return {
        "segments": [{key: each[key] for key in _OF_A_SEGMENT} for each in whole["segments"]],
        "with_problems": [
            each["number"] for each in client.get(f"{route}/checks").json()["checks"]
        ],
        "download": _paragraphs(file.content) if is_word else file.text,
    }


def _paragraphs(content):
    """Each with its bold words."""
    paragraphs = docx.Document(io.BytesIO(content)).paragraphs
    return [[p.text, "".join(run.text for run in p.runs if run.bold)] for p in paragraphs]


@contextlib.contextmanager
def browser_tab(client, storage=()):
    """A tab with this local storage, all of whose requests `client` answers."""

    def answer(route, request):
        headers = {"content-type": request.headers.get("content-type", "text/plain")}
        got = client.request(
            request.method, request.url, content=request.post_data_buffer, headers=headers
        )
        route.fulfill(status=got.status_code, headers=dict(got.headers), body=got.content)

    state = {"origins": [{"origin": "http://localhost", "localStorage": list(storage)}]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(storage_state=state)
        tab.route("**/*", answer)
        yield tab
        tab.unroute_all(behavior="ignoreErrors")
        browser.close()
