"""One document, worked on as the page would, with no browser."""

import itertools

from nmt_keras_ol.server.editor.documents import Documents, download
from nmt_keras_ol.server.editor.edits import Edit, apply_edits
from nmt_keras_ol.server.editor.segment_views import problems_of
from nmt_keras_ol.server.editor.suggestions import suggest
from tests.server.word_for_word import translating_word_for_word

_serials = itertools.count(1)


def confirm(client, path, number, text):
    """Whatever the check says. Returns the notices."""
    edit = dict(serial=next(_serials), action="accept", number=number, text=text)
    answer = client.post(f"{path}/edits?since=0", json=dict(writer="test", edits=[edit]))
    return [notice["message"] for notice in answer.raise_for_status().json()["notices"]]


def downloaded(client, path):
    """After "Translate the rest"."""
    segments = client.get(path).json()["segments"]
    numbers = [each["number"] for each in segments if each["state"] == "untranslated"]
    client.post(f"{path}/suggestions?since=0", json=dict(numbers=numbers)).raise_for_status()
    return client.get(f"{path}/file", params=dict(revision=client.get(path).json()["revision"]))


def translated_and_downloaded(document):
    suggest(document, [each for each in document.segments() if each.state == "untranslated"])
    return download(document, document.revision)


class Desk:
    def __init__(self, start, content, name="a.txt", **options):
        self.parts = translating_word_for_word(start(weights=False, **options))
        documents = Documents(self.parts.database, self.parts.engine, "a")
        content = content.encode() if isinstance(content, str) else content
        self.document = documents.open(documents.add(name, content))
        self._serials = itertools.count(1)

    def edit(self, action, number, text, writer="one", **fields):
        fields = {
            "serial": next(self._serials),
            "base": self.document.segment(number).typed,
        } | fields
        edit = Edit(action=action, number=number, text=text, **fields)
        return [notice[1:] for notice in apply_edits(self.document, writer, [edit])]

    def screen(self):
        return [(segment.text, segment.state) for segment in self.document.segments()]

    def problems(self):
        found = problems_of(self.document, self.document.segments())
        return {n: [problem.message for problem in problems] for n, problems in found.items()}

    def download(self):
        return download(self.document, self.document.revision).decode()
