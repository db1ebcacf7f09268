import random

import polib
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.server.editor.edits import join, split
from tests.formats.bilingual.helpers import po
from tests.server.desk import Desk


def test_a_message_is_confirmed_in_the_file_when_all_its_parts_are(start):
    desk = Desk(start, po('msgid "Open it.  Close it."\nmsgstr "Vieux"\n'), "a.po")
    split(desk.document, 0, "Open it. ")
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
    split(desk.document, 0, "Open ")
    join(desk.document, 0, 1)
    assert desk.screen() == [("Tout", "confirmed")]


def test_what_cannot_be_split_or_joined(start):
    desk = Desk(start, 'Press <a href="x">it</a>. Go.\n\nStop.')
    for text, message in [("Press <a ", "inside a tag"), ("", "some text"), ("No", "another tab")]:
        with pytest.raises(InputError, match=message):
            split(desk.document, 0, text)
    with pytest.raises(InputError, match="keeps these two segments apart"):
        join(desk.document, 1, 2)
    with pytest.raises(InputError, match="another tab"):
        join(desk.document, 0, 2)


def test_text_for_a_segment_that_another_tab_has_joined_is_kept(start):
    desk = Desk(start, "Open it. Close it.")
    join(desk.document, 0, 1)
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
            join(desk.document, segments[place - 1].number, segment.number)
        elif len(words) > 1:
            split(desk.document, segment.number, " ".join(words[: chance.randrange(1, len(words))]))
        assert " ".join(each.source for each in desk.document.segments()).split() == text.split()
    for segment in desk.document.segments():
        desk.edit("type", segment.number, segment.source.upper())
    assert desk.download() == text.upper()
