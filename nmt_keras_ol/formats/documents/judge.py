"""The decisions about a document that libraries make, and so may make otherwise later."""

from nmt_keras_ol.markup.segmentation import sentence_spans
from nmt_keras_ol.text.detection import is_plainly_in
from nmt_keras_ol.text.spans import Span


class Judge:
    """Cuts a paragraph in `language` into sentences, and checks the file's marks of language."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __call__(self, text: str) -> list[Span]:
        return sentence_spans(text, self._language)

    def believes(self, text: str, marked_language: str) -> bool:
        """Many files mark their text wrongly, and it is worse to leave text than to spoil it."""
        return is_plainly_in(text, marked_language, rather_than=self._language)
