"""Debian's OmegaT, in its own window on a virtual screen."""

import re
import subprocess
from pathlib import Path

from tests.real_tools.programs import (
    CORRECTED_WORD,
    CORRECTION,
    FIRST,
    SECOND,
    Missing,
    need,
    wait_for,
)

_JAR = Path("/usr/share/omegat/OmegaT.jar")
_FOLDERS = ("source", "target", "tm", "glossary", "dictionary")
_PROJECT = """<omegat><project version="1.0">{}
<source_lang>EN-US</source_lang><target_lang>FR-FR</target_lang>
<sentence_seg>true</sentence_seg><support_default_translations>true</support_default_translations>
</project></omegat>""".format("".join(f"<{name}_dir>{name}</{name}_dir>" for name in _FOLDERS))
_PREFERENCES = """<?xml version="1.0" encoding="UTF-8"?>
<omegat><preference version="1.0">
<allow_apertium_translate>true</allow_apertium_translate><mt_auto_fetch>true</mt_auto_fetch>
<project_files_show_on_load>false</project_files_show_on_load>
</preference></omegat>"""


def run(server, programs, report):
    def said(label):
        found = re.search(rf"^{label}: (.*)\n", programs.log("omegat").read_text(), re.MULTILINE)
        if not found and process.poll() is not None:
            raise RuntimeError(f"OmegaT has stopped: see {programs.log('omegat')}")
        return found and found[1]

    need("xvfb-run", "javac", debian="omegat default-jdk xvfb xauth")
    if not _JAR.is_file():
        raise Missing(f"there is no {_JAR}. On Debian: apt-get install omegat")
    project, config = server.omegat_project, server.scratch / "config"
    for folder in (config, *(project / name for name in _FOLDERS)):
        folder.mkdir()
    (project / "omegat.project").write_text(_PROJECT)
    (project / "source" / "guide.txt").write_text(f"{FIRST} {SECOND}\n")
    (config / "omegat.prefs").write_text(_PREFERENCES)
    command = ["xvfb-run", "-a", "java", "-cp", _JAR]
    command += [Path(__file__).with_name("Translator.java"), f"{server.url}p/omegat/", server.key]
    command += [CORRECTION, config, project]
    process = programs.start("omegat", command, stdin=subprocess.PIPE)
    first = wait_for("OmegaT's first suggestion", lambda: said("first"), 180)
    name = f"OmegaT {said('version')}"
    report.check(
        f"{name} shows a suggestion", first, first.startswith("Ouvr") and first.endswith(".")
    )
    wait_for("OmegaT's save", lambda: said("saved"))
    learned = wait_for("the watched file", lambda: server.learned("omegat"), 120)
    report.check(f"{name} teaches by saving", learned, learned == [CORRECTION])
    process.communicate(b"\n", timeout=180)
    second = said("second")
    report.check(
        f"{name} shows the correction in the next one",
        second,
        second.startswith("Ferm") and CORRECTED_WORD in second,
    )
