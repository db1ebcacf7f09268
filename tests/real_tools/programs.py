"""Starting and stopping other programs, our server among them, and reporting on them."""

import base64
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
# The second source is new to the server when the first is corrected.
FIRST, SECOND = "Open the cover.", "Close the cover."
CORRECTION, CORRECTED_WORD = "Ouvrez le tambour.", "tambour"


class Missing(Exception):
    """A tool cannot be run on this machine."""


class Report:
    passed = failed = 0

    def check(self, what, seen, holds):
        print(f"{'ok' if holds else 'FAILED':<9}{what}: {seen!r}", flush=True)
        self.passed += bool(holds)
        self.failed += not holds


class Programs(ExitStack):
    """Each writes to its own log in the folder, and is stopped with all that it has started."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def start(self, name, command, **options):
        with self.log(name).open("w") as log:
            output = dict(stdout=log, stderr=subprocess.STDOUT, start_new_session=True)
            process = subprocess.Popen(list(map(str, command)), **output, **options)
        self.callback(_stop, process)
        return process

    def run(self, name, command, timeout=1800, **options):
        if self.start(name, command, **options).wait(timeout):
            raise RuntimeError(f"{name} failed: see {self.log(name)}")
        return self.log(name).read_text()

    def log(self, name):
        return self.folder / f"{name}.log"


class Server:
    def __init__(self, programs, scratch, keys):
        self.key = secrets.token_hex(16)
        self.secret = base64.b64encode(secrets.token_bytes(32)).decode()
        self.scratch, self.omegat_project = scratch, scratch / "project"
        (self.omegat_project / "omegat").mkdir(parents=True)
        watched = {"omegat": str(self.omegat_project / "omegat" / "project_save.tmx")}
        own = ["MODE=serve", "PORT=0", f"STORE_PATH={scratch}", f"WATCH_FILES={watched}"]
        own += [f"API_KEY={self.key}", f"WEBHOOK_SECRET={self.secret}"]
        process = programs.start("server", [sys.executable, ROOT / "main.py", *keys, *own])

        def address():
            log = programs.log("server").read_text()
            if process.poll() is not None:
                sys.exit(log)
            return re.search(r"Serving at (\S+)", log)

        self.url = wait_for("the server", address)[1]

    def learned(self, profile):
        address = f"{self.url}p/{profile}/api/post-edits?api_key={self.key}"
        return [row["target"] for row in httpx.get(address, trust_env=False, timeout=60).json()]


def need(*commands, debian):
    if absent := [command for command in commands if not shutil.which(command)]:
        raise Missing(f"it needs {', '.join(absent)}. On Debian: apt-get install {debian}")


def wait_for(what, condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"No sign of {what} after {seconds} seconds")
        time.sleep(0.2)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _stop(process):
    for sign in (signal.SIGINT, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            if process.poll() is None:
                os.killpg(process.pid, sign)
            process.wait(20)
