"""Building a model's graphs, which takes seconds, while the server already answers."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from nmt_keras_ol.server.engine.scheduler import Scheduler
from nmt_keras_ol.server.engine.shared_model import SharedModel

_log = logging.getLogger(__name__)
PATIENCE_SECONDS = 3.0


class WarmUp:
    """A thread that runs the model's warm-ups. A request that comes at once goes first."""

    def __init__(self, model: SharedModel, scheduler: Scheduler) -> None:
        self._model = model
        self._scheduler = scheduler
        self._may_begin = threading.Event()
        self._is_stopped = False
        self._thread = threading.Thread(target=self._work, name="warm-up", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def begin(self) -> None:
        self._may_begin.set()

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """No further step begins. The one that is under way is awaited at the end."""
        self._is_stopped = True
        self.begin()
        try:
            yield
        finally:
            if self._thread.is_alive():
                self._thread.join()

    def _work(self) -> None:
        self._may_begin.wait(PATIENCE_SECONDS)
        try:
            for step in self._model.warm_ups():
                if not self._is_stopped:
                    step() if self._model.warms_up_aside else self._scheduler.run(step)
        except Exception as error:  # A request that needs the same graph will be told.
            _log.warning(f"the model could not be prepared: {error}")
