"""Translating the segments that a tool says will come next, while the translator works."""

import functools
import logging
from collections.abc import Hashable, Sequence

from nmt_keras_ol.server.pairs import LanguagePair

_log = logging.getLogger(__name__)
MOST_AHEAD = 64


class Ahead:
    """A translation is reused only while its pair has learned and forgotten nothing since."""

    def __init__(self) -> None:
        self._cached = functools.lru_cache(maxsize=8 * MOST_AHEAD)(_translate)
        self._newest_order: Sequence[str] = ()

    def translate(self, pair: LanguagePair, profile: str, text: str) -> str:
        engine = pair.engine()
        state = pair.database.changes, engine.behind(profile)
        return self._cached(pair, profile, text, state)

    def prepare(self, pair: LanguagePair, profile: str, texts: Sequence[str]) -> None:
        """One text at a time, so that a request hardly waits. A newer order ends this one."""
        self._newest_order = texts
        try:
            for text in texts[:MOST_AHEAD]:
                if self._newest_order is texts:
                    self.translate(pair, profile, text)
        except Exception as error:  # The request has been answered.
            _log.warning(f"nothing more is translated ahead: {error}")

    def stop(self) -> None:
        self._newest_order = ()


def _translate(pair: LanguagePair, profile: str, text: str, _state: Hashable) -> str:
    return pair.engine().translate(profile, [text])[0]
