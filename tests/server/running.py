"""A real server, in a process of its own."""

import base64
import re
import threading

import httpx

from tests.support import arguments, run_python

KEY, SECRET = "0123", b"a secret of twenty-four b"
_MAIN = "import sys; from nmt_keras_ol.cli import main; sys.exit(main())"


class Server:
    def __init__(self, checkpoint, folder):
        (config := folder / "empty.py").write_text("def load_parameters():\n    return {}\n")
        self.folder, self.watched = folder, folder / "project_save.tmx"
        self._arguments = [
            "-c",
            config,
            *arguments(
                MODE="serve",
                MODEL_PATH=checkpoint,
                STORE_PATH=folder,
                PORT=0,
                API_KEY=KEY,
                WEBHOOK_SECRET="whsec_" + base64.b64encode(SECRET).decode(),
                WATCH_FILES={"omegat": str(self.watched)},
                MAX_PROFILES=2,
                VERBOSE=0,
            ),
        ]
        self.start()

    def start(self):
        self._process = run_python(_MAIN, *self._arguments)
        found = re.search(r"http://\S+", self._process.stdout.readline())
        assert found, self._process.communicate()[1]
        self.url = found[0]
        headers = {"Authorization": f"Bearer {KEY}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        self.stranger = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def kill(self):
        self._process.kill()
        assert "Traceback" not in self._process.communicate()[1]

    def first_warning(self):
        (deadline := threading.Timer(60, self._process.kill)).start()
        found = next((line for line in self._process.stderr if line.startswith("Warning")), "")
        deadline.cancel()
        return found

    def translate(self, profile, q):
        answer = self.http.post(f"p/{profile}/translate", json=dict(q=q, source="en", target="fr"))
        return answer.raise_for_status().json()["translatedText"]

    def teach(self, profile, q, s):
        form = dict(q=q, s=s, source="en", target="fr")
        return self.http.post(f"p/{profile}/suggest", data=form).raise_for_status().json()["id"]

    def undo(self, profile, post_edit):
        self.http.delete(f"p/{profile}/api/post-edits/{post_edit}").raise_for_status()

    def learned(self, profile):
        return self.http.get(f"p/{profile}/api/post-edits?count=999").json()[::-1]
