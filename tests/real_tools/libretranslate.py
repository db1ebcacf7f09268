"""LibreTranslate's own Python client, and a page of another site in a real browser."""

import functools
import http.server
import shutil
import threading
from importlib.metadata import version

import httpx
from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import sync_playwright

from tests.real_tools.programs import CORRECTED_WORD, CORRECTION, FIRST, SECOND, need

_UNSEEN = "Please clean the filter every week."
_FROM_A_PAGE = """async ([address, fields, q, file]) => {
  const ask = async (route, options) => (await fetch(address + route, options)).json();
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ ...fields, q, alternatives: 2 });
  const answer = await ask("translate", { method: "POST", headers, body });
  const form = new FormData();
  for (const field of Object.entries(fields)) form.append(...field);
  form.append("file", new Blob([file]), "note.txt");
  const { translatedFileUrl } = await ask("translate_file", { method: "POST", body: form });
  return [answer, await (await fetch(translatedFileUrl)).text()];
}"""


def run(server, programs, report):
    name, address = f"libretranslatepy {version('libretranslatepy')}", f"{server.url}p/libre/"
    client = LibreTranslateAPI(address, api_key=server.key)
    first = client.languages()[0]
    report.check(
        f"{name} lists the pair", first, first["code"] == "en" and "fr" in first["targets"]
    )
    found = client.detect("Fermez la porte avant de partir.")[0]
    report.check(f"{name} detects", found, found["language"] == "fr")
    before = client.translate(SECOND, "auto", "fr")
    report.check(f"{name} translates", before, before and CORRECTED_WORD not in before)
    fields = dict(source="en", target="fr", api_key=server.key)
    taught = fields | dict(q=FIRST, s=CORRECTION)
    httpx.post(f"{address}suggest", data=taught, trust_env=False, timeout=120).raise_for_status()
    after = client.translate(SECOND, "en", "fr")
    report.check(f"{name} gets the correction in a new sentence", after, CORRECTED_WORD in after)

    need("chromium", debian="chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(_another_site(server, programs))
        answer, file = page.evaluate(_FROM_A_PAGE, [address, fields, _UNSEEN, FIRST])
    options = {answer["translatedText"], *answer["alternatives"]}
    report.check("A page of another site gets alternatives", answer, len(options) > 1)
    report.check("A page of another site gets its file", file, file.strip() == CORRECTION)


def _another_site(server, programs):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (empty := server.scratch / "site").mkdir()
    handler = functools.partial(Quiet, directory=empty)
    site = programs.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    programs.callback(site.shutdown)
    return f"http://localhost:{site.server_port}/"
