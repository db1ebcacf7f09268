"""Telling Office the language and the direction of a translation.

Word takes the order of words from a run's properties, and not from its letters. It also keeps three
languages, and two sizes and weights, for each run: its script decides among them.
"""

import copy
import itertools
from collections.abc import Iterator, Sequence

import regex
from babel.core import get_global
from lxml import etree

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.runs import added, attribute, own_runs
from nmt_keras_ol.text.languages import (
    EAST_ASIAN_LETTER,
    Languages,
    base_language,
    is_complex,
    is_east_asian,
    is_right_to_left,
    language_tag,
    likely_script,
    same_language,
)

_ARABIC_OR_HEBREW = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"
# A name or an address within Arabic, with the spaces and signs between its words
_LATIN_WORDS = regex.compile(
    rf"((?<!\d)\d*+{_LETTER}(?:(?:[\x20-\x27\x2a-\x7e]|{_LETTER})*(?:{_LETTER}|[0-9+#/]))?)"
)
# Word refuses a file whose properties are out of the schema's order.
_ORDER = {
    "r": "rPr",
    "p": "pPr",
    "tbl": "tblPr",
    "rPr": """ins del moveFrom moveTo rStyle rFonts b bCs i iCs caps smallCaps strike dstrike
        outline shadow emboss imprint noProof snapToGrid vanish webHidden color spacing w kern
        position sz szCs highlight u effect bdr shd fitText vertAlign rtl cs em lang""",
    "pPr": """pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr
        suppressLineNumbers pBdr shd tabs suppressAutoHyphens kinsoku wordWrap overflowPunct
        topLinePunct autoSpaceDE autoSpaceDN bidi""",
    "tblPr": "tblStyle tblpPr tblOverlap bidiVisual",
    "sectPr": """headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc
        pgBorders lnNumType pgNumType cols formProt vAlign noEndnote titlePg textDirection bidi""",
}
_TWINS = {"b": "bCs", "i": "iCs", "sz": "szCs"}  # The second is for complex scripts.
_ALIGNED = ["{*}pPr", "{*}defPPr", "{*}alignment", *(f"{{*}}lvl{n}pPr" for n in range(1, 10))]


class TargetLanguage:
    """Marks translated paragraphs, and the parts of a file, as being in the target language."""

    def __init__(self, languages: Languages) -> None:
        self._source, self._target = source, target = languages
        self._tag = _with_region(target)
        self._is_rtl = is_right_to_left(target)
        self._turns = is_right_to_left(source) != self._is_rtl

    def mark_paragraph(self, paragraph: Element) -> None:
        if "drawingml" in paragraph.tag:
            self._mark_in_a_drawing(paragraph)
            return
        runs = list(own_runs(paragraph))
        split = _by_script(runs) if is_complex(self._target) else ((run, True) for run in runs)
        for run, is_simple in split:
            self._mark_run(run, is_simple)
        if self._turns:
            _switch(_child(paragraph, "pPr"), "bidi", self._is_rtl)
            for table in paragraph.iterancestors("{*}tbl"):
                _switch(_child(table, "tblPr"), "bidiVisual", self._is_rtl)

    def mark_part(self, root: Element) -> bool:
        """Whether it has changed. Otherwise the spelling checker would underline every word."""
        changes = list(self._languages_changed(root))
        if local_name(root) in ("styles", "numbering"):
            changes += map(self._take_look, list(root.iter("{*}rPr")))
        return any([*changes, *(self._turned(root) if self._turns else ())])

    def _mark_run(self, run: Element, is_simple: bool) -> None:
        text = _text_of(run)
        if text and not is_simple:
            self._take_look(_child(run, "rPr"))
            _switch(_child(run, "rPr"), "rtl" if self._is_rtl else "cs", True)
            _set(_child(_child(run, "rPr"), "lang"), "bidi", self._tag)
        elif is_complex(self._source) and not _ARABIC_OR_HEBREW.search(text):
            self._take_look(_child(run, "rPr"))
            _switch(_child(run, "rPr"), "cs", False)
        is_rtl = _ARABIC_OR_HEBREW.search(text) or (self._is_rtl and not is_simple)
        if is_right_to_left(self._source) and not is_rtl:
            _switch(_child(run, "rPr"), "rtl", False)
        if is_east_asian(self._target) and EAST_ASIAN_LETTER.search(text):
            # Without the hint, quotation marks get the Latin font.
            _set(_child(_child(run, "rPr"), "rFonts"), "hint", "eastAsia")
            _set(_child(_child(run, "rPr"), "lang"), "eastAsia", self._tag)

    def _mark_in_a_drawing(self, paragraph: Element) -> None:
        if self._turns:
            _child(paragraph, "pPr").set("rtl", str(int(self._is_rtl)))
        if _slot(self._source) != _slot(self._target):
            for run in paragraph.iterfind("{*}r"):
                _child(run, "rPr").set("lang", self._tag)

    def _take_look(self, properties: Element) -> bool:
        """The target's script gets the weight, slant and size that the source's had."""
        if is_complex(self._source) == is_complex(self._target):
            return False
        for pair in _TWINS.items():
            old, new = pair if is_complex(self._target) else reversed(pair)
            if (found := properties.find(f"{{*}}{old}")) is not None:
                twin = _child(properties, new)
                twin.attrib.clear()
                twin.attrib.update(found.attrib)
            elif is_complex(self._target):  # Word leaves `bCs` on text that is no longer bold.
                for stale in properties.findall(f"{{*}}{new}"):
                    properties.remove(stale)
        return True

    def _languages_changed(self, root: Element) -> Iterator[bool]:
        old, new = _slot(self._source), _slot(self._target)
        for element in root.iter("{*}lang", "{*}themeFontLang", "{*}rPr", "{*}endParaRPr"):
            if local_name(element) in ("rPr", "endParaRPr"):
                if same_language(element.get("lang", ""), self._source):
                    element.set("lang", self._tag)
                    yield True
            elif "wordprocessingml" not in element.tag:  # A chart's has one language.
                if same_language(element.get("val", ""), self._source):
                    element.set("val", self._tag)
                    yield True
            elif same_language(attribute(element, old), self._source) or (
                old != new and not same_language(attribute(element, new), self._target)
            ):
                _set(element, new, self._tag)
                yield True

    def _turned(self, root: Element) -> Iterator[bool]:
        """In Word, left means the start of a line. In a drawing or a cell it means left."""
        for section in root.iterfind(".//{*}sectPr"):
            if local_name(section.getparent()) != "sectPrChange":
                _switch(section, "bidi", self._is_rtl)
                yield True
        for element in root.iter("{*}sheetView", "{*}tblPr"):
            if "wordprocessingml" not in element.tag:
                key = "rtl" if local_name(element) == "tblPr" else "rightToLeft"
                element.set(key, str(int(self._is_rtl)))
                yield True
        sides = {"r": "l", "right": "left"}
        sides |= {"l": "r", "left": "right"} if self._is_rtl else {}
        for element in root.iter(*_ALIGNED):
            for key in ("algn", "horizontal"):
                if element.get(key) in sides:
                    element.set(key, sides[element.get(key)])
                    yield True


def _by_script(runs: Sequence[Element]) -> Iterator[tuple[Element, bool]]:
    """Each run, split as needed, and whether it is Latin. Word would turn Latin words round."""
    texts = [_text_of(run) + "\t" * (run.find("{*}tab") is not None) for run in runs]
    parts = enumerate(_LATIN_WORDS.split("".join(texts)))
    flags = (number % 2 == 1 for number, part in parts for _ in part)
    for run, text in zip(runs, texts, strict=True):
        own = list(itertools.islice(flags, len(text)))
        if not text or [local_name(child) for child in run] not in (["t"], ["rPr", "t"]):
            yield run, any(own)
            continue
        run[-1].text = ""
        start, unmarked = 0, copy.deepcopy(run)
        for is_latin, group in itertools.groupby(own):
            if start:
                run.addnext(following := copy.deepcopy(unmarked))
                run = following
            run[-1].text = text[start : (start := start + len(list(group)))]
            yield run, is_latin


def _text_of(run: Element) -> str:
    return "".join(each.text or "" for each in run.iterfind("{*}t"))


def _child(parent: Element, name: str) -> Element:
    """If there is none yet, it is made at its place."""
    for child in parent:
        if _name_in(parent, child) == name:
            return child
    order = _ORDER[local_name(parent)].split()
    earlier = order[: order.index(name)]
    places = (n for n, child in enumerate(parent, 1) if _name_in(parent, child) in earlier)
    parent.insert(max(places, default=0), child := added(parent, name))
    return child


def _name_in(parent: Element, child: Element) -> str:
    """Empty for a later version's element: `w14:shadow` does not stand where `w:shadow` does."""
    return local_name(child) if str(child.tag).startswith(parent.tag.partition("}")[0]) else ""


def _switch(properties: Element, name: str, is_on: bool) -> None:
    """Off is said too, since a style may have it on."""
    switch = _child(properties, name)
    switch.attrib.clear()
    if not is_on:
        _set(switch, "val", "0")


def _set(element: Element, key: str, value: str) -> None:
    element.set(etree.QName(etree.QName(element).namespace, key), value)


def _slot(language: str) -> str:
    """The attribute of `w:lang` that holds it."""
    return "eastAsia" if is_east_asian(language) else "bidi" if is_complex(language) else "val"


def _with_region(language: str) -> str:
    """Office knows `fr-FR` and `zh-TW`, and not `fr` or `zh-Hant`."""
    if base_language(language) == "zh" and len(language) != len("zh-CN"):
        return "zh-TW" if likely_script(language) == "hant" else "zh-CN"
    likely = get_global("likely_subtags").get(language.lower())
    if not likely or language.lower() != base_language(language):
        return language_tag(language)
    return f"{language.lower()}-{likely.split('_')[-1]}"
