"""What the routes ask of the model. One thread does it all, in the order of asking."""

import threading
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.decoding.translator import Translator
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.memory.post_edits import Memory
from nmt_keras_ol.server.journal import Journal, Lesson
from nmt_keras_ol.server.profiles import SNAPSHOT_UPDATES, Profiles
from nmt_keras_ol.settings.server import DEFAULT_PROFILE

_Result = TypeVar("_Result")
_TURN_TEXTS = 16  # A long request gives way to others after this many.
_AWAITED_UPDATES = 2 * SNAPSHOT_UPDATES  # A longer backlog is left to the background.


class Engine:
    def __init__(
        self,
        translator: Translator,
        frozen: Translator,
        profiles: Profiles,
        journal: Journal,
        warn: Callable[[str], None],
    ) -> None:
        self.journal = journal
        self.languages = translator.source_language, translator.target_language
        self._translator = translator
        self._frozen = frozen
        self._profiles = profiles
        self._warn = warn
        self._thread = ThreadPoolExecutor(1, "model")
        self._closing = threading.Event()
        self._is_catching_up = False

    def warm_up(self) -> None:
        """Compile every search now, so that no translator waits for it."""

        def work() -> None:
            self._frozen.translate(["a"])
            self._translator.pipeline.compile(self._translator.memory_in_use is not None)
            self._profiles.warm_up()

        self._in_turn(DEFAULT_PROFILE, work)

    def translate(self, profile: str, texts: Sequence[str]) -> list[str]:
        def work(chunk: list[str]) -> list[str]:
            return self._in_turn(profile, lambda: self._translate(chunk))

        return [text for chunk in chunks(texts, _TURN_TEXTS) for text in work(chunk)]

    def translate_frozen(self, text: str) -> str:
        translate = self._frozen.pipeline.translate_keeping_lines
        return self._thread.submit(translate, [text], self._frozen.memory_in_use).result()[0]

    def complete(self, profile: str, source: str, prefix: str) -> str:
        def work() -> str:
            self._catch_up()
            return self._translator.pipeline.complete(source, prefix, self._memory)

        return self._in_turn(profile, work)

    def teach(self, profile: str, lessons: Sequence[Lesson], once: bool = False) -> list[int]:
        """They are on disk when this returns their ids. `once` skips a place taught before."""
        lessons = list(map(_checked, lessons))

        def work() -> list[int]:
            new = [
                each._replace(shown=self._translate([each.source])[0])
                if each.trains and each.shown is None
                else each
                for each in lessons
                if not (once and self.journal.has_place(profile, each.place or ""))
            ]
            ids = self.journal.append(profile, new)
            for post_edit_id, lesson in zip(ids, new, strict=True):
                self._profiles.remember(post_edit_id, *lesson[:3])
            self._profiles.take_in()
            return ids

        return self._in_turn(profile, work)

    def undo(self, profile: str, first: int, last: int) -> int:
        """Returns how many post-edits were undone."""

        def work() -> int:
            undone = self.journal.undo(profile, first, last)
            self._profiles.take_out(undone)
            return len(undone)

        return self._in_turn(profile, work)

    def close(self) -> None:
        self._closing.set()
        self._thread.submit(self._profiles.close).result()
        self._thread.shutdown()

    @property
    def _memory(self) -> Memory | None:
        return None if self._translator.memory_in_use is None else self._profiles.current.memory

    def _translate(self, texts: Sequence[str]) -> list[str]:
        self._catch_up()
        return self._translator.pipeline.translate_keeping_lines(texts, self._memory)

    def _catch_up(self) -> None:
        profile = self._profiles.current
        behind = len(profile.backlog)
        # Two for each translation, so that a backlog shrinks even while clients go on teaching.
        self._profiles.learn(behind if behind <= _AWAITED_UPDATES else 2)
        self._translator.pipeline.label_weights((profile.name, profile.point))

    def _in_turn(self, profile: str, work: Callable[[], _Result]) -> _Result:
        def turn() -> _Result:
            self._profiles.use(profile)
            try:
                return work()
            finally:
                self._plan_background_step()

        return self._thread.submit(turn).result()

    def _plan_background_step(self) -> None:
        is_busy = self._is_catching_up or self._closing.is_set()
        if not is_busy and self._profiles.names_behind():
            self._is_catching_up = True
            self._thread.submit(self._background_step)

    def _background_step(self) -> None:
        self._is_catching_up = False
        try:
            if not self._closing.is_set() and (behind := self._profiles.names_behind()):
                self._profiles.use(behind[-1])
                self._profiles.learn(1)
        except Exception as error:  # No request is waiting to be told.
            self._warn(f"an update failed: {error}")
        else:
            self._plan_background_step()


def _checked(lesson: Lesson) -> Lesson:
    source, target = (unicodedata.normalize("NFC", text).strip() for text in lesson[:2])
    if not (source and target):
        raise InputError("A post-edit needs text in both its source and its target")
    return lesson._replace(source=source, target=target)
