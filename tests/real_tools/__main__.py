"""Run the real Weblate, OmegaT and LibreTranslate's clients against a server of English-French.

    python -m tests.real_tools FOLDER MODEL_PATH=trained_models/model.keras

FOLDER keeps what is installed, each program's log, and a screenshot of Weblate. The keys go to the
server. A tool that is missing is reported as not run. docs/development.md says what each one needs.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.real_tools import libretranslate, omegat, weblate
from tests.real_tools.programs import Missing, Programs, Report, Server

TOOLS = {"libretranslate": libretranslate.run, "omegat": omegat.run, "weblate": weblate.run}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("keys", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--only", choices=TOOLS, action="append")
    options = parser.parse_intermixed_args()
    folder, report = options.folder.resolve(), Report()
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = Server(stack.enter_context(Programs(folder)), scratch, options.keys)
        for name in options.only or TOOLS:
            try:
                with Programs(folder) as programs:
                    TOOLS[name](server, programs, report)
            except Missing as reason:
                print(f"NOT RUN  {name}: {reason}", flush=True)
    return 0 if report.passed and not report.failed else 1


sys.exit(main())
