"""The one thread that may use the model."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")


class Turns:
    """Work is done in the order of asking. When nobody waits, a backlog is done step by step."""

    def __init__(self, has_backlog: Callable[[], bool], step: Callable[[], None]) -> None:
        self._has_backlog = has_backlog
        self._step = step
        self._thread = ThreadPoolExecutor(1, "model")
        self._closing = threading.Event()
        self._waiting_work: set[Callable[[], object]] = set()
        self._is_step_planned = False

    def run(self, work: Callable[[], _Result]) -> _Result:
        def turn() -> _Result:
            self._waiting_work.discard(turn)
            try:
                return work()
            finally:
                self._plan_step()

        self._waiting_work.add(turn)
        return self._thread.submit(turn).result()

    def close(self, last_work: Callable[[], None]) -> None:
        self._closing.set()
        try:
            self._thread.submit(last_work).result()
        finally:
            self._thread.shutdown()

    def _plan_step(self) -> None:
        is_busy = self._is_step_planned or self._closing.is_set()
        if not is_busy and self._has_backlog():
            self._is_step_planned = True
            self._thread.submit(self._take_step)

    def _take_step(self) -> None:
        self._is_step_planned = False
        # A request goes first, and plans this again: changing profiles can be slow.
        if self._waiting_work or self._closing.is_set():
            return
        self._step()
        self._plan_step()
