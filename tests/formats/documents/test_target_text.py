import pptx
import pytest

from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.server.editor.stored_file import Cuts
from tests.formats.bilingual.helpers import EN_FR, document
from tests.formats.documents.helpers import part, saved, sources, translated
from tests.formats.documents.samples import opened, p, r, word

FRENCH = "Le four est sale, mais la porte est en bon état."
QUOTED = "ne pas ouvrir pendant la cuisson"
FR, EN = '<w:lang w:val="fr-FR"/>', '<w:lang w:val="en-GB"/>'


def word_runs(content):
    """Each run's text, and the language that it states."""
    runs = part(content, "word/document.xml").iter("{*}r")
    return [
        (run.findtext("{*}t"), *(each.values()[0] for each in run.iter("{*}lang"))) for run in runs
    ]


@pytest.mark.parametrize(
    "page",
    [
        '<p>{}</p><p lang="fr">' + FRENCH + "</p>",
        '<div lang="FR-ca"><div><p>' + FRENCH + '</div><p lang="de">{}</div>',
        '<ul><li xml:lang="fr"><b>Le four</b> est sale, mais\n pas la porte.<li>{}</ul>',
        '<p><img lang="fr" alt="' + FRENCH + '">{}',
        '<p>{} <q lang="fr">' + FRENCH + " " + FRENCH + "</q></p>",
        '<p>{} <i lang="fr">ne pas <b>ouvrir</b>\n pendant la cuisson</i></p>',
        '<html lang="fr"><p>{}<p>' + FRENCH,
    ],
)
def test_marked_text_in_html_stays_and_the_rest_is_translated(page):
    english = "The customer wrote:"
    assert translated(page.format(english), "a.html") == page.format(english.upper())


def test_a_sentence_is_locked_and_a_phrase_is_a_placeholder():
    page = f'<p lang="fr">{FRENCH}<p>It says <q lang="fr">{QUOTED}</q> here.'
    assert [entry[:4] for entry in document(page, "a.html").entries] == [
        (FRENCH, FRENCH, State.LOCKED, "Already in the target language"),
        ("It says {1} here.", "", State.UNTRANSLATED, f"{{1}} is {QUOTED}"),
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "Close the oven door."),
        ("fr", "Sale"),
        ("fr", "Location"),
        ("fr", f"He said: {FRENCH}"),
        ("de", FRENCH),
        ("", FRENCH),
    ],
)
def test_text_is_translated_unless_both_its_mark_and_its_words_say_otherwise(language, text):
    assert translated(f'<p lang="{language}">{text}', "a.html").endswith(text.upper())


def test_no_mark_is_believed_of_a_language_that_the_detector_lacks():
    assert document(f'<p lang="tlh">{FRENCH}', "a.html", ("en", "tlh")).to_fill() == [0]


def test_word_keeps_marked_runs_with_their_language():
    body = p(r("It says ", EN), r("ne pas ouvrir ", FR), r("pendant la cuisson", FR), r(" here. "))
    body += p(r("Read this. "), r(FRENCH, FR))
    translations = {"It says {1} here.": "Ici, {1} est écrit.", "Read this.": "Lisez."}
    assert word_runs(translated(word(body), "a.docx", translations)) == [
        *(("Ici, ", "fr-FR"), (QUOTED, "fr-FR"), (" est écrit. ", "fr-FR")),
        *(("Lisez. ",), (FRENCH, "fr-FR")),
    ]


def test_english_typed_in_a_french_word_is_translated_whole():
    scattered = p(r("Open the "), r("table", FR), r(" of con"), r("tents", FR), r(" now.", FR))
    in_a_word = p(r("See the Em"), r("bouteillage général", FR))
    content = word(p(r("Close the door.", FR)) + scattered + in_a_word)
    assert sources(content, "a.docx") == [
        "Close the door.",
        "Open the table of contents now.",
        "See the Embouteillage général",
    ]
    assert document(content, "a.docx").to_fill() == [0, 1, 2]


@pytest.mark.parametrize(
    "styles",
    [
        f"<w:docDefaults><w:rPrDefault><w:rPr>{FR}</w:rPr></w:rPrDefault></w:docDefaults>",
        f'<w:style w:styleId="Base"><w:basedOn w:val="Normal"/><w:rPr>{FR}</w:rPr></w:style>'
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:basedOn w:val="Base"/>'
        "</w:style>",
    ],
    ids=["default", "style"],
)
def test_a_run_inherits_its_language(styles):
    content = word(p(r(FRENCH)) + p(r(FRENCH, EN)) + p(r("Close the door.")), styles=styles)
    assert document(content, "a.docx").to_fill() == [1, 2]


def test_chinese_has_a_mark_of_its_own_in_word():
    both = '<w:lang w:val="en-US" w:eastAsia="zh-CN"/>'
    content = word(p(r("Press ", both), r("开始打印", both), r(" now.", both)))
    assert sources(content, "a.docx", ("en", "zh")) == ["Press {1} now."]


def test_a_slide_keeps_marked_text():
    presentation = pptx.Presentation()
    title = presentation.slides.add_slide(presentation.slide_layouts[5]).shapes.title
    for text in ("Read this. ", FRENCH):
        run = title.text_frame.paragraphs[0].add_run()
        run.text, run.font.language_id = text, pptx.enum.lang.MSO_LANGUAGE_ID.FRENCH
    [slide] = opened(pptx.Presentation, translated(saved(presentation), "a.pptx")).slides
    assert slide.shapes.title.text == f"READ THIS. {FRENCH}"


@pytest.mark.parametrize("at_first", [True, False])
def test_a_stored_document_keeps_its_entries_when_the_detector_changes(at_first, monkeypatch):
    def entries(cuts, verdict):
        monkeypatch.setattr(
            "nmt_keras_ol.formats.documents.cutting.Judge.believes", lambda *_: verdict
        )
        return open_document(content, "a.docx", EN_FR, "utf-8", cuts).entries

    content, cuts = word(p(r(FRENCH, FR)) + p(r("It says "), r(QUOTED, FR))), Cuts("en")
    first = entries(cuts, at_first)
    assert (first[0].state is State.LOCKED) == at_first
    assert entries(Cuts("en", cuts.stored()), not at_first) == first
