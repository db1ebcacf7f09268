import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol import Term
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.writing.inflections import inflections, uninflected
from nmt_keras_ol.adaptation.terms.writing.rewriting import source_with
from tests.adaptation.terms.aligned import Desk


def desk_with(*terms, languages=("en", "fr")):
    desk = Desk(languages)
    for term in terms:
        desk.memory.glossary.add(*term)
    return desk


def marked(text, *sources, language="en"):
    finder = desk_with(*((s, "x") for s in sources), languages=(language, "fr")).finder
    return [text[start:end] for start, end, _ in finder.occurrences(text)]


@pytest.mark.parametrize(
    ("text", "sources", "expected"),
    [
        ("Drums, an eardrum and a drumstick", ["drum"], ["Drums"]),
        ('<a title="drum">drum</a> {drum}', ["drum"], ["drum"]),
        ("Two boxes of libraries", ["box", "library"], ["boxes", "libraries"]),
        ("Two planes", ["plan"], []),
        (
            "Clean the shelves, the knives and the indices",
            ["shelf", "knife", "index"],
            ["shelves", "knives", "indices"],
        ),
        (r"In C:\Users\me, /home/user/docs or Users!a(), a user", ["user"], ["user"]),
        ("On Windows, close the windows.", ["window"], ["windows"]),
        ("One option", ["options"], ["option"]),
        ("The light build is clean.", ["lighter", "building", "cleaner"], []),
        ("It turns off. Turn the printer off.", ["turn off"], ["turns off", "Turn"]),
        ("Log the event in the file.", ["log in"], []),
        ("For example, an example", ["example"], ["example"]),
        ("A paper-tray and a tray", ["tray", "paper tray"], ["paper-tray", "tray"]),
        ("Ask IT about it", ["IT"], ["IT"]),
        ("An e-mail to mail.example.org", ["mail"], []),
    ],
)
def test_a_term_is_found_as_whole_words(text, sources, expected):
    assert marked(text, *sources) == expected


def test_a_term_is_found_in_a_script_without_spaces():
    assert marked("请打开纸盒。", "纸盒", language="zh") == ["纸盒"]


def test_a_separated_verb_is_found_in_a_german_source():
    assert marked("Schalten Sie es aus.", "ausschalten", language="de") == ["Schalten"]


def test_a_language_with_no_dictionary_is_matched_exactly():
    assert marked("a drum, two drums", "drum", language="src") == ["drum"]


@given(st.lists(st.sampled_from(["ka", "kol", "muk"]), max_size=8), st.data())
def test_finding_agrees_with_a_search_by_brute_force(words, data):
    phrase = data.draw(st.lists(st.sampled_from(["ka", "kol", "muk"]), min_size=1, max_size=3))
    expected, start = 0, 0
    while start < len(words):
        is_here = words[start : start + len(phrase)] == phrase
        expected, start = expected + is_here, start + (len(phrase) if is_here else 1)
    assert marked(" ".join(words), " ".join(phrase)) == [" ".join(phrase)] * expected


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("Drum and drum", "Tambour et tambour", "Fût et fût"),
        ("Open the drums", "Ouvrez les tambours", "Ouvrez les fûts"),
        ("OPEN THE DRUM", "OUVREZ LE TAMBOUR", "OUVREZ LE FÛT"),
        ("Open the drum", "Ouvrez le fût", "Ouvrez le fût"),
    ],
)
@pytest.mark.parametrize("term", [("drum", "fût"), ("Drum", "Fût")])
def test_a_term_takes_the_number_and_the_capitals_of_its_place(term, source, draft, expected):
    assert desk_with(term).suggest(source, draft) == expected


@pytest.mark.parametrize(
    ("term", "source", "draft", "expected"),
    [
        ("folder Verzeichnis", "Open the folder.", "Öffne den Ordner.", "Öffne das Verzeichnis."),
        (
            "folder Verzeichnis",
            "Name of the folder",
            "Der Name des Ordners",
            "Der Name des Verzeichnisses",
        ),
        ("folder Walze", "Name of the folder", "Der Name des Ordners", "Der Name der Walze"),
        ("folder Walze", "In the folder", "Im Ordner", "In der Walze"),
        ("folder Spalte", "Open the folder.", "Öffne den Ordner.", "Öffne die Spalte."),
        ("drum Gerät", "Size of the drum", "Die Größe der Trommel", "Die Größe des Geräts"),
        ("drum Gerät", "With the drum", "Mit der Trommel", "Mit dem Gerät"),
        ("drum Gerät", "Open the drums.", "Öffne die Trommeln.", "Öffne die Geräte."),
        ("select markieren", "Select it.", "Wählen Sie es aus.", "Markieren Sie es."),
        ("select markieren", "To select it", "Um es auszuwählen", "Um es zu markieren"),
        ("use einsetzen", "Use it, now.", "Verwenden Sie es, jetzt.", "Setzen Sie es ein, jetzt."),
        ("use einsetzen", "To use it", "Um es zu verwenden", "Um es einzusetzen"),
        ("select eintippen", "It is selected.", "Es wird ausgewählt.", "Es wird eingetippt."),
        ("select erwerben", "It was selected.", "Es wurde ausgewählt.", "Es wurde erworben."),
        ("select beenden", "It was selected.", "Es wurde ausgewählt.", "Es wurde beendet."),
        ("delete aufrufen", "It deletes all.", "Es löscht alles.", "Es ruft alles auf."),
        (
            "select markieren",
            "It depends on the selected door.",
            "Es hängt von der ausgewählten Tür ab.",
            "Es hängt von der markierten Tür ab.",
        ),
        ("buyer Angestellter", "With the buyer", "Mit dem Käufer", "Mit dem Käufer"),
        ("s Sekunde", "The s", "Die s", "Die Sekunde"),
        ("delete entfernen", "Deletes it.", "Löscht es.", "Entfernt es."),
    ],
)
def test_a_german_term_takes_the_form_of_its_place(term, source, draft, expected):
    assert desk_with(term.split(), languages=("en", "de")).suggest(source, draft) == expected


def test_a_noun_is_not_put_in_for_a_verb():
    desk = desk_with(("file", "fichier"))
    assert desk.suggest("File the report.", "Déposez le rapport.") == "Déposez le rapport."
    assert desk.suggest("Open the file.", "Ouvrez le dossier.") == "Ouvrez le fichier."
    assert [len(desk.finder.occurrences(t)) for t in ("Try to file reports.", "It was filed.")] == [
        0,
        0,
    ]


def test_a_verb_is_not_put_in_for_the_name_of_a_key():
    finder = desk_with(("enter", "saisir")).finder
    assert [len(finder.occurrences(text)) for text in ("Enter it.", "Press Enter.")] == [1, 0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The list control", "The list-Steuerelement"),
        ("Control size", "Steuerelement-size"),
        ("Tools - Control", "Tools - Steuerelement"),
        ("Do it with control.", "Do it with Steuerelement."),
    ],
)
def test_only_a_compound_is_given_to_the_network_with_a_hyphen(source, expected):
    desk = desk_with(("control", "Steuerelement"), languages=("en", "de"))
    assert source_with(source, desk.finder.terms_in(source), desk.languages) == expected


def test_a_plural_that_the_dictionary_lacks_is_not_taken_for_the_singular():
    assert uninflected(inflections("Makros", "de"), "de") == "Makro"


def test_a_shorter_term_applies_where_a_longer_one_was_removed():
    desk = desk_with(("tray", "bac"), ("upper tray", "magasin"), ("upper tray", ""))
    assert [each.term.target for each in desk.finder.occurrences("The upper tray")] == ["bac"]


def test_a_removed_translation_is_remembered_with_the_glossary():
    desk = desk_with(("tray", "bac"), ("tray", ""), ("drum", "fût"))
    stored = Memory.from_bytes(bytes(desk.memory)).finder(desk.languages)
    assert (stored.withdrawn("The trays and a drum"), stored.terms()) == (
        ["bac"],
        desk.finder.terms(),
    )


def test_a_later_translation_replaces_an_earlier():
    desk = desk_with(("drum", "fût"), ("Drum", "cylindre"))
    assert desk.finder.terms() == [("Drum", "cylindre", "glossary")]


@pytest.mark.parametrize(
    ("language", "term", "right", "wrong"),
    [
        ("fr", "bac", "Les <b>Bacs</b>", "Le tabac"),
        ("fr", "trame", "Deux trames", "Le tram"),
        ("fr", "presser", "Pressez ici", "La pression"),
        ("fr", "disque dur", "Les disques durs", "Un disque"),
        ("de", "Verzeichnis", "Name des Verzeichnisses", "Zwei Verzeichnise"),
        ("de", "Konto", "Alle Konten", "Das Kontor"),
        ("de", "Konto", "Ihres Benutzerkontos", "Der Kontakt"),
        ("de", "Kennwort", "Ihre Kennwörter", "Ihre Wörter"),
        ("de", "Kunde", "Die Kundennummer", "Eine Sekunde"),
        ("de", "Drucker", "Der Druckertreiber", "Der Druck"),
        ("de", "Leitung", "Die Stromleitung", "Die Anleitung"),
        ("de", "Endgerät", "Auf Endgeräten", "Auf Endgerätn"),
        ("de", "ausschalten", "Schalten Sie den Drucker aus.", "Schalten Sie ihn aus der Ferne."),
        ("de", "ausschalten", "Um ihn auszuschalten", "Schalten Sie ihn ein."),
        ("de", "sich anmelden", "Melden Sie sich an.", "Melden Sie es."),
        ("de", "Straße", "STRASSE", "Strass"),
        ("fr", "se connecter", "Connectez-vous.", "La connexion"),
        ("fr", "mettre à jour", "Mettez le pilote à jour.", "Mettez le pilote."),
        ("fr", "écran", "Ecran", "Écrin"),
        ("tr", "işlem", "İşlem", "İş"),
        ("es", "tambor", "Los tambores", "La tambora"),
        ("ru", "барабан", "Два барабана", "Два барана"),
    ],
)
def test_a_translation_has_a_term_in_any_of_its_forms(language, term, right, wrong):
    term = Term("x", term, "glossary")
    assert (term.is_in(right, language), term.is_in(wrong, language)) == (True, False)


@pytest.mark.parametrize("language", ["de", "fr"])
def test_a_hyphen_for_a_translation_is_no_term(language):
    desk = Desk(("en", language))
    desk.memory.glossary.add("button", "-")
    assert desk.finder.occurrences("Press the button.") == desk.finder.terms() == []


@pytest.mark.parametrize("language", ["de-CH", "de_DE.UTF-8", "de@euro"])
def test_a_term_has_its_forms_however_the_language_is_written(language):
    assert Term("house", "Haus", "glossary").is_in("Zwei Häuser", language)
