"""A document in one language, in any format: each sentence of each paragraph is an entry."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from nmt_keras_ol.formats.bilingual.base import Document, Entry, Filling, State, TagCheck
from nmt_keras_ol.formats.documents.cutting import (
    Judge,
    Stretch,
    has_words,
    reading,
    stretches,
    with_target_text_kept,
)
from nmt_keras_ol.formats.documents.editor import Editor, SourceFile, notices_of
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Prose,
    Role,
    bare,
    has_role,
    merged,
    text_of,
)
from nmt_keras_ol.formats.documents.sentence import Sentence, misfit_in

_IN_TARGET_LANGUAGE = "Already in the target language"


class MonolingualDocument(Document):
    """A document as its sentences. The file is parsed again to be written."""

    takes_line_breaks = False

    def __init__(
        self, file: SourceFile, editor: Callable[[SourceFile], Editor], judge: Judge
    ) -> None:
        self._file, self._editor, self._judge = file, editor, judge
        self._cut = functools.cache(judge)
        self.entries = []
        self._numbers: list[list[int]] = []  # For each paragraph, its sentences' entries
        self._latest: dict[tuple[str, State], int] = {}
        self._gaps: dict[int, str] = {}
        self._with_tags: dict[int, Sequence[Piece]] = {}
        self._pairs: Counter[int] = Counter()  # How often an entry can join the one before
        opened = editor(file)
        for paragraph in opened.paragraphs():
            self._numbers.append(self._read(paragraph))
        self.notices = notices_of(opened.untranslated())
        self._uses = Counter(number for numbers in self._numbers for number in numbers)

    def joining_gap(self, number: int) -> str | None:
        """Only within a paragraph, for a sentence with no tags, and if its copies can join too."""
        is_joinable = self._pairs[number] == self._uses[number] == self._uses[number - 1]
        return self._gaps.get(number) if is_joinable else None

    def tag_check(self, number: int) -> TagCheck:
        pieces = self._with_tags.get(number) or [Prose(self.entries[number].source)]
        return functools.partial(misfit_in, bare(pieces))

    def _read(self, paragraph: Paragraph) -> list[int]:
        numbers: list[int] = []
        between: list[Piece] = []
        for pieces, is_sentence in stretches(paragraph.pieces, self._cut):
            if not is_sentence:
                between += pieces
                continue
            if has_words(to_translate := self._to_translate(pieces)):
                sentence = Sentence(to_translate)
                entry = _entry(sentence, paragraph)
            else:
                sentence = Sentence(pieces)
                entry = Entry(sentence.source, sentence.source, State.LOCKED, _IN_TARGET_LANGUAGE)
            number = self._number_of(entry, paragraph.is_copy)
            if sentence.has_tags:
                self._with_tags.setdefault(number, sentence.pieces)
            if numbers[-1:] == [number - 1] and not sentence.has_tags and _is_blank(between):
                self._gaps[number] = " " if between else ""
                self._pairs[number] += 1
            numbers.append(number)
            between = []
        return numbers

    def _to_translate(self, sentence: Sequence[Piece]) -> list[Piece]:
        return with_target_text_kept(sentence, self._file.languages[1], self._judge)

    def _number_of(self, entry: Entry, is_copy: bool) -> int:
        key = entry.source, entry.state
        if not (is_copy and key in self._latest):
            self._latest[key] = len(self.entries)
            self.entries.append(entry)
        return self._latest[key]

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        texts = {n: f.text for n, f in changes.items() if f.text.strip() != self.entries[n].source}
        if not texts:
            return self._file.content
        editor = self._editor(self._file)
        paragraphs = list(editor.paragraphs())  # All are read before any is changed.
        for paragraph, numbers in zip(paragraphs, self._numbers, strict=True):
            if any(number in texts for number in numbers):
                parts = list(stretches(paragraph.pieces, self._cut))
                translations = [texts.get(number) for number in numbers]
                paragraph.write(self._translated(parts, translations))
        return editor.saved()

    def _translated(
        self, parts: Sequence[Stretch], translations: Sequence[str | None]
    ) -> list[Piece]:
        """None leaves a sentence as it is. An empty translation is joined to the one before."""
        result: list[Piece] = []
        waiting, space = iter(translations), None
        for pieces, is_sentence in parts:
            translation = next(waiting) if is_sentence else None
            while translation == "" and result and _is_blank(result[-1:]):
                result.pop()
            if is_sentence and space and translation != "":
                result.append(space)
            if reading(pieces) and translation != "":
                space = None
            if translation is not None:
                old, pieces = pieces, Sentence(self._to_translate(pieces)).translated(translation)
                space = _space_after(old, pieces) or space
            result += map(_as_written, pieces)
        return merged(result)


def _entry(sentence: Sentence, paragraph: Paragraph) -> Entry:
    note = "; ".join(filter(None, [paragraph.note, *sentence.legend()]))
    state = State.LOCKED if paragraph.is_locked else State.UNTRANSLATED
    return Entry(sentence.source, "", state, note)


def _is_blank(pieces: Sequence[Piece]) -> bool:
    return all(
        has_role(p, Role.SPACE) or (isinstance(p, Prose) and p.text.isspace()) for p in pieces
    )


def _space_after(source: Sequence[Piece], translation: Sequence[Piece]) -> Prose | None:
    """Chinese and Japanese have none between sentences, but their translation may need one."""
    texts = [piece for piece in translation if isinstance(piece, Prose)]
    if text_of(source).endswith(tuple("。！？」")) and texts and texts[-1].text[-1] in '.!?"”»':
        return Prose(" ", texts[-1].style)
    return None


def _as_written(piece: Piece) -> Piece:
    is_text = isinstance(piece, Code) and isinstance(piece.content, Prose)
    return piece.content if isinstance(piece, Code) and is_text else piece
