import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from nmt_keras_ol import InputError, read_pairs
from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import (
    DATA,
    confirmed,
    document,
    filled,
    pairs,
    states,
    xliff_1,
    xliff_2,
)

CUT = (
    '<source>One. Two.</source><seg-source><mrk mtype="seg" mid="1">One.</mrk> '
    '<mrk mtype="seg" mid="2">Two.</mrk></seg-source>'
)


def unit(content, attributes=""):
    return xliff_1(f'<trans-unit id="1" {attributes}>{content}</trans-unit>')


def is_treated_as(state, content, text):
    """Only confirmed text is learned, and only untranslated text is filled."""
    opened = document(content, "a.xlf")
    is_filled = b"Robot" in opened.filled({0: Filling("Robot", False)})
    is_editable = b"Person" in opened.filled({0: Filling("Person", True)})
    return (states(content, "a.xlf"), pairs(content, "a.xlf"), is_filled, is_editable) == (
        [state],
        [("Go", text)] if state == "confirmed" else [],
        state == "untranslated",
        state != "locked",
    )


@pytest.mark.parametrize(
    ("on_unit", "on_target", "text", "state"),
    [
        ("", "", "Va", "confirmed"),
        ("", "", "Go", "draft"),
        ("", "", '<x id="1"/>', "untranslated"),
        ("", 'state="translated"', "Go", "confirmed"),
        ("", 'state="final"', " ", "untranslated"),
        ("", 'state="signed-off"', "Va", "confirmed"),
        ("", 'state="new"', "Go", "untranslated"),
        ("", 'state="needs-translation"', "Go", "untranslated"),
        ("", 'state="new"', "Va", "draft"),
        ("", 'state="needs-translation"', "Va", "draft"),
        ("", 'state="needs-review-translation"', "Va", "draft"),
        ("", 'state="needs-review-translation"', "", "untranslated"),
        ("", 'state="x-rejected"', "Va", "draft"),
        ("", 'state-qualifier="leveraged-mt"', "Va", "draft"),
        ("", 'state="translated" state-qualifier="mt-suggestion"', "Va", "confirmed"),
        ('approved="yes"', "", "Go", "confirmed"),
        ('approved="yes"', 'state="needs-review-translation"', "Va", "draft"),
        ('approved="no"', "", "Va", "draft"),
        ('approved="no"', 'state="translated"', "Va", "confirmed"),
        ('translate="no"', 'state="final"', "Va", "locked"),
        ('mq:status="NotStarted"', "", "Go", "untranslated"),
        ('mq:status="PreTranslated"', "", "Va", "draft"),
        ('mq:status="MachineTranslated"', 'state="translated"', "Va", "draft"),
        ('mq:status="PartiallyEdited"', "", "Va", "draft"),
        ('mq:status="ManuallyConfirmed"', "", "Va", "confirmed"),
        ('mq:status="Proofread"', "", "Va", "confirmed"),
        ('mq:status="NotStarted" mq:locked="locked"', "", "", "locked"),
        ('m:confirmed="0" m:locked="false"', "", "Va", "draft"),
        ('m:confirmed="1" m:locked="false"', "", "Va", "confirmed"),
        ('m:confirmed="0" m:locked="true"', "", "", "locked"),
    ],
)
def test_the_states_of_xliff_1_memoq_and_phrase(on_unit, on_target, text, state):
    content = unit(f"<source>Go</source><target {on_target}>{text}</target>", on_unit)
    assert is_treated_as(state, content, text)


@pytest.mark.parametrize(
    ("marks", "text", "state"),
    [
        ("", "Va", "confirmed"),
        ('state="initial"', "Go", "untranslated"),
        ('state="initial"', "Va", "draft"),
        ('state="initial" subState="mt:needs-review"', "Go", "draft"),
        ('state="reviewed"', "Va", "confirmed"),
    ],
)
def test_the_states_of_xliff_2(marks, text, state):
    content = xliff_2(f"<segment {marks}><source>Go</source><target>{text}</target></segment>")
    assert is_treated_as(state, content, text)


def trados(marks, text, on_target=""):
    return unit(
        '<source>Go</source><seg-source><mrk mtype="seg" mid="1_x0020_a">Go</mrk></seg-source>'
        f'<target {on_target}><mrk mtype="seg" mid="1_x0020_a">{text}</mrk></target>'
        f'<sdl:seg-defs><sdl:seg id="1 a" {marks}/></sdl:seg-defs>'
    )


@pytest.mark.parametrize(
    ("marks", "text", "state"),
    [
        ("", "Go", "untranslated"),
        ("", "Va", "draft"),
        ('conf="Draft" origin="source"', "Go", "untranslated"),
        ('conf="Draft" origin="tm" percent="80"', "Va", "draft"),
        ('conf="RejectedSignOff"', "Va", "draft"),
        ('conf="Translated" origin="mt"', "Va", "confirmed"),
        ('conf="Translated" locked="true"', "Va", "locked"),
    ],
)
def test_the_states_of_trados(marks, text, state):
    assert is_treated_as(state, trados(marks, text), text)


def test_what_trados_confirms_is_learned_though_our_older_mark_is_still_there():
    ours = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
    assert is_treated_as("draft", trados("", "Va", ours), "Va")
    assert is_treated_as("confirmed", trados('conf="Translated"', "Va", ours), "Va")


def test_comments_and_tracked_changes_are_not_learned():
    text = (
        '<mrk mtype="x-sdl-deleted">Pars</mrk>'
        '<mrk mtype="x-sdl-comment"><mrk mtype="x-sdl-added">Va</mrk></mrk>'
    )
    assert pairs(trados('conf="Translated"', text), "a.sdlxliff") == [("Go", "Va")]


def test_a_locked_segment_stays_empty_and_the_filled_one_is_a_machines_draft():
    before = (DATA / "locked.sdlxliff").read_text("utf-8")
    assert filled("locked.sdlxliff").decode() == before.replace(
        '<mrk mtype="seg" mid="1"/>', '<mrk mtype="seg" mid="1">OPEN THE COVER.</mrk>'
    ).replace(
        '<sdl:seg id="1"/>',
        '<sdl:seg id="1" conf="Draft" origin="mt" origin-system="nmt-keras-ol"/>',
    )


@pytest.mark.parametrize("name", ["locked.sdlxliff", "half-done.sdlxliff"])
def test_of_a_trados_unit_only_the_confirmed_segment_is_learned(name):
    assert list(read_pairs(DATA / name, "en", "fr")) == [("Use the key.", "Prenez la clé.")]


@pytest.mark.parametrize(
    ("before", "draft", "done"),
    [
        (
            'mq:status="NotStarted"',
            'mq:status="MachineTranslated"',
            'mq:status="ManuallyConfirmed"',
        ),
        ('m:confirmed="0"', 'm:confirmed="0" m:trans-origin="mt"', 'm:confirmed="2"'),
    ],
)
def test_memoq_and_phrase_get_their_own_marks(before, draft, done):
    content = unit("<source>Go</source><target/>", before)
    for reviewed, marks in ((False, draft), (True, done)):
        wanted = unit("<source>Go</source><target>GO</target>", marks)
        assert filled("a.mqxliff", reviewed, content).decode() == wanted


def test_copies_are_filled_where_a_tool_has_copied_every_source():
    units = "<trans-unit><source>{0}</source><target>{0}</target></trans-unit>"
    assert states(xliff_1(units.format("A") + units.format("B")), "a.xlf") == ["untranslated"] * 2


@pytest.mark.parametrize("first", ['<mrk mtype="seg" mid="1"/> ', ""])
def test_a_half_translated_unit_is_paired_and_filled_by_mid(first):
    content = unit(f'{CUT}<target>{first}<mrk mtype="seg" mid="2">Deux.</mrk></target>')
    assert pairs(content, "a.xlf") == [("Two.", "Deux.")]
    assert (
        '<target state="translated"><mrk mtype="seg" mid="1">Un.</mrk> '
        '<mrk mtype="seg" mid="2">Deux.</mrk></target>'
    ) in confirmed(content, "a.xlf", {0: "Un."})


def test_a_missing_last_segment_is_added_after_a_space():
    content = unit(f'{CUT}<target><mrk mtype="seg" mid="1">Un.</mrk></target>')
    after = confirmed(content, "a.xlf", {1: "Deux."})
    assert 'Un.</mrk> <mrk mtype="seg" mid="2">Deux.</mrk></target>' in after


def test_confirming_one_segment_does_not_confirm_its_unit():
    assert 'state="translated"' not in confirmed(unit(CUT), "a.xlf", {0: "Un."})
    drafts = filled("a.xlf", content=unit(CUT, 'approved="yes"'))
    assert b'approved="no"' in drafts
    half = confirmed(drafts, "a.xlf", {0: "Un."})
    assert 'state="needs-review-translation"' in half
    assert pairs(half, "a.xlf") == []
    whole = confirmed(drafts, "a.xlf", {0: "Un.", 1: "Deux."})
    assert pairs(whole, "a.xlf") == [("One.", "Un."), ("Two.", "Deux.")]


def test_confirming_a_final_text_again_does_not_lower_its_state():
    content = unit('<source>Go</source><target state="final">Va</target>', 'approved="yes"')
    assert confirmed(content, "a.xlf", {0: "Va"}) == content


def test_line_breaks_count_only_where_space_is_preserved():
    text = "<source>Go\n   on</source><target>Va\n   donc</target>"
    assert pairs(unit(text), "a.xlf") == [("Go on", "Va donc")]
    assert pairs(unit(text, 'xml:space="preserve"'), "a.xlf") == [("Go\n   on", "Va\n   donc")]
    after = filled("a.xlf", content=unit('<source xml:space="preserve">a\n b </source>'))
    assert b'<target xml:space="preserve" state' in after
    assert b">A\n B </target>" in after


@pytest.mark.parametrize(
    ("inline", "shown"),
    [
        ('<mrk mtype="protected" comment="x">Acme</mrk>', '<mrk mtype="protected">Acme</mrk>'),
        ("<mrk translate='no' id='m'>Acme</mrk>", '<mrk id="m" translate="no">Acme</mrk>'),
        (
            '<sm id="m" type="term" translate="no"/>Acme<em startRef="m"/>',
            '<sm id="m" translate="no"/>Acme<em startRef="m"/>',
        ),
    ],
)
def test_protected_text_is_handed_over_as_such_and_comes_back_as_it_was(inline, shown):
    content = xliff_2(f"<segment><source>Use {inline}</source></segment>")
    assert document(content, "a.xlf").entries[0].source == f"Use {shown}"
    assert f"<target>Par {inline}</target>" in confirmed(content, "a.xlf", {0: f"Par {shown}"})


SPANS = '<sc id="1"/>red<ec startRef="1"/> <sc id="2"/>car<ec startRef="2"/>'
SWAPPED = '<sc id="2"/>auto<ec startRef="2"/> <sc id="1"/>rouge<ec startRef="1"/>'


@pytest.mark.parametrize(
    "text",
    [
        SWAPPED,
        '<sc id="2"/>auto<ec/> <sc id="1"/>rouge<ec/>',
        '<ec startRef="2"/>auto<sc id="2"/> <sc id="1"/>rouge<ec startRef="1"/>',
    ],
)
def test_each_end_stays_with_its_start(text):
    content = xliff_2(f"<segment><source>{SPANS}</source></segment>")
    assert f"<target>{SWAPPED}</target>" in confirmed(content, "a.xlf", {0: text})


def test_another_script_is_another_language():
    units = "<trans-unit><source>Go</source><target>走</target></trans-unit>"
    content = xliff_1(units, ("en", "zh-TW"))
    assert pairs(content, "a.xlf", ("en", "zh-CN")) == []
    assert pairs(content, "a.xlf", ("en", "zh_Hant")) == [("Go", "走")]
    with pytest.raises(InputError, match="is en to zh-TW, but the model is en to zh-CN"):
        document(content, "a.xlf", ("en", "zh-CN"))


def test_a_prefix_and_a_small_encoding_are_kept():
    content = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><x:xliff xmlns:x="urn:x"><x:file>'
        "<x:trans-unit><x:source>é</x:source></x:trans-unit></x:file></x:xliff>"
    )
    wanted = content.replace("<x:file", '<x:file target-language="fr"').replace(
        "</x:source>", '</x:source><x:target state="translated">é&#339;</x:target>'
    )
    after = filled("a.xlf", True, content.encode("latin-1"), lambda _: "éœ")
    assert after.decode("latin-1") == wanted


def test_xliff_1_gets_its_empty_segments_and_nothing_else_changes():
    def translate(text):
        return text.replace("Press", "1 < 2 &").replace("Wait", "Attendez")

    before = etree.parse(DATA / "printer.xlf")
    after = etree.fromstring(filled("printer.xlf", translate=translate))
    new = after.xpath("//*[@state='needs-review-translation']")
    assert ["".join(target.itertext()) for target in new] == ["1 < 2 & Start<br>.", "Attendez. Go."]
    assert [[child.get("id") or child.get("mid") for child in target] for target in new] == [
        ["1", "2"],
        ["a", "b"],
    ]
    for target in new:
        target.getprevious().tail = target.tail
        target.getparent().remove(target)
    assert etree.tostring(after, method="c14n") == etree.tostring(before, method="c14n")


@given(
    st.lists(st.sampled_from(['<g id="1">', "</g>", '<ph id="2"/>', "<i>", "é\x01"]), max_size=6)
)
def test_xliff_stays_well_formed_whatever_is_done_to_the_tags(parts):
    content = filled("printer.xlf", translate=lambda _: "a" + "".join(parts))
    [target] = etree.fromstring(content).xpath("//*[@id='tags']/*[local-name()='target']")
    assert len(list(target.iter())) == 1 + len({'<g id="1">', '<ph id="2"/>'} & set(parts))
    assert "".join(target.itertext()).count("<i>") == parts.count("<i>")


def test_text_inside_a_tag_is_counted_in_a_notice():
    source = '<source>Go <ph id="1">&lt;img alt="<sub>A door</sub>"></ph></source>'
    opened = document(xliff_1(f"<trans-unit>{source}</trans-unit>"), "a.xlf")
    assert opened.notices == ["Not translated: 1 text inside a tag"]
