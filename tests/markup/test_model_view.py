import pytest

from nmt_keras_ol.markup.model_view import ModelViews
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.words import WordTokenizer

ENGLISH = "do not remove the filter open cover take daily warning LibreOffice PDF Open select from"
FRENCH = "ne retirez pas le filtre ouvrez capot"
CODEC = Codec(
    "en",
    "fr",
    WordTokenizer("none", "en", ENGLISH.split()),
    WordTokenizer("none", "fr", FRENCH.split()),
    50,
    50,
)
VIEWS = ModelViews(CODEC, protects=True)


@pytest.mark.parametrize(
    ("source", "seen", "translation", "wanted"),
    [
        ("DO NOT REMOVE THE FILTER.", "Do not remove the filter.", "Ôtez-le.", "ÔTEZ-LE."),
        ("OPEN THE LIBREOFFICE PDF B12", "Open the LibreOffice PDF B12", "a", "A"),
        ("TAKE 20 mg DAILY", "Take 20 mg daily", "Prenez 20 mg par jour", "PRENEZ 20 mg PAR JOUR"),
        ("<b>OPEN</b> %s", "Open 2", "Ouvrez 2", "<b>OUVREZ</b> %s"),
        ("Open The Cover.", "Open the cover.", "Ouvrez le capot.", "Ouvrez le capot."),
        ("WARNING: Open it", "Warning: Open it", "Danger: Ouvrez", "DANGER: Ouvrez"),
        ("DO NOT open it", "Do not open it", "Ne pas ouvrir ça", "NE PAS ouvrir ça"),
        ("⚠️ Open it 🔒 now. 🎉", "Open it now. ", "Ouvrez ça ici.", "⚠️ Ouvrez ça 🔒 ici. 🎉"),
        ("Ink &amp; toner", "Ink and toner", "Encre et toner", "Encre &amp; toner"),
        ("Open the&nbsp;cover.", "Open the cover.", "Ouvrez le capot.", "Ouvrez le&nbsp;capot."),
        ("Use &quot;Go&quot; now", "Use Go now", "Prenez Go ici", "Prenez &quot;Go&quot; ici"),
        ("Don&#39;t, caf&eacute;", "Don't, café", "Non, café", "Non, café"),
        ("See www.a.org now", "See 2 now", "Voir ici", "Voir www.a.org ici"),
    ],
)
def test_what_the_model_sees_and_what_comes_back(source, seen, translation, wanted):
    view = VIEWS.of(source)
    assert view.plain == seen
    assert view.reveal(translation, lambda *_: None) == wanted


@pytest.mark.parametrize(
    "source", ["PDF", "EU/1/07/412", "Open the PDF", 'SELECT "name" FROM it', "The Filter Cover"]
)
def test_acronyms_code_and_headings_keep_their_case(source):
    assert VIEWS.of(source).plain == source


def test_a_post_edit_is_learned_as_the_model_would_write_it():
    assert VIEWS.of("OPEN THE COVER %s").hide("OUVREZ LE CAPOT %s") == "Ouvrez le capot 2"
    localised = VIEWS.of("Open http://a.org/en").hide("Ouvrez http://a.org/fr ou www.b.org vite")
    assert localised == "Ouvrez 2 ou vite"


def test_without_protection_the_model_sees_the_text_itself():
    view = ModelViews(CODEC, protects=False).of("OPEN <b>%s</b>")
    assert (view.plain, view.hide("OUVREZ %s")) == ("OPEN <b>%s</b>", "OUVREZ %s")
