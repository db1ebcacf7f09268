"""The one thread that may use the model."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from nmt_keras_ol.deep_calls import with_room

_Result = TypeVar("_Result")


class _Turn(NamedTuple):
    work: Callable[[], Any]
    is_long: bool
    outcome: Future[Any]

    def take(self) -> None:
        try:
            self.outcome.set_result(self.work())
        except BaseException as error:  # It belongs to whoever waits for the outcome.
            self.outcome.set_exception(error)


class Turns:
    """Work is done in the order of asking, except that long work gives way to short work.

    When nobody waits, `step` is called for as long as it says that it had something to do.
    """

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step = step
        self._waiting: deque[_Turn] = deque()
        self._changed = threading.Condition()
        self._may_have_backlog = self._is_closing = False
        self._thread = threading.Thread(
            target=with_room, args=[self._work], name="model", daemon=True
        )
        self._thread.start()

    def run(self, work: Callable[[], _Result], is_long: bool = False) -> _Result:
        return self.start(work, is_long).result()

    def start(self, work: Callable[[], _Result], is_long: bool = False) -> Future[_Result]:
        turn = _Turn(work, is_long, Future())
        with self._changed:
            if self._is_closing:
                raise RuntimeError("The server is stopping")
            self._waiting.append(turn)
            self._changed.notify()
        return turn.outcome

    def give_way(self) -> bool:
        """For long work: does the short work that is waiting now, and says if there was any."""
        with self._changed:
            short = [turn for turn in self._waiting if not turn.is_long]
            self._waiting = deque(turn for turn in self._waiting if turn.is_long)
        for turn in short:
            turn.take()
        return bool(short)

    def close(self, last_work: Callable[[], None]) -> None:
        with self._changed:
            if self._is_closing:
                return
            outcome = self.start(last_work, is_long=True)
            self._is_closing = True
        self._thread.join()
        outcome.result()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._may_have_backlog)
                turn = self._waiting.popleft() if self._waiting else None
                if turn is None and self._is_closing:
                    return
            if turn:
                turn.take()
            self._may_have_backlog = bool(turn) or self._step()
