# ruff: noqa: E501
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.adaptation.checks.check import findings

LEASE = (
    "The tenant shall keep the garden tidy, cut the grass every two weeks in summer, clear the snow"
    " from the path in winter, report any leak to the landlord without delay, park only in the"
    " marked space, test the smoke alarms every month, and return all the keys on the last day."
)
PUMP = [
    ("The pump is noisy.", "La pompe est bruyante."),
    ("It stopped twice during the night.", "Elle s’est arrêtée deux fois pendant la nuit."),
    ("Please call the workshop.", "Veuillez appeler l’atelier."),
    ("A mechanic will come on Monday morning.", "Un mécanicien viendra lundi matin."),
]
FILES = "{n, plural, one {One file was deleted} other {# files were deleted}}"


def found(row):
    languages, source, translation = row.split(" | ")
    return findings(source, translation, tuple(languages.split()))


def kinds(row):
    return {finding.kind for finding in found(row)}


@pytest.mark.parametrize(
    "row",
    [
        "en fr | Press Shift+Enter for a line. | Appuyez sur Maj+Entrée pour une ligne.",
        "en fr | The main\xadte\xadnance of the equip\xadment is expen\xadsive. | L'entretien de l'équipement est coûteux.",
        "en fr | Come at 3:30 pm. | Venez à 15 h 30.",
        "fr en | Venez à 15 h 30. | Come at 3:30 pm.",
        "en de | Come at 5:00 PM. | Kommen Sie um 17 Uhr.",
        "en fr | Come at 3.30 p.m. | Venez à 15h30.",
        "en fr | Wait half an hour. | Attendez 30 minutes.",
        "en fr | Wait 24 hours. | Attendez un jour.",
        "en fr | half an hour | 30 minutes",
        "en fr | carbon dioxide | CO2",
        "en fr | The carbon dioxide is rising. | Le CO2 augmente.",
        "en fr | Take 1 tablet. | Prenez un comprimé.",
        "de en | Nehmen Sie 1 Tablette. | Take a tablet.",
        "en fr | The lease lasts ninety-six months. | Le bail dure 96 mois.",
        "en de | It lasts ninety-six months. | Es dauert sechsundneunzig Monate.",
        "en de | a 2-digit code | ein zweistelliger Code",
        "en de | The price is $1,250.50. | Der Preis beträgt 1.250,50 $.",
        "en de-CH | The price is 1,250.50. | Der Preis beträgt 1’250.50.",
        "EN-us fr_FR | Take 1,500 ml at -20 °C. | Prenez 1 500 ml à −20 °C.",
        "en fr | Keep it at -20 °C. | Gardez-le à moins 20 °C.",
        "en fr | Take 10-20 mg. | Prenez 10 à 20 mg.",
        "en de | See section 1.125 of version 4.4.1. | Siehe Abschnitt 1.125 der Version 4.4.1.",
        "en es | See section 1.125. | Véase el apartado 1.125.",
        "en de | Use RGB(255,255,255) here. | Verwenden Sie hier RGB(255,255,255).",
        "en de | Born on May 9, 2020. | Geboren am 09.05.2020.",
        "en fr | Due on 2020-05-09. | Dû le 9 mai 2020.",
        "en fr | In the 19th century and the 1960s. | Au XIXe siècle et dans les années 60.",
        "en fr | It cost 3 billion. | Cela a coûté 3 milliards.",
        "en fr | 2. Remove the filter. | 2. Retirez le filtre.",
        "en fr | Copy 2 to 3. | Copiez 2 vers 3.",
        "en fr | %1$s has %2$d | %2$d dans %1$s",
        "en fr | %s has %d | %2$d dans %1$s",
        "en fr | One file | %d fichier",
        "en fr | %m/%d/%Y | %d/%m/%Y",
        "en fr | Cl&ose the window | &Fermer la fenêtre",
        "en ja | Pr_int | 印刷(_I)",
        "en fr | Open the cover. | Ouvrez le capot",
        "en de | Print the page | Seite drucken",
        "en fr | Save As | Enregistrer sous",
        "en fr | We ask ourselves why. | Nous nous demandons pourquoi.",
        "en fr | It is very very hot. | Il fait très très chaud.",
        "en fr | Anna flew from London to Germany. | Anna a volé de Londres en Allemagne.",
        "en fr | Then click Open on Monday. | Cliquez ensuite sur Ouvrir lundi.",
        "en fr | Microsoft Word | Microsoft Word",
        "en fr | Installation | Installation",
        "en de | git commit --amend | git commit --amend",
        "en fr | He sang “it is time to go home”. | Il a chanté « it is time to go home ».",
        "en fr | <p>Open the <b>cover</b>.</p><p>Wait.</p> | <p>Ouvrez le <b>capot</b>.</p><p>Attendez.</p>",
        f"en fr | {FILES} | {{n, plural, one {{# fichier a été supprimé}} other {{# fichiers ont été supprimés}}}}",
        f"en ja | {FILES} | {{n, plural, other {{# 個のファイルを削除しました}}}}",
        f"en ru | {FILES} | {{n, plural, one {{Удалён # файл}} few {{Удалено # файла}} other {{Удалено # файлов}}}}",
        "en zh | Anna bought 3 books for 20,000 yuan in the shop. | 安娜在店里花2万元买了三本书。",
        "en ja | It cost 2.5 billion yen in May. | 5月に25億円かかりました。",
        "en th | Please close the window before you leave. | โปรดปิดหน้าต่างก่อนออกไป",
        "en ar | Take 2 tablets of 1.5 mg. | خذ قرصين من ١٫٥ ملغ.",
        "en fi | It is in 2 of the houses of Peter. | Se on kahdessa Peterin talossa.",
        "en xx | Save it as it is, with 1,500 lines. | Save it as it is, with 1,500 lines.",
        "en en-GB | Save it as report.txt. | Save it as report.txt.",
        "en fr |  | ",
    ],
)
def test_a_right_translation_has_no_finding(row):
    assert found(row) == []


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("untranslated", "en fr | Save it as report.txt. | Save it as report.txt."),
        ("untranslated", "en zh | Save it as report.txt. | Save it as report.txt."),
        ("untranslated", "de en | Schließen Sie das Fenster. | Schließen Sie das Fenster."),
        ("untranslated", "en de | Get the most out of your new phone | Get the most out of your new Telefon"),
        ("untranslated", "en fr | It is noisy. Call us. | Elle est bruyante. Call us."),
        ("untranslated", f"en fr | {FILES} | {{n, plural, one {{One file was deleted}} other {{# fichiers ont été supprimés}}}}"),
        ("omitted", "en zh | Open it. |  "),
        ("omitted", "en de | If this does not happen, try pressing the red button (do not hold it in, just press it once). | Wenn dies nicht geschieht, versuchen Sie, die rote Taste zu drücken."),
        ("omitted", f"en fr | {LEASE} | Le locataire doit entretenir le jardin, tondre l’herbe toutes les deux semaines en été, déneiger le chemin en hiver."),
        ("omitted", "en fr | The pump is noisy. It stopped twice. Call us. We will come on Monday. | La pompe est bruyante. Elle s’est arrêtée deux fois."),
        ("omitted", "en es | The pump is noisy. It stopped twice. Call us. We will come on Monday. | La bomba hace ruido. Llámenos."),
        ("omitted", "de en | Öffnen Sie die Abdeckung und nehmen Sie den alten Filter heraus. | Open the cover."),
        ("omitted", "en fr | Button type | Type de"),
        ("invented", "en fr | tags | - - - - - -"),
        ("invented", "en fr | Open the lid. | Ouvrez le couvercle et lisez le règlement de la Commission européenne."),
        ("repeated", "en fr | Open the lid now. | Ouvrez le couvercle le couvercle maintenant."),
        ("repeated", "en zh | Open the lid. | 打开盖子盖子盖子盖子盖子盖子。"),
        ("untranslated", "en fr | lid | Lide"),
        ("number", "en fr | lid | 2.2 couvercle"),
        ("invented", "en fr | file | et d'autres documents d'information"),
        ("number", "en fr | The lease lasts ninety-six months. | Le bail dure 90 mois."),
        ("number", "en fr | It lasts ninety-six months. | Il dure quatre-vingt-dix mois."),
        ("number", "en fr | Take two tablets. | Prenez trois comprimés."),
        ("number", "en de | The price is $1,250.50. | Der Preis beträgt $1,250,50."),
        ("number", "en fr | Take 1,500 ml. | Prenez 1,500 ml."),
        ("number", "de en | Nehmen Sie 1.500 ml. | Take 1.500 ml."),
        ("number", "en fr | 1.125 mg | 1125 mg"),
        ("number", "en fr | -20 °C | 20 °C"),
        ("number", "en fr | It cost 3 billion. | Cela a coûté 3 billions."),
        ("number", "en fr | Come at 3:30 pm. | Venez à 16 h 30."),
        ("number", "en fr | Mix 5 mg in 5 ml for 2 h. | Mêlez 5 mg à 2 ml pendant 2 h."),
        ("number", "en fr | Press F1 for a hint. | Appuyez sur F2 pour un conseil."),
        ("number", "en fr | Take 20 mg a week. | Prenez des mg chaque semaine."),
        ("number", "en zh | Take 20 mg. | 服用40毫克。"),
        ("name", "en fr | Send the report to Anna today. | Envoyez le rapport à Marie aujourd’hui."),
        ("name", "en de | Peter signed the lease. | Alice hat den Mietvertrag unterschrieben."),
        ("name", "en de | Please call Mr Smith today. | Bitte rufen Sie heute Herrn Müller an."),
        ("name", "en fr | We met Dupont at the station. | Nous nous sommes vus à la gare."),
        ("name", "en fr | It is made by Acme. | Il est fabriqué par Globex."),
        ("name", "de en | Wir fahren mit Alice nach Hause. | We are going home with Marie."),
        ("name", "en fr | Start LibreOffice again. | Redémarrez le programme."),
        ("mark", "en fr | at %d%% | à %d %"),
        ("mark", "en fr | at %d percent | à %d %"),
        ("mark", "en fr | %dmin left | min restantes"),
        ("mark", "en fr | %s has %d | %1$d dans %2$s"),
        ("mark", "en fr | Some files | %d fichiers"),
        ("mark", "en fr | Cl&ose the window | Fermer la fenêtre"),
        ("mark", "en fr | Pr_int the page | _Imprimer la _page"),
        ("mark", f"en fr | {FILES} | {{n, plural, other {{Des fichiers ont été supprimés}}}}"),
        ("mark", f"en fr | {FILES} | {{n, plural, other {{# fichiers ont été supprimés}}"),
    ],
)  # fmt: skip
def test_a_wrong_one_has_a_finding_of_its_kind(kind, row):
    assert kind in kinds(row)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("en fr | 1,500 ml | 1,500 ml", "1,500 has another value in the translation’s language"),
        ("en fr | -20 °C | 20 °C", "Missing minus sign: -20"),
        ("en fr | Ask Alice now. | Demandez à Marie.", "Missing name: Alice"),
        ("en fr | Open the lid. | Ouvrez le capot le capot.", "Repeated: “le capot”"),
    ],
)
def test_a_message_says_what_to_look_at(row, message):
    assert [finding.message for finding in found(row)] == [message]


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize("place", range(len(PUMP)))
def test_one_sentence_of_several_is_missed(place, gap):
    sources, targets = map(list, zip(*PUMP, strict=True))

    def with_these(sentences):
        translation = gap.join([*targets[:place], *sentences, *targets[place + 1 :]])
        return kinds(f"en fr | {gap.join(sources)} | {translation}")

    assert with_these([targets[place]]) == set()
    assert "omitted" in with_these([])
    assert "untranslated" in with_these([sources[place]])


PIECES = st.sampled_from(
    ["1", "1,500", "0.5", "9" * 24, "-", "–", "%", "%d", "%1$s", "(", ")", ".", "\n", "½", "²", "١٢",
     "pm", "million", "one", "un", "Anna", "the", "le", "<b>", "</b>", "&", " ", " ", "#", "\0", "字",
     "{n, plural, one {", "} other {", "}}", "00", ":", "'", "_a", "2010-"]
)  # fmt: skip
TEXTS = st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=20)
LANGUAGES = st.sampled_from(["en", "fr", "de", "zh-TW", "ar", "xx", ""])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, TEXTS, LANGUAGES, LANGUAGES)
def test_any_text_gets_messages_of_one_line(source, translation, first, second):
    for finding in findings(source, translation, (first, second)):
        assert len(finding.message.splitlines()) == 1


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, LANGUAGES)
def test_a_text_is_right_for_itself_in_its_own_language(text, language):
    assert findings(text, text, (language, language)) == []
