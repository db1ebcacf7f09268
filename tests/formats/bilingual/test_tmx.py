import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from tests.formats.bilingual.helpers import EN_FR, confirmed, filled, pairs, states, tmx, tu

BOLD = '<bpt i="1" x="1">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'
RTF = '<bpt i="{0}" x="{1}">{{\\b </bpt>{2}<ept i="{0}">}}</ept>'


@pytest.mark.parametrize(
    ("source", "target", "pair"),
    [
        (
            'Hi, <ph x="1"/>, go',
            'Hé, <ph x="1"/>, va',
            ('Hi, <ph x="1"/>, go', 'Hé, <ph x="1"/>, va'),
        ),
        ("one<ph/>two", "un<ph/>deux", ('one<ph x="1"/>two', 'un<ph x="1"/>deux')),
        ("one two", "un<ph/>deux", ("one two", "un deux")),
        ("one<ph>\\tab</ph>two", "un deux", ("one two", "un deux")),
        (
            RTF.format(1, 1, "red") + RTF.format(2, 2, "car"),
            RTF.format(1, 2, "auto") + RTF.format(2, 1, "rouge"),
            (
                '<bpt i="1"/>red<ept i="1"/><bpt i="2"/>car<ept i="2"/>',
                '<bpt i="2"/>auto<ept i="2"/><bpt i="1"/>rouge<ept i="1"/>',
            ),
        ),
    ],
)
def test_a_code_keeps_its_place_and_its_twin(source, target, pair):
    assert pairs(tmx(tu(en=source, fr=target)), "a.tmx") == [pair]


def test_a_unit_of_codes_alone_is_no_pair():
    assert pairs(tmx(tu(en="<ph/>", fr="<ph/>"), tu(en="Go<ph/>", fr="<ph/>")), "a.tmx") == []


def test_a_confirmed_target_gets_the_codes_of_its_source():
    source = BOLD.format("Go") + "<ph>\\par</ph>"
    after = confirmed(tmx(tu(en=source)), "a.tmx", {0: '<b>Va</b> <i> <ph x="2"/>'})
    assert after == tmx(tu(en=source, fr=BOLD.format("Va") + " &lt;i&gt; <ph>\\par</ph>"))


def test_tags_are_exported_as_codes():
    pair = '<b>Go</b> <none><ph x="1"/>', '<ph x="1"/><b>Va</b>'
    source, target = etree.fromstring(tmx_file([pair], EN_FR)).iter("seg")
    start, end = ("bpt", {"i": "2", "x": "2"}, "<b>"), ("ept", {"i": "2"}, "</b>")
    placeholder = "ph", {"x": "1"}, None
    assert [(code.tag, code.attrib, code.text) for code in source] == [start, end, placeholder]
    assert [(code.tag, code.attrib, code.text) for code in target] == [placeholder, start, end]


PARTS = [*"a<>&\"'é\n]😀 ", "<b>", "</b>", "<br>", '<x id="1"/>', '<bpt i="1"/>', "%s"]
TEXT = st.lists(st.sampled_from(PARTS)).map(lambda parts: "a" + "".join(parts).rstrip())


@given(st.lists(st.tuples(TEXT, TEXT), max_size=4))
def test_exported_tmx_reads_back(wanted):
    assert pairs(tmx_file(wanted, EN_FR), "a.tmx") == wanted


def test_a_machines_translation_is_neither_learned_nor_written():
    content = tmx(tu(' creationid="MT!"', en="Go", fr="Va"), tu(' creationid="MT!"', en="Stop"))
    assert (states(content, "a.tmx"), pairs(content, "a.tmx")) == (["draft", "untranslated"], [])
    assert filled("a.tmx", content=content).decode() == content
    after = confirmed(content, "a.tmx", {0: "Va", 1: "Halte"})
    assert pairs(after, "a.tmx") == [("Go", "Va"), ("Stop", "Halte")]


@pytest.mark.parametrize(("wanted", "texts"), [("zh-CN", "简"), ("zh-HK", "繁體"), ("zh", "简體")])
def test_the_variant_is_chosen_by_its_script(wanted, texts):
    content = tmx(tu(en="A", zh_TW="繁", zh_CN="简"), tu(en="B", zh_TW="體"))
    assert [target for _, target in pairs(content, "a.tmx", ("en", wanted))] == list(texts)
