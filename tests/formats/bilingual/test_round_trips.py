"""Files of every format, made from random segments in random states."""

import csv
import functools
import io
from xml.sax.saxutils import escape

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import document, pairs, po, tmx, tu, xliff_1, xliff_2

STATES = ("untranslated", "draft", "confirmed", "locked")
TEXT = st.text(st.sampled_from("ab <&\"',;\\é😀"), max_size=6)


def xliff_1_unit(source, target, state):
    on_unit = " translate='no'" if state == "locked" else ""
    mark = "needs-review-l10n" if state == "draft" else "final"
    target = f"<target  state='{mark}'><![CDATA[{target}]]></target>" if target else ""
    return f"<trans-unit{on_unit}><source>{escape(source)}</source>{target}</trans-unit >"


def xliff_2_unit(source, target, state):
    mark = "reviewed" if state == "confirmed" else "initial"
    texts = f"<source>{escape(source)}</source><target>{escape(target)}</target>"
    translate = "no" if state == "locked" else "yes"
    return f"</unit><unit translate='{translate}'><segment state='{mark}'>{texts}</segment>"


def trados_unit(source, target, state):
    marks = {"draft": "conf='Draft'", "confirmed": "conf='Translated'", "locked": "locked='true'"}
    source, target = (f"<mrk mtype='seg' mid='1'>{escape(text)}</mrk>" for text in (source, target))
    return (
        f"<trans-unit><source/><seg-source>{source}</seg-source><target>{target}</target>"
        f"<sdl:seg-defs><sdl:seg id='1' {marks.get(state, '')} /></sdl:seg-defs></trans-unit>"
    )


def memoq_unit(source, target, state):
    status = {"draft": "PreTranslated", "confirmed": "Proofread"}.get(state, "NotStarted")
    lock = "mq:locked='locked'" if state == "locked" else ""
    texts = f"<source>{escape(source)}</source><target>{escape(target)}</target>"
    return f"<trans-unit mq:status='{status}' {lock}>{texts}</trans-unit>"


def tmx_unit(source, target, state):
    texts = {"en": escape(source)} | ({"fr": escape(target)} if target else {})
    return tu(" changeid='MT!'" if state == "draft" else "", **texts)


def po_unit(source, target, state):
    return str(
        polib.POEntry(msgid=source, msgstr=target, flags=["fuzzy"] if state == "draft" else [])
    )


def row(delimiter, source, target, state):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerow([source, target, state])
    return text.getvalue().rstrip("\r\n")


# For each: a segment, the file round the segments, and the states that the format has.
FORMATS = {
    "1.xlf": (xliff_1_unit, xliff_1, STATES),
    "2.xlf": (xliff_2_unit, xliff_2, STATES),
    "a.sdlxliff": (trados_unit, xliff_1, STATES),
    "a.mqxliff": (memoq_unit, xliff_1, STATES),
    "a.tmx": (tmx_unit, tmx, STATES[:3]),
    "a.po": (po_unit, po, STATES[:3]),
    "a.csv": (functools.partial(row, ";"), "en;fr;state\n{}".format, STATES),
    "a.tsv": (functools.partial(row, "\t"), "en\tfr\tstate\n{}".format, STATES),
}


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=30)
@given(data=st.data())
def test_only_the_segments_that_were_translated_differ(name, data):
    unit, whole, states = FORMATS[name]
    drawn = data.draw(st.lists(st.tuples(TEXT, TEXT, st.sampled_from(states)), max_size=5))
    segments = [
        (f"S{source}.", "" if state == "untranslated" else f"T{target}.", state)
        for source, target, state in drawn
    ]
    ending = data.draw(st.sampled_from(["\n", "\r\n"]))
    codec = data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    codec = "utf-8" if name == "a.po" else codec  # A catalogue loses its mark.

    def saved(texts):
        return whole("".join(f"{text}\n" for text in texts)).replace("\n", ending)

    units = [unit(*segment) for segment in segments]
    opened = document(content := saved(units).encode(codec), name)
    assert [entry[:3] for entry in opened.entries] == segments
    assert pairs(content, name) == [each[:2] for each in segments if each[2] == "confirmed"]
    assert opened.filled({}) == content

    fillings = {}
    for number, (source, _, state) in enumerate(list(segments)):
        if (reviewed := data.draw(st.sampled_from([None, False, True]))) is None:
            continue
        fillings[number] = Filling(text := f"N{data.draw(TEXT)}.", reviewed)
        if state != "locked" if reviewed else state == "untranslated" and name != "a.tmx":
            segments[number] = source, text, "confirmed" if reviewed else "draft"
            units[number] = "\0"
    after = opened.filled(fillings)
    assert [entry[:3] for entry in document(after, name).entries] == segments
    # All else is there, in order and as it was spelled.
    first, *others = saved(units).split("\0")
    assert after.decode(codec).startswith(first) and after[:2] == content[:2]
    rest = after.decode(codec).removeprefix(first)
    for untouched in others:
        assert untouched in rest
        rest = rest.partition(untouched)[2]
    assert others or after == content
