"""Training a profile's adapter on its imported pairs, the nearest to the open document first."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.server.engine.profiles import Profiles
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.records import Record
from nmt_keras_ol.text.chunking import chunks

MOST_PAIRS = 2000  # Near one document; and as many of the newest
_NEIGHBOURS = 4  # Of each segment
_LOOK_UPS = 32  # In one step


class Progress(NamedTuple):
    done: int
    total: int


class _Plan:
    """What one profile is to learn. It is made in short steps, and then worked through."""

    def __init__(self, steps: Iterator[list[Record]]) -> None:
        self.steps: Iterator[list[Record]] | None = steps
        self.pairs: deque[Record] = deque()
        self.done = 0


class ImportTraining:
    """Chooses the pairs, and has them learned one at a time. It is for the model's thread."""

    def __init__(self, profiles: Profiles, journal: Journal) -> None:
        self._profiles = profiles
        self._journal = journal
        self._documents: dict[str, Sequence[str]] = {}
        self._plans: dict[str, _Plan] = {}
        self._to_load: set[str] = set()

    def progress(self, name: str) -> Progress | None:
        """None if nothing is left. Any thread may ask."""
        plan = self._plans.get(name)
        return Progress(plan.done, plan.done + len(plan.pairs)) if plan and plan.pairs else None

    def open(self, name: str, sources: Sequence[str]) -> None:
        if self._documents.get(name) != sources:
            self._documents[name] = sources
            self.plan_anew(name)

    def plan_anew(self, name: str) -> None:
        self._plans.pop(name, None)
        if self._journal.imported_sources(name, 1):
            self._to_load.add(name)

    def forget(self, name: str) -> None:
        self._documents.pop(name, None)
        self._plans.pop(name, None)
        self._to_load.discard(name)

    def step(self) -> bool:
        """False if there is nothing to do. After an error, that profile's plan is given up."""
        if self._to_load:
            name = self._to_load.pop()
            if self._profiles.load_further(name):
                self._to_load.add(name)
            else:
                self._profiles.use(name)
            return True
        for name in reversed(self._profiles.names()):
            if name not in self._plans:
                self._plans[name] = _Plan(self._planning(name))
            if (plan := self._plans[name]).steps or plan.pairs:
                try:
                    self._advance(name, plan)
                except BaseException:
                    plan.steps = None
                    plan.pairs.clear()
                    raise
                return True
        return False

    def _advance(self, name: str, plan: _Plan) -> None:
        if self._profiles.load_further(name):
            return
        if plan.steps is None:
            record = plan.pairs[0]
            # A post-edit of its source may have come since the plan was made.
            is_outranked = self._journal.in_force(name, record.source) != record
            if is_outranked or self._profiles.learn_imported(name, record):
                plan.pairs.popleft()
                plan.done += 1
        elif (records := next(plan.steps, None)) is None:
            plan.steps = None
        else:
            untrained = list(itertools.filterfalse(self._journal.trained_imports.has, records))
            plan.pairs += untrained
            plan.done += len(records) - len(untrained)

    def _planning(self, name: str) -> Iterator[list[Record]]:
        if not (newest := self._journal.imported_sources(name, MOST_PAIRS)):
            return
        neighbours: list[list[str]] = []
        for segments in chunks(self._documents.get(name, ())[:MOST_PAIRS], _LOOK_UPS):
            found = (self._profiles.memory(name).similar(each, _NEIGHBOURS) for each in segments)
            neighbours += ([each.post_edit.source for each in own] for own in found)
            yield []
        by_rank = itertools.chain.from_iterable(itertools.zip_longest(*neighbours))
        nearest = list(dict.fromkeys(filter(None, by_rank)))[:MOST_PAIRS]
        for sources in chunks(dict.fromkeys([*nearest, *newest]), _LOOK_UPS):
            records = (self._journal.in_force(name, source) for source in sources)
            yield [record for record in records if record and not record.is_own_work]
