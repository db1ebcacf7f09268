"""The server's language pairs. Each has its own journal, and its own model once it is asked for."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.engine.engine import Engine, one_line
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.whole_store import erase_profile
from nmt_keras_ol.settings.server import pair_name
from nmt_keras_ol.text.languages import distance, is_of_another_region, same_language

# Loading takes all the cores and, for a while, far more memory than a loaded model.
_ONE_LOAD_AT_A_TIME = threading.Lock()


class LoadingFailed(RuntimeError):
    """A pair's model could not be loaded. The message is one line."""


class LanguagePair:
    def __init__(
        self,
        languages: tuple[str, str],
        database: Database,
        load: Callable[[Journal], Engine],
        watch_files: Mapping[str, Path] | None = None,
    ) -> None:
        self.languages = languages
        self.name = pair_name(languages)
        self.database = database
        self.journal = Journal(database)
        self.watch_files = watch_files or {}
        self._load = load
        self._engine: Engine | None = None

    @property
    def is_loaded(self) -> bool:
        return self._engine is not None

    def engine(self) -> Engine:
        """The first call waits for the model. After a failure, the next call tries again."""
        try:
            return self._engine or self.load()
        except Exception as error:  # The other pairs go on.
            reason = one_line(error)
            raise LoadingFailed(f"The model of {self.name} cannot be loaded: {reason}") from error

    def load(self) -> Engine:
        with _ONE_LOAD_AT_A_TIME:
            self._engine = self._engine or self._load(self.journal)
            return self._engine

    def delete_profile(self, name: str) -> None:
        if not self._engine:
            with _ONE_LOAD_AT_A_TIME:
                if not self._engine:
                    return erase_profile(self.database, name)
        self._engine.delete_profile(name)

    def close(self) -> None:
        with _ONE_LOAD_AT_A_TIME:
            if self._engine:
                self._engine.close()


class LanguagePairs:
    """The first one answers wherever a request names no languages."""

    def __init__(self, pairs: Sequence[LanguagePair], store_folder: Path) -> None:
        self._pairs = pairs
        self.first = pairs[0]
        self.store_folder = store_folder
        self.databases = [pair.database for pair in pairs]

    def __iter__(self) -> Iterator[LanguagePair]:
        return iter(self._pairs)

    def languages(self) -> list[str]:
        return list(dict.fromkeys(language for pair in self for language in pair.languages))

    def named(self, name: str) -> LanguagePair | None:
        return next((pair for pair in self if pair.name.lower() == name.lower()), None)

    def matching(self, source: str | None, target: str) -> list[LanguagePair]:
        """Those of just these regions come first. With no `source`, any will do."""
        sides = [(1, target)] if source is None else [(1, target), (0, source)]

        def fits(pair: LanguagePair) -> bool:
            return all(same_language(code, pair.languages[n]) for n, code in sides)

        def remoteness(pair: LanguagePair) -> list[tuple[bool, int]]:
            """A model of no region suits better than that of another region."""
            both = ((pair.languages[n], code) for n, code in sides)
            return [(is_of_another_region(*codes), distance(*codes)) for codes in both]

        return sorted(filter(fits, self), key=remoteness)

    def find(self, source: str | None, target: str) -> LanguagePair:
        if found := self.matching(source, target):
            return found[0]
        offered = ", ".join("from {} to {}".format(*pair.languages) for pair in self)
        raise InputError(f"This server translates only {offered}")
