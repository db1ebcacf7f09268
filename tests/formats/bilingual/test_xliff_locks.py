from lxml import etree

from tests.formats.bilingual.helpers import DATA, confirmed, document, filled, pairs, xliff_1

NAME = "locked-text.sdlxliff"
CONTENT = (DATA / NAME).read_bytes()


def locked_texts(content):
    """Those of the targets. Each `x` must have its own id and unit, and that must come first."""
    root = etree.fromstring(content)
    units = {unit.get("id"): unit for unit in root.iter("{*}trans-unit")}
    codes, places = list(root.iter("{*}x")), {each: n for n, each in enumerate(root.iter())}
    assert sorted(x.get("xid") for x in codes) == sorted(n for n in units if "lockTU" in n)
    assert len({x.get("id") for x in codes}) == len(codes)
    assert all(places[units[x.get("xid")]] < places[x] for x in codes)
    return ["".join(units[x.get("xid")].itertext()) for x in root.iterfind(".//{*}target//{*}x")]


def lock(name, text):
    return f'<trans-unit id="lockTU_{name}" translate="no"><source>{text}</source></trans-unit>'


def test_locked_text_is_no_segment_and_has_one_tag_on_both_sides():
    assert len(document(CONTENT, NAME).entries) == 2
    assert pairs(CONTENT, NAME) == [('Close <x id="locked3"/>.', 'Fermez <x id="locked3"/>.')]


def test_each_target_gets_a_unit_of_its_own():
    after = filled(NAME, translate=lambda text: text.replace("Open", "Ouvrez"))
    assert locked_texts(after) == ["Acme Pro"] * 2
    assert document(after, NAME).entries[0].target == 'Ouvrez <x id="locked1"/> now.'


def test_a_target_that_is_replaced_leaves_no_unit_behind():
    after = confirmed(CONTENT, NAME, {0: "Ouvrez.", 1: 'Quittez <x id="locked3"/>.'})
    assert locked_texts(after.encode()) == ["Acme Pro"]


def test_locked_text_between_segments_and_within_locked_text_is_cloned_too():
    inner, outer = lock("a", "Pro"), lock("b", 'Acme <x id="locked0" xid="lockTU_a"/>')
    marks = '<x id="locked1" xid="lockTU_b"/><mrk mtype="seg" mid="1">Go</mrk>'
    unit = f'<trans-unit id="u"><source/><seg-source>{marks}</seg-source></trans-unit>'
    assert locked_texts(filled(NAME, content=xliff_1(inner + outer + unit))) == ["Acme "]
