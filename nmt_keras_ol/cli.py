"""The command line: a config file and KEY=VALUE arguments, to settings, to the modes asked for."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NoReturn

from nmt_keras_ol import __version__
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.modes import planned
from nmt_keras_ol.settings.loading import (
    Settings,
    idle_key_warnings,
    parse_overrides,
    read_config,
    validate,
)
from nmt_keras_ol.settings.run import MODE_HELP
from nmt_keras_ol.settings.starters import SAMPLE, STARTERS, key_listing, starter_config
from nmt_keras_ol.text.corpus import write_lines
from nmt_keras_ol.text.word_lists import read_dictionary

_EXAMPLES = """examples:
  %(prog)s
  %(prog)s MODE=translate MODEL_PATH=model.keras SOURCE_FILE=in.txt OUTPUT_FILE=-
  %(prog)s MODE=serve MODEL_PATH=opus-mt SRC_LAN=de TRG_LAN=en
  %(prog)s MODE=online ONLINE_OPTIMIZER=PPAS C=0.05 K=3"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def main(arguments: Sequence[str] | None = None, default_config: Path = Path("config.py")) -> int:
    """Run a command and return its exit status: 2 for bad input, 1 if the system refused."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A narrow code page must not cost the results.
    try:
        _dispatch(_parser().parse_intermixed_args(arguments), default_config)
    except InputError as error:
        return _fail(str(error), 2)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        print("Stopped. The same command resumes train, online or reproduce.", file=sys.stderr)
        return 130
    return 0


def _dispatch(options: argparse.Namespace, default_config: Path) -> None:
    if options.keys:
        print(key_listing())
    elif options.write_config:
        path = options.config or Path("config.py")
        if path.exists():
            raise InputError(f"{path} exists and is left as it is: name a new file with -c")
        write_lines(path, starter_config(options.write_config).splitlines())
        print(f"Wrote {path}")
    else:
        has_config = options.config or default_config.exists()
        parameters = read_config(options.config or default_config) if has_config else SAMPLE
        overrides = parse_overrides(options.overrides)
        _run_modes(validate(parameters | overrides), overrides)


def _run_modes(settings: Settings, typed_keys: Collection[str]) -> None:
    run = Run(settings, typed_keys=typed_keys)
    if settings.ignored_keys:
        run.terminal.log(f"Ignored, as they change no result: {', '.join(settings.ignored_keys)}")
    if settings.search.dictionary:
        read_dictionary(settings.search.dictionary)  # To find a mistake before any work.
    jobs = [planned(mode, run) for mode in settings.run.mode]
    for warning in idle_key_warnings(run.settings, typed_keys):
        run.terminal.warn(warning)
    run.start.fetch()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: run.terminal.warn(str(message))
        while jobs and run.is_chief:
            jobs.pop(0)()


def _parser() -> argparse.ArgumentParser:
    modes = "\n".join(f"  {mode:<13}{text}" for mode, text in MODE_HELP.items())
    parser = _Parser(
        description="A neural translator that learns from each post-edit.",
        epilog=f"modes (one, or several in order: MODE=train,online):\n{modes}\n\n{_EXAMPLES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="a Python literal, or else a string")
    add("-c", "--config", type=Path, help="the config file to use in place of config.py")
    add("--keys", action="store_true", help="list every key with its default")
    add(
        "--write-config",
        nargs="?",
        const="sample",
        choices=list(STARTERS),
        help="write a starter config.py (or the file given by -c), for the sample or for real text",
    )
    add("--version", action="version", version=f"nmt-keras-ol {__version__}")
    return parser


def _fail(message: str, status: int) -> int:
    print("Error:", " ".join(message.splitlines()), file=sys.stderr)
    return status
