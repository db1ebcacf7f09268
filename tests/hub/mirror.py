"""A stand-in for the hub on this machine, which serves folders as repositories."""

import hashlib
import http.server


class Mirror(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories = {}
        self.downloads = []
        self.cuts_off = None  # The file of which only the first half is sent.

    @property
    def address(self):
        return f"http://127.0.0.1:{self.server_port}"


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._answer()

    def do_GET(self):
        name, content = self._answer()
        self.server.downloads.append(name)
        self.wfile.write(content[: len(content) // 2] if name == self.server.cuts_off else content)

    def _answer(self):
        repository, _, rest = self.path.strip("/").partition("/resolve/")
        folder, name = self.server.repositories.get(repository), rest.partition("/")[2]
        if folder and (folder / name).is_file():
            status, content = 200, (folder / name).read_bytes()
        else:
            status, content = 404 if folder else 401, b""
        self.send_response(status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return name, content

    def log_message(self, *_):
        pass
