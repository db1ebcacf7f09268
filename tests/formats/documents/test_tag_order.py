"""A translation's tags are written where they stand, or else the check says why not."""

import io
import random
import re

import lxml.html
import pptx
import pyromark
import pytest

from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import document, xliff_2
from tests.formats.documents.helpers import TAG, part, saved
from tests.formats.documents.samples import field, link, p, r, run, word

NOTES = [run(f'<w:footnoteReference w:id="{number}"/>') for number in (1, 2)]
BOLD, ITALIC, LINKED = r("never", "<w:b/>"), r("hot", "<w:i/>"), link(r("maker", "<w:u/>"))
WORD = word(
    p(
        r("The laser"),
        NOTES[0],
        r(" is"),
        NOTES[1],
        r(" "),
        BOLD,
        r(" by "),
        LINKED,
        r(" and "),
        ITALIC,
        r(" here."),
    )
)
HTML = '<p>Run <code>ls</code> in <a href="x">the shell</a> and <b>look</b> at<img src="a"> it<sup>1</sup> now.</p>'  # noqa: E501
MARKDOWN = "Run `ls` in [the shell](x) and **look** at![](a.png) it *very* well.\n"


def slide():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    runs = [paragraph.add_run() for _ in range(5)]
    for each, text in zip(runs, ["Please see ", "this", " and ", "that", " today."], strict=True):
        each.text = text
    runs[1].font.bold, runs[3].hyperlink.address = True, "https://example.com"
    return saved(deck)


def in_word(content):
    """Each word or mark, with the names of what lies round it. Read with no help of ours."""
    for element in part(content, "word/document.xml").iter("{*}t", "{*}footnoteReference"):
        own = element.getparent()
        around = {name for name in "bi" if own.find(f"{{*}}rPr/{{*}}{name}") is not None}
        around |= {"a" for _ in own.iterancestors("{*}hyperlink")}
        for item in (element.text or f"x{element.values()[0]}").split():
            yield item, around


def in_html(content):
    names = {"a": "a", "b": "b", "strong": "b", "em": "i"}

    def walk(element, around):
        if element.tag in ("code", "img", "sup"):
            yield element.tag, around
            return
        around = around | {names[element.tag]} if element.tag in names else around
        yield from ((each, around) for each in (element.text or "").split())
        for child in element:
            yield from walk(child, around)
            yield from ((each, around) for each in (child.tail or "").split())

    return walk(lxml.html.fromstring(content), set())


def in_slide(content):
    title = pptx.Presentation(io.BytesIO(content)).slides[0].shapes.title
    for each in title.text_frame.paragraphs[0].runs:
        around = {
            name for name, is_on in (("b", each.font.bold), ("a", each.hyperlink.address)) if is_on
        }
        yield from ((item, around) for item in each.text.split())


def as_typed(text, marks):
    around = set()
    for piece in TAG.split(text):
        if piece in marks:
            yield marks[piece], around
        elif pair := re.fullmatch(r"</?([abi])\d>", piece):
            around = around ^ {pair[1]}
        else:
            yield from ((each, around) for each in piece.split())


def without_styles_of_marks(items):
    """A footnote's mark has a style of its own."""
    return [(item, around if item[0] == "w" else around & {"a"}) for item, around in items]


def shuffled(source, chance):
    """Its tags in any order among ten words, but mostly with pairs that nest."""
    items = [f"w{number}" for number in range(10)]
    for tag in chance.sample(TAG.findall(source), len(TAG.findall(source))):
        if not tag.startswith("</"):
            place = chance.randint(0, len(items))
            items.insert(place, tag)
            if (end := tag.replace("<", "</")) in source and end != tag:
                items.insert(chance.randint(place + 1, min(place + 5, len(items))), end)
    return " ".join(items)


@pytest.mark.parametrize(
    ("name", "content", "read", "marks"),
    [
        ("a.docx", lambda: WORD, in_word, {"<x1/>": "x1", "<x2/>": "x2"}),
        ("a.pptx", slide, in_slide, {}),
        ("a.html", HTML.encode, in_html, {"{1}": "code", "<x4/>": "img", "<x5/>": "sup"}),
        (
            "a.md",
            MARKDOWN.encode,
            lambda content: in_html(pyromark.html(content.decode())),
            {"{1}": "code", "<x4/>": "img"},
        ),
    ],
)
def test_tags_in_any_order_that_fits_are_written_where_they_stand(name, content, read, marks):
    opened, chance = document(content(), name), random.Random(1)
    texts = [shuffled(opened.entries[0].source, chance) for _ in range(150)]
    fitting = [text for text in texts if opened.tag_check(0)(text) is None]
    assert 20 < len(fitting) < len(texts)
    for text in fitting[:60]:
        found = read(opened.filled({0: Filling(text, True)}))
        assert without_styles_of_marks(found) == without_styles_of_marks(as_typed(text, marks))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Un<x2/> deux<x1/> <a4>trois</a4> <b3>quatre</b3>.", None),
        ("Un <a4>deux<x1/> <b3>trois</b3></a4> quatre<x2/>.", None),
        ("Un<x1/> deux<x2/> <a4></a4> trois.", "The link <a4> has no text"),
        ("Un<x1/> deux <a4>trois</a4>.", "Missing: <x2/>"),
        ("Un<x1/><x1/> deux<x2/> <a4>trois</a4>.", "Repeated: <x1/>"),
        ("Un<x1/> deux<x2/> </a4>trois<a4>.", "A tag ends before it starts"),
        ("Un<x1/> deux<x2/> <b3><a4>trois</a4></b3>.", "<a4> cannot stand inside <b3>"),
        ("Un<x1/> deux<x2/> <a4>trois</a4><br/> quatre.", "A tag is broken, or is not one of"),
    ],
)
def test_a_misfit_has_a_reason_and_a_mended_text_that_fits(text, reason):
    check = document(WORD, "a.docx").tag_check(0)
    if reason is None:
        assert check(text) is None
    else:
        assert check(text).reason.startswith(reason)
        assert check(check(text).mended) is None


def test_a_bookmark_keeps_its_ends_in_order_and_a_field_keeps_out_footnotes():
    start, end = '<w:bookmarkStart w:id="1" w:name="a"/>', '<w:bookmarkEnd w:id="1"/>'
    cited = field('HYPERLINK "x"', r("site"))
    content = word(
        p(r("See "), start, r("this"), end, r(" at"), NOTES[0], r(" "), cited, r(" now."))
    )
    check = document(content, "a.docx").tag_check(0)
    assert check("Voir<x3/> <g4>site</g4> et <x1/>ceci<x2/>.") is None
    assert check("Voir <x2/>ceci<x1/> à<x3/> <g4>site</g4>.").reason.endswith("order: <x1/> <x2/>")
    assert check("Voir <x1/>ceci<x2/> <g4>site<x3/></g4>.").reason.endswith("inside <g4>")


def test_xliff_takes_any_order_that_is_xml_and_explains_its_tags():
    source = '<pc id="1">a</pc> <sc id="2"/>b<ec startRef="2"/> <ph id="3" equiv="{count}"/>'
    opened = document(xliff_2(f"<segment><source>{source}</source></segment>"), "a.xlf")
    assert opened.entries[0].comments == (('<ph id="3"/>', "{count}"),)
    check = opened.tag_check(0)
    assert check('<sc id="2"/><pc id="1">b<ec startRef="2"/><ph id="3"/></pc>') is None
    assert check('<ec startRef="2"/>b<sc id="2"/>').reason.startswith("A tag ends before")
    assert check('</pc>a<pc id="1">').reason.startswith("A tag ends before")
    assert check('<pc id="1">a').reason == "Missing: </pc>"
    assert check('<ph id="3"/><ph id="3"/>').reason == 'Repeated: <ph id="3"/>'
