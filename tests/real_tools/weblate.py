"""Weblate is set up by its own forms, as the manual says, and a translator works in its editor."""

import secrets
import shutil

import httpx
from playwright.sync_api import sync_playwright

from tests.formats.documents.helpers import zipped
from tests.real_tools.programs import CORRECTED_WORD, CORRECTION, FIRST, SECOND, wait_for
from tests.real_tools.weblate_site import VERSION, Site

_STOCK, _OURS = "LibreTranslate", "nmt-keras-ol"
_ASKED_BEFORE, _WITH_MARKS = "Check the cover.", "Open the <b>cover</b> of %(name)s."
_SOURCES = (FIRST, SECOND, _ASKED_BEFORE, _WITH_MARKS)


def run(server, programs, report):
    site, name = Site(programs), f"Weblate {VERSION}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=site.url, viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(180_000)
        try:
            weblate = _Weblate(page, site)
            weblate.connect(server)
            _translate(weblate, server, report, name)
        finally:
            page.screenshot(path=programs.folder / "weblate.png")


def _translate(weblate, server, report, name):
    shown = weblate.suggestions(_WITH_MARKS)[_STOCK]
    is_whole = all(shown.count(mark) == 1 for mark in ("<b>", "</b>", "%(name)s"))
    report.check(f"{name} gets its marks back", shown, is_whole)
    before = weblate.suggestions(_ASKED_BEFORE)
    is_untaught = before[_STOCK] == before[_OURS] and CORRECTED_WORD not in before[_OURS]
    report.check(f"{name} shows a suggestion", before, is_untaught)
    weblate.suggestions(FIRST)
    weblate.save(CORRECTION)
    following = weblate.suggestions()  # Saving has led to the next string.
    has_it = all(CORRECTED_WORD in following[engine] for engine in (_STOCK, _OURS))
    report.check(f"{name} shows the correction in the next one", following, has_it)
    learned = wait_for("the webhook", lambda: server.learned("weblate"), 120)
    report.check(f"{name} has taught it once", learned, learned == [CORRECTION])
    again = weblate.suggestions(_ASKED_BEFORE)
    is_as_told = again[_STOCK] == before[_STOCK] and CORRECTED_WORD in again[_OURS]
    report.check(f"{name} asks again only with the example's engine", again, is_as_told)


class _Weblate:
    def __init__(self, page, site):
        self._page, self._project = page, f"trial-{secrets.token_hex(4)}"
        page.goto("/accounts/login/")
        self._submit(username="admin", password=site.password)
        page.goto("/accounts/profile/")
        token = page.locator("[data-clipboard-value^=wlu_]").first
        headers = {"Authorization": f"Token {token.get_attribute('data-clipboard-value')}"}
        with httpx.Client(base_url=site.url, headers=headers, trust_env=False, timeout=180) as api:
            self._make_project(api, site)

    def connect(self, server):
        page, address = self._page, f"{server.url}p/weblate/"
        for engine in (_STOCK, _OURS):
            page.goto(f"/manage/machinery/{engine.lower()}/")
            self._submit(url=address, key=server.key)
        page.goto(f"/addons/{self._project}/app/")
        page.click("button[data-addon='weblate.webhook.webhook']")
        self._submit(webhook_url=f"{address}weblate", secret=server.secret)

    def suggestions(self, source=None):
        """What each engine shows for that string, or else for the one that is open."""
        page = self._page
        if source:
            page.goto(f"/translate/{self._project}/app/fr/?offset={_SOURCES.index(source) + 1}")
        page.click("#toggle-machinery")
        found = {}
        for engine in (_STOCK, _OURS):
            row = page.locator("#machinery-translations > *").filter(has_text=engine)
            found[engine] = row.first.locator(".machinery-target").inner_text().strip()
        return found

    def save(self, translation):
        self._page.fill("textarea.translation-editor", translation)
        with self._page.expect_navigation():
            self._page.click("button[name=save]")

    def _submit(self, **fields):
        for name, value in fields.items():
            (field := self._page.locator(f"#id_{name}")).fill(value)
        with self._page.expect_navigation():
            field.press("Enter")
        if errors := self._page.locator(".invalid-feedback, .alert-danger").all_inner_texts():
            raise RuntimeError(f"Weblate refuses {', '.join(fields)}: {errors}")

    def _make_project(self, api, site):
        def post(route, **request):
            if (answer := api.post(f"/api/{route}/", **request)).is_error:
                raise RuntimeError(f"Weblate refuses {route}: {answer.text[:500]}")

        entries = "".join(
            f'\n{"#, python-format" if "%" in source else ""}\nmsgid "{source}"\nmsgstr ""\n'
            for source in _SOURCES
        )
        header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
        project = self._project
        post("projects", json=dict(name=project, slug=project, web=site.url))
        component = dict(name="app", slug="app", file_format="po", filemask="*.po", new_lang="none")
        files = {"zipfile": ("app.zip", zipped({"fr.po": header + entries}))}
        post(f"projects/{project}/components", data=component, files=files)
        french = f"/api/translations/{project}/app/fr/"
        wait_for("the French strings", lambda: api.get(french).json().get("total"))
