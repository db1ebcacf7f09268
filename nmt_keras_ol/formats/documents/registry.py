"""The formats of documents, by the endings of their names."""

from collections.abc import Callable
from pathlib import PurePath

from nmt_keras_ol.formats.documents.editor import Editor, SourceFile
from nmt_keras_ol.formats.documents.office.slides import SlidesEditor
from nmt_keras_ol.formats.documents.office.word import WordEditor
from nmt_keras_ol.formats.documents.office.workbook import WorkbookEditor
from nmt_keras_ol.formats.documents.subtitles import SubtitleEditor
from nmt_keras_ol.formats.documents.web.markdown import MarkdownEditor
from nmt_keras_ol.formats.documents.web.web_page import HtmlEditor

ENDINGS = {
    **dict.fromkeys([".docx", ".docm", ".dotx", ".dotm"], "word"),
    **dict.fromkeys([".pptx", ".pptm", ".potx", ".ppsx"], "slides"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xltx"], "workbook"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
}
OFFICE_FORMATS = ("word", "slides", "workbook")
EDITORS: dict[str, Callable[[SourceFile], Editor]] = {
    "word": WordEditor,
    "slides": SlidesEditor,
    "workbook": WorkbookEditor,
    "html": HtmlEditor,
    "markdown": MarkdownEditor,
    "subtitles": SubtitleEditor,
}


def document_format_of(name: str | PurePath) -> str | None:
    return ENDINGS.get(PurePath(name).suffix.lower())


def is_office_file(name: str | PurePath) -> bool:
    return document_format_of(name) in OFFICE_FORMATS
