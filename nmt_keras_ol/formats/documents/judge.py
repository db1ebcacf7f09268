"""What a document does not settle by itself, and libraries must judge."""

from nmt_keras_ol.markup.segmentation import sentence_spans
from nmt_keras_ol.text.detection import is_plainly_in
from nmt_keras_ol.text.spans import Span


class Judge:
    """Of a document that is to be translated from `language`. Called, it cuts a paragraph."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __call__(self, text: str) -> list[Span]:
        return sentence_spans(text, self._language)

    def believes(self, text: str, marked_language: str) -> bool:
        """Many files mark their text wrongly, and it is worse to leave text than to spoil it."""
        return is_plainly_in(text, marked_language, rather_than=self._language)
