"""A machine's text in a table is never taken for a person's."""

import csv
import io
import re

import pytest

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.glossaries.reading import glossary_in
from tests.formats.bilingual.helpers import EN_FR, confirmed, document, filled, pairs, states

MARK = r"machine draft \(fr \w{6}\)"
OWN = [("Go", "Va")]
TABLES = [
    ("a.csv", "en,fr\nGo,Va\nStop,\n"),
    ("a.csv", "Go;Va\r\nStop;\r\n"),
    ("a.tsv", "Go\tVa\nStop\t"),
    ("a.csv", "Title\nen;fr;note\nGo;Va;Mine\nen;fr;note\nStop\n"),
    ("a.csv", "fr,en,Status\nVa,Go,\n,Stop,new\n"),
    ("a.csv", "en,fr,state\nGo,Va,Ohio\nStop,,Texas\n"),
]


def drafted(name, text, translation="Halte, là"):
    return filled(name, content=text, translate=lambda _: translation).decode()


@pytest.mark.parametrize(("name", "text"), TABLES)
def test_a_draft_is_learned_once_a_person_has_corrected_or_confirmed_it(name, text):
    after = drafted(name, text)
    assert pairs(after, name) == OWN and states(after, name) == ["confirmed", "draft"]
    assert pairs(after.replace("là", "ici"), name) == [*OWN, ("Stop", "Halte, ici")]
    on_the_page = confirmed(after, name, {1: "Halte, là"})
    for checked in (re.sub(MARK, "", after), re.sub(MARK, "OK", after), on_the_page):
        assert pairs(checked, name) == [*OWN, ("Stop", "Halte, là")]


@pytest.mark.parametrize(("name", "text"), TABLES)
def test_a_persons_draft_is_not_learned_either(name, text):
    after = document(text, name).filled({1: Filling("Halte", False, typed=True)})
    assert states(after, name) == ["confirmed", "draft"]


def test_the_column_is_added_to_every_row_and_only_for_a_draft():
    text = "en,fr,state\nGo,Va\nStop,,Texas\n"
    wanted = f"en,fr,state,status \\(fr\\)\nGo,Va,,\nStop,Halte,Texas,{MARK}\n"
    assert re.fullmatch(wanted, drafted("a.csv", text, "Halte"))
    assert confirmed(text, "a.csv", {1: "Halte"}) == text.replace(",,", ",Halte,")


def test_a_column_of_states_is_read_and_written():
    text = "en,fr,Status\nA,a,Approved\nB,b,needs-review\nC,,locked\nD,D,new\n"
    assert states(text, "a.csv") == ["confirmed", "draft", "locked", "untranslated"]
    assert re.fullmatch(text.replace("D,D,new", f"D,d,{MARK}"), drafted("a.csv", text, "d"))


def test_a_spreadsheet_may_save_it_another_way():
    rows = csv.reader(io.StringIO(drafted("a.csv", "en,fr\nStop,\nPay,\n", "-\xa0Arrêt")))
    saved = io.StringIO()
    respelt = ([cell.strip().replace("\xa0", " ") for cell in row[::-1]] for row in rows)
    csv.writer(saved, delimiter=";", quoting=csv.QUOTE_ALL).writerows(respelt)
    assert states(saved.getvalue().encode("utf-16"), "a.csv") == ["draft", "draft"]
    number = drafted("a.csv", "en,fr\n1.50,\n", "1,50").replace('"1,50"', "1.5")
    assert states(number, "a.csv") == ["draft"]


def test_the_mark_holds_for_another_direction_and_beside_another_language():
    french = drafted("a.csv", "en,fr,de,es,status\nStop,,,Alto,\n")
    both = filled("a.csv", content=french, translate=lambda _: "Halt", languages=("en", "de"))
    for languages in (EN_FR, ("fr", "en"), ("en", "de"), ("fr", "de")):
        assert pairs(both, "a.csv", languages) == []
    assert pairs(both, "a.csv", ("en", "es")) == [("Stop", "Alto")]


def test_a_copy_of_the_source_is_learned_once_it_is_corrected():
    after = drafted("a.csv", "en,fr\nStop,\n", "Stop")
    assert pairs(after, "a.csv") == []
    assert pairs(after.replace("Stop,Stop", "Stop,Halte"), "a.csv") == [("Stop", "Halte")]


@pytest.mark.parametrize("header", ["", "en,fr\n"])
def test_a_glossary_leaves_a_draft_out(header):
    after = drafted("a.csv", f"{header}Go,Va\nStop,\n", "Halte")
    terms, [warning] = glossary_in(after.encode(), "a.csv", EN_FR, "utf-8")
    assert terms == OWN and "1 term left out, as a machine draft: Stop" in warning
