"""Logs and progress go to standard error, results to standard output. No text is markup."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Protocol

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from nmt_keras_ol.text.corpus import STANDARD_STREAM

_FIRST_LINE_SECONDS, _LOG_PROGRESS_SECONDS = 2.0, 30.0


class Advance(Protocol):
    def __call__(self, steps: int, /, *, of: int | None = None) -> None:
        """`of` is a new estimate of the total."""


def _plain_console(stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def results_console(*outputs: Path) -> Console:
    """Standard output, unless one of the mode's files goes there."""
    return _plain_console(stderr=STANDARD_STREAM in outputs)


class Terminal:
    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._console = _plain_console(stderr=True)

    def log(self, message: str) -> None:
        if self._verbose:
            self._console.print(message)

    def warn(self, message: str) -> None:
        self._console.print(f"Warning: {message}", style="yellow")

    @contextmanager
    def progress(
        self, label: str, total: int | None, done: int = 0, hidden: bool = False
    ) -> Iterator[Advance]:
        """Show a bar, and yield the function that advances it. A log file gets a line at times."""
        bar = Progress(
            TextColumn(f"{label:<12}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
            console=self._console,
            disable=hidden or not self._verbose,
            redirect_stdout=False,
            refresh_per_second=2,
        )
        bar.add_task(label, total=total, completed=done)
        [task] = bar.tasks
        next_line = time.monotonic() + _FIRST_LINE_SECONDS

        def advance(steps: int, /, *, of: int | None = None) -> None:
            nonlocal next_line
            bar.update(task.id, advance=steps, total=of)
            left = task.time_remaining
            if self._console.is_terminal or time.monotonic() < next_line or task.finished:
                return
            if left or not task.total:
                next_line = time.monotonic() + _LOG_PROGRESS_SECONDS
                estimate = f", {timedelta(seconds=left)} left" if left else ""
                self.log(f"{label}: {task.completed:.0f}/{task.total or '?'}{estimate}")

        with bar:
            yield advance
