import random

import polib
import pytest

from tests.formats.bilingual.helpers import po
from tests.server.desk import Desk


def test_a_message_is_confirmed_in_the_file_when_all_its_parts_are(start):
    desk = Desk(start, po('msgid "Open it.  Close it."\nmsgstr "Vieux"\n'), "a.po")
    desk.split(0, "Open it. ")
    assert desk.screen() == [("Vieux", "draft"), ("", "untranslated")]
    desk.edit("confirm", 0, "Un.")
    [message] = polib.pofile(desk.download())
    assert (message.msgstr, message.fuzzy) == ("Un.  Close it.", True)
    desk.edit("confirm", 1, "Deux.")
    [message] = polib.pofile(desk.download())
    assert (message.msgstr, message.fuzzy) == ("Un.  Deux.", False)
    learned = [record.source for record in desk.parts.journal.everything("a")]
    assert learned == ["Open it.", "Close it."]


def test_joining_the_parts_gives_back_the_confirmed_whole(start):
    desk = Desk(start, "Open and close")
    desk.edit("confirm", 0, "Tout")
    desk.split(0, "Open ")
    desk.join(0, 1)
    assert desk.screen() == [("Tout", "confirmed")]


def test_what_cannot_be_split_or_joined(start):
    desk = Desk(start, 'Press <a href="x">it</a>. Go.\n\nStop.')
    refusals = [
        (desk.split(0, "Press <a "), "inside a tag"),
        (desk.split(0, ""), "some text"),
        (desk.split(0, "No"), "another tab"),
        (desk.split(0, "Press ", part=2), "another tab"),
        (desk.join(1, 2), "keeps these two segments apart"),
        (desk.join(0, 2), "another tab"),
    ]
    for [(kind, message)], wanted in refusals:
        assert kind == "uncut" and wanted in message
    assert desk.download() == 'Press <a href="x">it</a>. Go.\n\nStop.\n'


def test_text_for_a_part_whose_split_was_refused_is_kept(start):
    desk = Desk(start, "Open it")
    desk.split(0, "Close ", part=77)
    desk.edit("type", 77, "Tard")
    assert [segment.displaced for segment in desk.document.segments()] == [["Tard"]]


def test_a_join_keeps_what_another_tab_has_typed_in_the_second_segment(start):
    desk = Desk(start, "Open it. Close it.")
    desk.edit("type", 1, "Ailleurs", writer="two")
    desk.edit("join", 0, "Un", second=dict(number=1, text=None, base=None))
    assert [(each.text, each.displaced) for each in desk.document.segments()] == [
        ("Un", ["Ailleurs"])
    ]


def test_a_former_part_comes_back_only_at_its_own_place(start):
    desk = Desk(start, "Now go then go")
    desk.split(0, "Now ")
    desk.split(1, "go ")
    desk.join(0, 1)
    desk.join(0, 2)
    assert desk.split(0, "Now go then ", part=1)[0][0] == "uncut"


def test_text_for_a_segment_that_another_tab_has_joined_is_kept(start):
    desk = Desk(start, "Open it. Close it.")
    desk.join(0, 1)
    desk.edit("type", 1, "Tard")
    assert desk.document.segment(0).displaced == ["Tard"]


@pytest.mark.parametrize("seed", range(3))
def test_any_splits_and_joins_keep_every_word_in_its_place(start, seed):
    text = "Open the old cover. Close the new tray. Lock it well.\n\nPress the key. Go on now.\n"
    desk, chance = Desk(start, text), random.Random(seed)
    for _ in range(40):
        segments = desk.document.segments()
        place = chance.randrange(len(segments))
        segment, words = segments[place], segments[place].source.split()
        if place and segment.joining_gap and chance.random() < 0.5:
            desk.join(segments[place - 1].number, segment.number)
        elif len(words) > 1:
            desk.split(segment.number, " ".join(words[: chance.randrange(1, len(words))]))
        assert " ".join(each.source for each in desk.document.segments()).split() == text.split()
    for segment in desk.document.segments():
        desk.edit("type", segment.number, segment.source.upper())
    assert desk.download() == text.upper()


def test_the_parts_of_a_segment_may_trade_tags_as_long_as_their_whole_fits(start):
    desk = Desk(start, '<p>Open <a href="x">it</a> and close</p>', "a.html")
    desk.split(0, "Open <a1>it</a1> ")
    assert desk.edit("accept", 0, "Ouvrez") == [
        ("barred", "The file cannot hold this. Missing: <a1> </a1>")
    ]
    desk.edit("accept", 1, "et <a1>fermez</a1>")
    assert desk.edit("accept", 0, "Ouvrez") == []
    assert desk.download() == '<p>Ouvrez et <a href="x">fermez</a></p>'


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_a_joined_segment_that_is_emptied_keeps_all_its_source(start, name):
    desk = Desk(start, text := "Open it. Close it. Lock it.\n", name)
    desk.join(0, 1)
    desk.edit("type", 0, "")
    assert desk.download() == text
