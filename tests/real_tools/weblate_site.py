"""A Weblate from PyPI, with its own PostgreSQL, Redis and worker."""

import os
import secrets
import shutil
import socket
import tempfile
from pathlib import Path

from tests.real_tools.programs import ROOT, Missing, free_port, need, wait_for

VERSION = "2026.10.1"
_DEBIAN = "postgresql redis-server chromium gettext git"
_TO_COMPILE = "libacl1-dev liblz4-dev libssl-dev libxxhash-dev libzstd-dev pkg-config"


class Site:
    """The installation and the database are kept, since each takes minutes to make."""

    def __init__(self, programs):
        need("redis-server", "chromium", "msgfmt", "git", debian=_DEBIAN)
        self._programs, self._bin = programs, programs.folder / "weblate-env" / "bin"
        self._install()
        self._sockets = Path(programs.enter_context(tempfile.TemporaryDirectory()))
        self._start_databases()
        port, self.password = free_port(), secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{port}"
        self._environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "tests.real_tools.weblate_settings",
            "PYTHONPATH": os.pathsep.join(map(str, [ROOT, ROOT / "examples"])),
            "PATH": f"{self._bin}{os.pathsep}{os.environ['PATH']}",
            "TRIAL_SOCKETS": str(self._sockets),
            "TRIAL_DATA": str(programs.folder / "weblate-data"),
            "TRIAL_ADDRESS": f"127.0.0.1:{port}",
            "TRIAL_SECRET": secrets.token_urlsafe(50),
        }
        if not (migrated := programs.folder / "weblate-migrated").exists():
            self._manage("migrate", "--noinput", "--skip-checks")
            migrated.touch()
        self._manage("createadmin", "--update", f"--password={self.password}")
        worker = ["--app=weblate.utils", "worker", "--pool=solo", "--queues=celery,notify,memory"]
        web = ["runserver", f"127.0.0.1:{port}", "--noreload", "--skip-checks"]
        programs.start("weblate-worker", [self._bin / "celery", *worker], env=self._environment)
        programs.start("weblate", [self._bin / "weblate", *web], env=self._environment)
        wait_for("Weblate", lambda: _listens(port))

    def _manage(self, command, *arguments):
        whole = [self._bin / "weblate", command, *arguments]
        self._programs.run(f"weblate-{command}", whole, env=self._environment)

    def _install(self):
        if (self._bin / "weblate").exists():
            return
        if not shutil.which("python3.12"):
            raise Missing("it needs python3.12 on PATH, such as pyenv's or conda-forge's")
        packages = [f"weblate=={VERSION}", "psycopg[binary]"]
        try:
            self._programs.run("weblate-install", ["python3.12", "-m", "venv", self._bin.parent])
            self._programs.run("weblate-install", [self._bin / "pip", "install", *packages])
        except RuntimeError as error:
            raise Missing(f"{error}. It needs Python 3.12, and on Debian {_TO_COMPILE}") from None

    def _start_databases(self):
        programs, data = self._programs, self._programs.folder / "postgres"
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not (initdb := shutil.which("initdb") or next(reversed(debians), None)):
            raise Missing(f"it needs PostgreSQL. On Debian: apt-get install {_DEBIAN}")
        binaries = Path(initdb).resolve().parent
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        data.mkdir(exist_ok=True)
        for folder in (data, self._sockets) if owner else ():
            shutil.chown(folder, **owner)
        if not any(data.iterdir()):
            making = [initdb, data, "--username=weblate", "--encoding=UTF8", "--no-sync"]
            programs.run("postgres", making, cwd=data, **owner)
        postgres = [binaries / "postgres", "-F", "-D", data, "-h", ""]
        programs.start("postgres", [*postgres, "-k", self._sockets], cwd=data, **owner)
        redis = ["redis-server", "--port", 0, "--unixsocket", self._sockets / "redis", "--save", ""]
        programs.start("redis", redis)
        ready = [binaries / "pg_isready", "-h", self._sockets]
        wait_for("PostgreSQL", lambda: not programs.start("postgres-ready", ready).wait())


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
