"""The one thread that may use the model."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")
QUIET_SECONDS = 1.0


class Scheduler:
    """Runs jobs one at a time, each to its end, in the order of asking.

    Long work is asked for as many short jobs, one after the other, so that others get in between.

    Args:
        idle_step: Called while nobody waits, for as long as it says that it had something to do.
        quiet_step: The same, but only after a pause, so as not to get between a request's jobs.
    """

    def __init__(self, idle_step: Callable[[], bool], quiet_step: Callable[[], bool]) -> None:
        self._idle_step = idle_step
        self._quiet_step = quiet_step
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._asking = threading.RLock()
        self._last_job: Future[None] | None = None
        self._thread = threading.Thread(target=self._work, name="model", daemon=True)
        self._thread.start()

    def run(self, job: Callable[[], _Result]) -> _Result:
        return self.start(job).result()

    def start(self, job: Callable[[], _Result]) -> Future[_Result]:
        outcome: Future[_Result] = Future()
        with self._asking:
            if self._last_job:
                raise RuntimeError("The server is stopping")
            self._jobs.put((job, outcome))
        return outcome

    def close(self, last_job: Callable[[], None]) -> None:
        with self._asking:
            if self._last_job:
                return
            outcome = self._last_job = self.start(last_job)
        self._thread.join()
        outcome.result()

    def _work(self) -> None:
        while True:
            job, outcome = self._next_job()
            try:
                outcome.set_result(job())
            except BaseException as error:  # It belongs to whoever waits for the outcome.
                outcome.set_exception(error)
            with self._asking:
                if outcome is self._last_job:
                    return

    def _next_job(self) -> tuple[Callable[[], Any], Future[Any]]:
        while self._jobs.empty() and self._idle_step():
            pass
        with suppress(queue.Empty):
            return self._jobs.get(timeout=QUIET_SECONDS)
        while self._jobs.empty() and (self._idle_step() or self._quiet_step()):
            pass
        return self._jobs.get()
