import pptx

from tests.formats.bilingual.helpers import document
from tests.formats.documents.helpers import parts, translated
from tests.formats.documents.samples import opened, slides

READ = "Read <a1>the manual</a1> before you <b2>start</b2>."


def test_slides_are_read_in_the_order_of_the_show():
    assert [(e.source, e.note) for e in document(slides(), "a.pptx").entries] == [
        ("A short guide <br/>for new users", "Slide 1"),
        (READ, "Slide 1"),
        ("Speak slowly.", "Slide 1, Speaker notes"),
        ("Smile.", "Slide 1, Speaker notes"),
        *((text, "Slide 2") for text in ("Sales of the year", "Best month", "August")),
        *((text, "Slide 2, Chart") for text in ("Apples", "North", "South", "Pears")),
    ]


def test_all_is_translated_and_the_rest_stays():
    result = translated(slides(), "a.pptx")
    first, second = opened(pptx.Presentation, result).slides
    assert first.shapes.title.text == "A SHORT GUIDE\vFOR NEW USERS"
    assert first.notes_slide.notes_text_frame.text == "SPEAK SLOWLY. SMILE."
    _, table, chart = second.shapes
    assert table.table.cell(0, 1).text == "AUGUST"
    assert list(chart.chart.plots[0].categories) == ["NORTH", "SOUTH"]
    assert [(s.name, s.values) for s in chart.chart.series] == [
        ("APPLES", (3, 5)),
        ("PEARS", (4, 2)),
    ]
    old, new = parts(slides()), parts(result)
    changed = [name for name in old if "slide" not in name.lower() and new[name] != old[name]]
    assert [name.split("/")[1] for name in changed] == ["charts", "notesMasters"]


def runs(translation):
    slide = opened(pptx.Presentation, translated(slides(), "a.pptx", {READ: translation})).slides[0]
    [paragraph] = slide.placeholders[1].text_frame.paragraphs
    return [(run.text, run.font.bold, run.hyperlink.address) for run in paragraph.runs]


def test_links_and_formatting_follow_their_tags():
    assert runs("<b2>Avant</b2>, lisez <a1>le guide</a1>") == [
        ("Avant", True, None),
        (", lisez ", None, None),
        ("le guide", None, "http://a.test/"),
    ]


def test_a_link_outlives_its_tags():
    assert ("le manuel", None, "http://a.test/") in runs("Lisez le manuel avant de commencer.")
