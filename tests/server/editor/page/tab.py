"""A translator's view of one tab."""

from playwright.sync_api import expect

THREE = "Open the cover. Lock the tray. Clean the filter."
_SCREEN = """() => [...document.querySelectorAll(".row")].map((row) => [
    row.querySelector("#target")?.value ?? row.querySelector(".target").textContent,
    row.dataset.state,
])"""


class Tab:
    def __init__(self, page, server, profile):
        self.page, self.server, self.profile = page, server, profile
        self.url = f"{server.url}p/{profile}/"
        self.box, self.notices = page.locator("#target"), page.locator("#notices")
        self.keyboard = page.keyboard
        self.faults, self.requests = [], []
        self._listeners = {
            "pageerror": lambda error: self.faults.append(error),
            "request": lambda request: self.requests.append(request.url),
        }
        for listener in self._listeners.items():
            page.on(*listener)

    def leave(self):
        """For an address of the same site, so that its process stays."""
        if not self.page.is_closed():
            self.page.unroute_all(behavior="ignoreErrors")
            self.page.goto(f"{self.server.url}page/icon.svg")
        for listener in self._listeners.items():
            self.page.remove_listener(*listener)

    def api(self, method, path, **options):
        answer = self.server.http.request(method, f"{self.url}api/{path}", **options)
        return answer.raise_for_status()

    def teach(self, source, target):
        form = dict(q=source, s=target, source="en", target="fr")
        self.server.http.post(f"{self.url}suggest", data=form).raise_for_status()

    def learned(self):
        self.saved()
        return [row["target"] for row in self.api("GET", "post-edits?count=999").json()][::-1]

    def open(self, content=THREE, name="a.txt", first="Ouvrez le capot."):
        self.document = self.api("POST", f"documents?name={name}", content=content).json()["id"]
        return self.visit(self.document, first)

    def visit(self, document, first=None):
        self.page.goto(f"{self.url}#{document}")
        expect(self.box).to_be_focused()
        if first is not None:
            expect(self.box).to_have_value(first)
        return self

    def start(self):
        self.page.goto(self.url)
        expect(self.page.locator("#pasted")).to_be_focused()

    def choose(self, field, name, content):
        content = content.encode() if isinstance(content, str) else content
        self.page.set_input_files(field, dict(name=name, mimeType="text/plain", buffer=content))

    def write(self, text, *keys):
        """In place of all that the box has."""
        self.press("Control+a")
        self.keyboard.insert_text(text)
        self.press(*keys)

    def press(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def type(self, text, *keys):
        self.keyboard.type(text)
        self.press(*keys)

    def sources(self):
        return self.page.locator(".source .text").all_text_contents()

    def stored(self):
        """What the server has for each row of the screen."""
        self.saved()
        segments = self.api("GET", f"documents/{self.document}").json()["segments"]
        return [(each["text"], each["state"]) for each in segments]

    def translate_the_rest(self):
        self.ask_to_download()
        self.page.click("#translate-rest")
        expect(self.page.locator("#unfinished")).not_to_contain_text("untranslated")
        expect(self.page.locator("#download-anyway")).to_be_visible()
        self.press("Escape")

    def row(self, label):
        return self.page.locator(".row").nth(label - 1)

    def go_to(self, label):
        self.row(label).locator(".number").click()

    def expect_state(self, label, state):
        self.saved()
        expect(self.row(label)).to_have_attribute("data-state", state)

    def saved(self):
        expect(self.page.locator("#connection")).to_have_text("All saved")

    def screen(self):
        return [tuple(row) for row in self.page.evaluate(_SCREEN)]

    def ask_to_download(self):
        """When something is unfinished, which the page must then say."""
        self.page.click("#download")
        expect(self.page.locator("#download-anyway")).to_be_visible()
        return self.page.locator("#unfinished")

    def download(self, button="#download"):
        with self.page.expect_download() as download:
            self.page.click(button)
        self.downloaded_name = download.value.suggested_filename
        return download.value.path().read_bytes()

    def download_unfinished(self):
        self.ask_to_download()
        return self.download("#download-anyway")

    def download_in_any_state(self):
        """The screen that the translator agreed to, and the file."""
        anyway, screen = self.page.locator("#download-anyway"), None
        with self.page.expect_download() as download:
            self.page.click("#download")
            while not download.is_done():
                if anyway.is_visible():  # It asks again if the document has changed meanwhile.
                    screen = self.screen()
                    anyway.click()
                self.page.wait_for_timeout(50)
        return screen or self.screen(), download.value.path().read_bytes()
