import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.bilingual.helpers import document
from tests.formats.documents.helpers import TAG, part, parts, sources, translated
from tests.formats.documents.samples import (
    BUSY_PARAGRAPH,
    CHANGE,
    DROP_DOWN,
    RUBY,
    drop_cap,
    field,
    field_edge,
    field_start,
    hidden_field,
    link,
    opened,
    p,
    r,
    report,
    run,
    word,
)

BODY = "word/document.xml"
BUSY = (
    "Open the <b1>front cover</b1><x2/> and read <a3>the <i4>manual</i4></a3> on page {5}"
    "<g6> tomorrow</g6><x7/> or ask <g8>the seller</g8>."
)


def name_of(element):
    return element.tag.rpartition("}")[2]


def outline(root):
    """Each letter with its formatting and the elements round it, and each other element."""
    found = []
    for element in root.iter():
        way = [name_of(each) for each in element.iterancestors() if name_of(each) != "r"]
        if name_of(element) == "t":
            look = [(e.tag, e.items()) for e in element.getparent().iterfind("{*}rPr/*")]
            found += [(letter.upper(), look, way) for letter in element.text if letter != " "]
        elif name_of(element) not in ("r", "rPr") and "rPr" not in way:
            found.append((element.tag, element.items(), element.text, way))
    return found


def runs(content):
    [paragraph] = opened(docx.Document, content).paragraphs
    return [(each.text, each.bold) for each in paragraph.runs]


def test_every_story_is_read_once_with_its_place():
    assert [(e.source, e.note) for e in document(report(), "a.docx").entries] == [
        (BUSY, "{5} is 1"),
        ("Then close it.", ""),
        ("Paper size", ""),
        ("Large", ""),
        ("Keep the door closed.", ""),
        ("The oven is hot.", "Text box"),
        ("Safety guide", "Header"),
        ("Second edition", "Header"),
        ("Page {1} of {2}", "Footer; {1} is 1; {2} is 1"),
        ("It is blue.", "Footnote"),
        ("Prices may change.", "Endnote"),
        ("Is this right?", "Comment"),
    ]


def test_every_letter_is_translated_and_keeps_its_formatting():
    result = translated(report(), "a.docx")
    assert list(parts(result)) == list(parts(report()))
    for name in parts(result):
        assert outline(part(result, name)) == outline(part(report(), name))
        assert not any(t.text != t.text.upper() for t in part(result, name).iter("{*}t"))
    assert opened(docx.Document, result).paragraphs[0].hyperlinks[0].text == "THE MANUAL"
    assert "w14" in part(result, BODY).nsmap  # Word refuses a file that loses what it may ignore.


def test_what_word_leaves_behind_does_not_cut_a_sentence():
    body = p(
        r("Cl", '<w:lang w:val="en-GB"/>'),
        '<w:proofErr w:type="spellStart"/>',
        r("ose ", '<w:rFonts w:hint="eastAsia"/><w:noProof/>'),
        '<w:bookmarkStart w:id="0" w:name="_GoBack"/><w:bookmarkEnd w:id="0"/>',
        run("<w:lastRenderedPageBreak/><w:t>the e</w:t><w:noBreakHyphen/><w:t>mail win</w:t>"),
        '<w:bookmarkStart w:id="1" w:name="here"/><w:bookmarkEnd w:id="1"/>',
        run("<w:softHyphen/><w:t>dow.</w:t>"),
    )
    source = "Close the e\u2011mail window<x1/>."
    result = translated(word(body), "a.docx", {source: "Fermez\u2011la<x1/>."})
    assert opened(docx.Document, result).paragraphs[0].text == "Fermez-la."
    assert len(list(part(result, BODY).iter("{*}bookmarkStart", "{*}bookmarkEnd"))) == 4


@pytest.mark.parametrize(
    ("translation", "wanted"),
    [
        ("<b1>Rouge</b1> est le bac.", [("Rouge", True), (" est le bac.", None)]),
        ("<b1>A</b1> ou <b1>B</b1>", [("A", True), (" ou ", None), ("B", True)]),
        ("Le bac est rouge", [("Le bac est rouge", None)]),
        ("Le bac est <b1>rouge", [("Le bac est ", None), ("rouge", True)]),
        ("Le bac </b1>est< B1 > rouge<x9/>", [("Le bac est ", None), ("rouge", True)]),
        ("A <b> & \0<w:r>", [("A <b> & <w:r>", None)]),
    ],
)
def test_formatting_follows_its_tags_and_is_mended(translation, wanted):
    content = word(p(r("The tray is "), r("red", "<w:b/>"), r(".")))
    assert runs(translated(content, "a.docx", {"The tray is <b1>red</b1>.": translation})) == wanted


@given(
    st.lists(
        st.sampled_from([*TAG.findall(BUSY), "un ", "mot", " ", "<", "<g6", "。"]), max_size=18
    )
)
def test_any_translation_gives_a_valid_paragraph(tokens):
    check_valid("".join(tokens))


@given(st.permutations([part for part in TAG.split(BUSY) if part]))
def test_any_order_of_the_tags_gives_a_valid_paragraph(tokens):
    check_valid("".join(tokens))


def check_valid(translation):
    def structure(content):
        elements = part(content, BODY).iter()
        kept = (e for e in elements if name_of(e) not in ("r", "t", "rPr"))
        return [
            (e.tag, e.items(), [a.tag for a in e.iterancestors()])
            for e in kept
            if name_of(e.getparent() if e.getparent() is not None else e) != "rPr"
        ]

    content = word(BUSY_PARAGRAPH)
    result = translated(content, "a.docx", {BUSY: translation})
    assert sorted(structure(result)) == sorted(structure(content))
    edges = [e.values()[0] for e in part(result, BODY).iter("{*}fldChar")]
    assert edges == ["begin", "separate", "end"] * 2
    names = [name_of(each) for each in part(result, BODY).iter()]
    assert names.index("bookmarkStart") < names.index("bookmarkEnd")
    assert names.index("commentRangeStart") < names.index("commentRangeEnd")


def test_a_table_of_contents_keeps_its_field_links_and_numbers():
    def line(title):
        return link(r(title), run("<w:tab/>"), field("PAGEREF _Toc1", r("iv")))

    content = word(p(field_start("TOC"), line("First steps")) + p(line("Care"), field_edge("end")))
    assert sources(content, "a.docx") == ["First steps", "Care"]
    result = translated(content, "a.docx")
    assert outline(part(result, BODY)) == outline(part(content, BODY))
    texts = [paragraph.text for paragraph in opened(docx.Document, result).paragraphs]
    assert texts == ["FIRST STEPS\tiv", "CARE\tiv"]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (p(r("Go. Stop", "<w:b/>"), r(" here.")), ["Go.", "<b1>Stop</b1> here."]),
        (
            p(r("See "), link(r("this. And that")), r(" too.")),
            ["See <x1/>this.", "And that<x1/> too."],
        ),
        (
            p(r("It is so."), r("12", '<w:vertAlign w:val="superscript"/>'), r(" Go.")),
            ["It is so.", "Go."],
        ),
        (p(r("A guide"), run("<w:br/>"), r("for all")), ["A guide <br/>for all"]),
        (p(r("Main Street"), run("<w:br/>"), r("London")), ["Main Street", "London"]),
        (p(r("Name:      Date:")), ["Name:", "Date:"]),
        (p(r("Use &lt;b1&gt; "), r("now", "<w:b/>")), ["Use <b1> <b2>now</b2>"]),
        (p(r("Type "), r("ls", '<w:rStyle w:val="VerbatimChar"/>')), ["Type {1}"]),
        (p('<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>', r("print(a)")), []),
        (p(r("Dear "), field("MERGEFIELD Name", r("Name")), r(",")), ["Dear {1},"]),
        (
            p(
                f"<w:moveFrom {CHANGE}>{r('Gone')}</w:moveFrom>",
                f"<w:moveTo {CHANGE}>{r('Here')}</w:moveTo>",
            ),
            ["Here"],
        ),
        (p(r("12.5")) + p(r("https://a.test/b")) + p(), []),
    ],
)
def test_segments(body, wanted):
    content = word(body)
    assert sources(content, "a.docx") == wanted
    result = translated(content, "a.docx")
    assert outline(part(result, BODY)) == outline(part(content, BODY))


def test_a_translated_control_is_not_filled_with_its_source_again():
    control = f"<w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{r('Title')}</w:sdtContent>"
    root = part(translated(word(p(f"<w:sdt>{control}</w:sdt>")), "a.docx"), BODY)
    assert root.findtext(".//{*}sdtContent/{*}r/{*}t") == "TITLE"
    assert root.find(".//{*}dataBinding") is None


@pytest.mark.parametrize(
    ("translation", "wanted"),
    [
        ("Le jardin est ouvert.", ["L", "e jardin est ouvert."]),
        ("¿Está abierto?", ["¿E", "stá abierto?"]),
        ("الحديقة مفتوحة.", ["الحديقة مفتوحة."]),
    ],
)
def test_a_drop_cap_is_translated_with_its_word(translation, wanted):
    content = word(drop_cap("T") + p(r("he garden is open.")))
    result = translated(content, "a.docx", {"The garden is open.": translation})
    assert [each.text for each in opened(docx.Document, result).paragraphs] == wanted


@pytest.mark.parametrize(
    ("instruction", "words", "wanted"),
    [
        (
            [' XE "nozzle:clea', 'ning" \\t "See care" \\f "a" '],
            {"nozzle": "buse", "cleaning": 'soin: "vite"', "See care": "Voir soin"},
            r' XE "buse:soin\: \"vite\"" \t "Voir soin" \f "a" ',
        ),
        ([r'TC "Note: care" \l 2'], {"Note: care": "Note : soin"}, r'TC "Note : soin" \l 2'),
        ([" MACROBUTTON NoMacro [Name] "], {"[Name]": "[Nom]"}, " MACROBUTTON NoMacro [Nom] "),
    ],
)
def test_the_words_in_a_fields_instruction_are_translated(instruction, words, wanted):
    content = word(p(r("Go"), hidden_field(*instruction), r(" in.")))
    assert sources(content, "a.docx") == ["Go<x1/> in.", *words]
    result = translated(content, "a.docx", words | {"Go<x1/> in.": "Entrez<x1/>."})
    assert "".join(code.text or "" for code in part(result, BODY).iter("{*}instrText")) == wanted


def test_a_drop_down_list_shows_one_of_its_translated_items_and_keeps_its_values():
    content = word(p(r("Send it "), DROP_DOWN))
    assert sources(content, "a.docx") == ["Send it {1}", "Next day", "Next week"]
    root = part(translated(content, "a.docx"), BODY)
    items = [sorted(item.values()) for item in root.iter("{*}listItem")]
    assert items == [["0", "NEXT DAY"], ["NEXT WEEK", "Next week"]]
    assert root.findtext(".//{*}sdtContent/{*}r/{*}t") == "NEXT DAY"
    assert root.find(".//{*}dataBinding") is not None


def test_the_items_of_an_old_drop_down_field_are_translated():
    items = '<w:ffData><w:ddList><w:listEntry w:val="Red"/></w:ddList></w:ffData>'
    start = run(f'<w:fldChar w:fldCharType="begin">{items}</w:fldChar>')
    root = part(translated(word(p(start, field_edge("end"))), "a.docx"), BODY)
    assert root.find(".//{*}listEntry").values() == ["RED"]


def test_the_word_under_a_ruby_is_translated_in_its_sentence():
    content = word(p(r("The "), RUBY, r(" is green.")))
    words = {"The <g1>garden</g1> is green.": "Le <g1>jardin</g1> est vert."}
    root = part(translated(content, "a.docx", words), BODY)
    assert [text.text for text in root.iter("{*}t")] == ["Le ", "niwa", "jardin", " est vert."]
    assert root.findtext(".//{*}p/{*}r/{*}ruby/{*}rubyBase/{*}r/{*}t") == "jardin"


def test_the_words_of_a_numbering_are_translated():
    levels = '<w:lvlText w:val="Part %1.%2 "/><w:lvlText w:val="o"/><w:lvlText w:val="%1)"/>'
    result = translated(word(p(), numbering=levels), "a.docx", {"Part {1}": "Partie {1}"})
    written = [level.values()[0] for level in part(result, "word/numbering.xml")]
    assert written == ["Partie %1.%2 ", "o", "%1)"]


def test_the_spelling_checker_gets_the_target_language():
    defaults = '<w:docDefaults><w:lang w:val="en-US" w:eastAsia="ja-JP"/></w:docDefaults>'
    result = translated(word(p(r("Go")), styles=defaults), "a.docx")
    assert part(result, "word/styles.xml").find(".//{*}lang").values() == ["fr-FR", "ja-JP"]
