"""A server's real parts, round a model that needs no graph.

Its weights and its translations are checksums of all that they depend on, so any trace of an undone
post-edit or of another profile shows.
"""

import logging
import time
import zlib
from contextlib import ExitStack, contextmanager, nullcontext
from types import SimpleNamespace
from unittest import mock

import numpy as np
from fastapi import APIRouter
from starlette.testclient import TestClient

from nmt_keras_ol import Update
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.adaptation.terms.corrections import Correction
from nmt_keras_ol.online.post_edit_learner import PostEditLearner
from nmt_keras_ol.server.app import make_app
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.engine.profiles import IDLE_BYTES, Profiles
from nmt_keras_ol.server.engine.shared_model import SharedModel
from nmt_keras_ol.server.pairs import LanguagePair, LanguagePairs
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.settings.server import ServerSettings

TOO_LONG = "word " * 30 + "end"
EN_FR = dict(source="en", target="fr")
_routes = []


def checksum(*parts):
    return zlib.crc32(repr(parts).encode())


class Number:
    """As much of a variable as the server uses. Real ones would take half of these tests' time."""

    shape, dtype = (), "int64"

    def __init__(self, number):
        self.number, self.value = number, self

    def read_value(self):
        return np.int64(self.number)

    def assign(self, value, **_):
        self.number = int(value)


class Pipeline:
    settings = SimpleNamespace(beam_size=4)

    def __init__(self, languages=("en", "fr"), model=1, adapter=False):
        self.codec = SimpleNamespace(source_language=languages[0], target_language=languages[1])
        self.weight = Number(model)
        self.weights = [self.weight]
        self.adapter = object() if adapter else None
        self.searches = 0
        self._labelled = {}

    def warm_ups(self, with_memory):
        return []

    def label_weights(self, label):
        if label is not None:
            assert self._labelled.setdefault(label, self.weight.number) == self.weight.number

    def sentence_groups(self, texts, n, memory):
        return [[text] for text in texts]

    def search_sentences(self, sentences, n, memory):
        return {sentence: [] for sentence in sentences}

    def translate(self, texts, memory, searched=None):
        self.searches += 1
        state = self.weight.number, list(memory), sorted(memory.glossary)
        # A term is learned only from a post-edit that keeps the rest of its suggestion.
        frames = {"Open the drum.": "Ouvrez le w{}.", "Shut the drum.": "Fermez le w{}."}
        return [memory.exact(t) or frames.get(t, "{}").format(checksum(t, state)) for t in texts]

    def n_best(self, texts, n, memory, searched):
        [best] = self.translate(texts, memory)
        return [[SimpleNamespace(text=best + "!" * rank) for rank in range(n)]]

    def corrections(self, source, target, shown, memory):
        """A post-edit corrects the source's last word to its own, if the two are in lower case."""
        word, chosen = (text.rstrip(".").split()[-1:] for text in (source, target))
        if not (word and chosen and word[0].islower() and chosen[0].islower()):
            return ()
        return (Correction(word[0], shown.rstrip(".").split()[-1], chosen[0]),)

    def terms_of(self, memory):
        return memory.finder((self.codec.source_language, self.codec.target_language))

    def fits(self, source):
        return False  # So there is no attention.

    def complete(self, source, prefix, memory, searched):
        return prefix + self.translate([source], memory)[0]


class Weights:
    rehearses_harmlessly = True

    def __init__(self, weight):
        self._weight = weight
        self.state = [Number(0)]
        self.steps = self.rehearsals = 0
        self.fails_on = None

    def fits(self, source, post_edit):
        return max(len(source), len(post_edit)) < len(TOO_LONG)

    def rehearse(self):
        self.rehearsals += 1
        if not self.rehearses_harmlessly:
            self._weight.assign(0)

    def step(self, *post_edit):
        if not self.fits(*post_edit[:2]):
            return Update("too_long")
        self.steps += 1
        self._weight.assign(checksum(self._weight.number, self.state[0].number, post_edit))
        if post_edit[0] == self.fails_on:
            raise MemoryError("no room")
        self.state[0].number += 1
        return Update("updated")


@contextmanager
def noting_logs(warnings, lines):
    def note(record):
        (warnings if record.levelno >= logging.WARNING else lines).append(record.getMessage())

    logger, handler = logging.getLogger("nmt_keras_ol.server"), logging.Handler()
    handler.emit = note
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class Parts:
    """`memory` and `weights` say which of the two learn."""

    def __init__(
        self,
        folder,
        memory=True,
        weights=True,
        most=8,
        idle_bytes=IDLE_BYTES,
        languages=("en", "fr"),
        glossary=(),
        model=1,
        database=None,
        adapter=False,
    ):
        folder = folder or database.path.parent
        self.folder, self.warnings, self.lines = folder, [], []
        self.pipeline = Pipeline(languages, model, adapter)
        self.weights = Weights(self.pipeline.weight) if weights else None
        learner = PostEditLearner(self.weights, memory)
        base = Memory([PostEdit("Base", "Socle")] if memory else [])
        for term in glossary:
            base.glossary.add(*term)
        self.model = SharedModel(self.pipeline, learner, base, Memory())
        self._resources = ExitStack()
        self.database = database or self._resources.enter_context(
            Database(folder / "journal.sqlite", languages)
        )
        self._resources.enter_context(noting_logs(self.warnings, self.lines))
        self.journal = Journal(self.database)
        self.profiles = Profiles(
            self.model, self.journal, folder / f"weights-{model}", most, idle_bytes
        )
        self.engine = Engine(self.model, self.profiles, self.journal)
        self._resources.callback(self.engine.close)
        self.engine.warm_up()
        self.pair = LanguagePair(self.engine.languages, self.database, lambda _: self.engine)
        self.pair.load()

    def close(self):
        self._resources.close()

    def client(self, **keys):
        settings = ServerSettings(**keys)
        self.pair.watch_files = settings.watch_files or {}
        return client_of([self.pair], settings)

    def teach(self, profile, *pairs):
        lessons = (NewRecord(*pair, None, "suggest") for pair in pairs)
        return [self.engine.teach(profile, [lesson])[0] for lesson in lessons]

    def translate(self, profile, text):
        return self.engine.translate(profile, [text])[0]

    def probe(self, profile):
        """It differs whenever the profile's weights or memory do."""
        return self.translate(profile, "Never taught")

    def targets(self, profile):
        return [record.target for record in self.journal.everything(profile)]

    def snapshots(self):
        return sorted(
            self.folder.glob("weights-*/*/*.zip"), key=lambda path: int(path.name.split("-")[0])
        )

    @contextmanager
    def journal_unwritable(self):
        self._set("query_only = ON")
        yield
        self._set("query_only = OFF")

    @contextmanager
    def journal_full(self, spare_pages=0):
        """SQLite then gives the error of a full disk."""
        [(pages,)] = self.database.rows("PRAGMA page_count")
        self._set(f"max_page_count = {pages + spare_pages}")
        yield
        self._set("max_page_count = 1000000")

    def _set(self, pragma):
        with self.database.transaction() as connection:
            connection.execute(f"PRAGMA {pragma}")


def client_of(language_pairs, settings):
    root = language_pairs[0].database.path.parent
    # Routes hold no state, and preparing them takes longer than most tests, so it is done once.
    with mock.patch.object(APIRouter, "include_router") if _routes else nullcontext():
        app = make_app(LanguagePairs(language_pairs, root), settings)
    _routes[:] = app.router.routes = _routes or app.router.routes
    return TestClient(app, base_url="http://localhost")


def pairs(count, name="Line"):
    return [(f"{name} {n}", f"Ligne {name} {n}") for n in range(count)]


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("it never happened")
