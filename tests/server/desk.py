"""One document, worked on as the page would, with no browser."""

import itertools

from nmt_keras_ol.server.editor.documents import Documents
from nmt_keras_ol.server.editor.download import download
from nmt_keras_ol.server.editor.edits import Edit, apply_edits
from nmt_keras_ol.server.editor.problems import doubts_of, problems_of
from nmt_keras_ol.server.editor.suggestions import suggest
from tests.server.word_for_word import translating_word_for_word

_serials = itertools.count(1)
_UNTRANSLATED = ("untranslated", "outdated")


def confirm(client, path, number, text):
    """Whatever the check says. Returns the notices."""
    edit = dict(serial=next(_serials), action="accept", number=number, text=text)
    answer = client.post(f"{path}/edits?since=0", json=dict(writer="test", edits=[edit]))
    return [notice["message"] for notice in answer.raise_for_status().json()["notices"]]


def downloaded(client, path):
    """After "Translate the rest"."""
    segments = client.get(path).json()["segments"]
    numbers = [each["number"] for each in segments if each["state"] in _UNTRANSLATED]
    client.post(f"{path}/suggestions?since=0", json=dict(numbers=numbers)).raise_for_status()
    return client.get(f"{path}/file", params=dict(revision=client.get(path).json()["revision"]))


def translated_and_downloaded(document):
    suggest(document, [each for each in document.segments() if each.state in _UNTRANSLATED])
    return download(document, document.revision)


class Desk:
    def __init__(self, start, content, name="a.txt", **options):
        self.parts = translating_word_for_word(start(weights=False, **options))
        self.documents = Documents(self.parts.database, self.parts.engine, "a")
        self._serials = itertools.count(1)
        self.open(content, name)

    def open(self, content, name="a.txt"):
        content = content.encode() if isinstance(content, str) else content
        self.document = self.documents.open(self.documents.add(name, content))

    def edit(self, action, number, text, writer="one", **fields):
        fields = {
            "serial": next(self._serials),
            "base": self.document.segment(number).typed,
        } | fields
        edit = Edit(action=action, number=number, text=text, **fields)
        return [notice[1:] for notice in apply_edits(self.document, writer, [edit])]

    def split(self, number, start, part=None):
        """The first part keeps the text."""
        part = len(self.document.segments("1")) if part is None else part
        text, second = self.document.segment(number).own_text, dict(number=part, text=None)
        return self.edit("split", number, text, start=start, second=second)

    def join(self, number, following):
        both = [self.document.segment(each) for each in (number, following)]
        text = " ".join(filter(None, (each.own_text for each in both))) or None
        second = dict(number=following, text=both[1].typed, base=both[1].typed)
        return self.edit("join", number, text, second=second)

    def screen(self):
        return [(segment.text, segment.state) for segment in self.document.segments()]

    def doubts(self):
        return self.problems(doubts_of)

    def problems(self, check=problems_of):
        found = check(self.document, self.document.segments())
        return {n: [problem.message for problem in problems] for n, problems in found.items()}

    def download(self):
        return download(self.document, self.document.revision).decode()
