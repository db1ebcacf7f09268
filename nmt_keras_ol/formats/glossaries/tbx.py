"""TBX, the format of termbases: version 2 (`martif`), version 3 (`tbx`) and TBX-Min."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import quoteattr

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual import safe_xml
from nmt_keras_ol.formats.bilingual.base import TOOL_NAME, Pair
from nmt_keras_ol.formats.bilingual.headings import codes_on_side
from nmt_keras_ol.formats.bilingual.safe_xml import Element, language_of, local_name
from nmt_keras_ol.formats.glossaries.listing import Concept, Translation
from nmt_keras_ol.text.languages import Languages, language_tag

_ENTRIES = ("{*}termEntry", "{*}conceptEntry", "{*}entry")
_SECTIONS = ("{*}langSet", "{*}langSec", "{*}langGroup")
_STATUSES = {
    "administrativestatus",
    "normativeauthorization",
    "usagestatus",
    "termstatus",
    "status",
}


def tbx_concepts(content: bytes, name: str, languages: Languages) -> Iterator[Concept]:
    root = safe_xml.parse(content, name)
    if local_name(root).lower() not in ("martif", "tbx"):
        raise InputError(f"{name} is not TBX: its root element is <{local_name(root)}>")
    codes = sorted(set(map(language_of, root.iter(*_SECTIONS))))
    sources, targets = (codes_on_side(codes, side, languages) for side in (0, 1))
    if codes and not (sources and targets):
        found = ", ".join(filter(None, codes)) or "no named language"
        raise InputError(f"{name} has terms in {found}, but the model is {' to '.join(languages)}")
    for entry in root.iter(*_ENTRIES):
        concept = Concept(f"line {entry.sourceline}", [], [])
        for section in entry.iterchildren(*_SECTIONS):
            for term in section.iter("{*}term"):
                text = "".join(term.itertext()) if len(term) else term.text or ""
                if (
                    code := language_of(section)
                ) in sources:  # Even a deprecated one may be in a text.
                    concept.sources.append(text)
                elif code in targets:
                    concept.translations.append(Translation(text, code, _status(term)))
        yield concept


def tbx_file(terms: Iterable[Pair], languages: Languages) -> bytes:
    """In version 2, which more tools read."""
    codes = [quoteattr(language_tag(language)) for language in languages]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<martif type="TBX" xml:lang={codes[0]}>',
        "  <martifHeader>",
        f"    <fileDesc><sourceDesc><p>{TOOL_NAME}</p></sourceDesc></fileDesc>",
        "  </martifHeader>",
        "  <text><body>",
    ]
    for number, pair in enumerate(terms, 1):
        lines.append(f'    <termEntry id="c{number}">')
        for code, text in zip(codes, pair, strict=True):
            term = f"<term>{safe_xml.escaped(text)}</term>"
            lines.append(f"      <langSet xml:lang={code}><tig>{term}</tig></langSet>")
        lines.append("    </termEntry>")
    return "\n".join([*lines, "  </body></text>", "</martif>", ""]).encode()


def _status(term: Element) -> str:
    """It is an element's `type` in most dialects, and its name in the others."""
    group = term.getparent()
    group = group.getparent() if local_name(group.getparent()) == "ntig" else group
    notes = (each for each in group.iterdescendants("*") if each is not term)
    statuses = (n for n in notes if (n.get("type") or local_name(n)).lower() in _STATUSES)
    return " ".join(note.text or "" for note in statuses).lower()
