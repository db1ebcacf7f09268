"""Whatever a translator does, and whatever becomes of the answers, nothing typed is lost, and the
screen, the store and the download agree. PAGE_WALKS=20 takes more seeds.
"""

import itertools
import os
import random
import re

import pytest
from lxml import etree
from playwright.sync_api import expect

from tests.server.schemas import assert_valid_xliff, valid_xliff_1

KEYS = [
    *["Enter"] * 3,
    *["Alt+ArrowUp", "Control+j"] * 3,
    *["Alt+ArrowDown", "Control+Enter", "Alt+z", "Home", "End"],
]
KEYS_THAT_DELETE = [*["Control+z"] * 4, *["Control+y"] * 2, "Tab", "Backspace", "Control+a"]
SIGNS = ["un", "é", "<&>", "😀", "=x", "O"]
UNITS = [  # They share no word, so that the memory never repeats a typed one.
    ("Open the cover", ""),
    ("Close a tray", '<target state="translated">Fait</target>'),
    ("Lock this file", ""),
    ("Clean each filter", '<target state="needs-review-translation">Brouillon</target>'),
    ("Saved two files", ""),
    ("Press and then wait", ""),
]
XLIFF = valid_xliff_1(
    "".join(
        f'<trans-unit id="{n}"><source>{source}</source>{target}</trans-unit>'
        for n, (source, target) in enumerate(UNITS)
    )
)
TEXT = " ".join(f"{source}." for source, _ in UNITS)
WORD = re.compile(r"#[a-z]+#")


class Walk:
    """Each word that it types is unlike all others, so that one that is lost or doubled shows."""

    def __init__(self, tab, seed):
        self.tab, self.chance = tab, random.Random(seed)
        self.words = ("#" + "".join(w) + "#" for w in itertools.product("abcdefgh", repeat=3))

    def typed(self):
        return sorted(WORD.findall(" ".join(text for text, _ in self.tab.screen())))

    def go(self, steps):
        kinds = [
            self.type,
            self.press,
            self.delete,
            self.split,
            self.go_back_and_forth,
            self.reload,
        ]
        expected = self.typed()
        for step in self.chance.choices(kinds, [10, 16, 6, 4, 2, 1], k=steps):
            assert self.typed() == expected  # No answer that came meanwhile has changed it.
            added = step()
            if added is None:
                expected = self.typed()
                assert len(set(expected)) == len(expected)
            else:
                expected = sorted(expected + added)
        return expected

    def type(self):
        word = next(self.words)
        self.tab.press(self.chance.choice(["Control+Home", "Control+End"]))
        self.tab.type(f" {word}{self.chance.choice(SIGNS)} ")
        return [word]

    def press(self):
        self.tab.press(self.chance.choice(KEYS))
        return []

    def delete(self):
        """What it takes away cannot be foretold."""
        self.tab.press(self.chance.choice(KEYS_THAT_DELETE))

    def split(self):
        self.tab.press("Control+e")
        if cuts := self.tab.page.locator(".cut").count():
            self.tab.press(*["Tab"] * self.chance.randrange(cuts), "Enter")
        else:
            self.tab.press("Escape")
        return []

    def go_back_and_forth(self):
        [word] = self.type()
        before = self.tab.sources()
        self.tab.press(*["Control+z"] * (count := self.chance.randint(2, 8)))
        assert word not in self.typed()
        self.tab.press(*["Control+y"] * count)
        assert self.tab.sources() == before
        return [word]

    def reload(self):
        def own():
            rows = zip(self.tab.sources(), self.tab.screen(), strict=True)
            return [(source, text if WORD.search(text) else None) for source, (text, _) in rows]

        before = own()
        self.tab.server.wait_until_up()
        self.tab.page.reload()
        expect(self.tab.box).to_be_focused()
        assert own() == before
        return []


def by_unit(sources, screen):
    """The rows of each unit's parts, with the source where a part has no text."""
    rows = iter(zip(sources, screen, strict=True))
    for whole, _ in UNITS:
        parts = [next(rows)]
        while len(" ".join(source for source, _ in parts)) < len(whole):
            parts.append(next(rows))
        states = {state for _, (_, state) in parts}
        texts = [text.strip() for _, (text, _) in parts]
        text = " ".join(own or source for own, (source, _) in zip(texts, parts, strict=True))
        yield (text, states == {"confirmed"}) if any(texts) else ("", False)


def in_xliff(content):
    """With no help from the product."""
    for unit in etree.fromstring(content).iter("{*}trans-unit"):
        text = unit.findtext("{*}target") or ""
        yield text, bool(text) and unit.find("{*}target").get("state") == "translated"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGE_WALKS", 1))))
@pytest.mark.parametrize("name", ["a.xlf", "a.txt"])
def test_the_screen_the_store_and_the_download_always_agree(tab, server, name, seed):
    tab.open(XLIFF if name == "a.xlf" else TEXT, name, None)
    walk = Walk(tab, f"{name} {seed}")
    for _ in range(2):
        server.chance = random.Random(seed)
        typed = walk.go(30)
        tab.saved()
        server.chance = None
        screen, content = tab.download_in_any_state()
        sources = tab.sources()
        assert walk.typed() == typed == sorted(WORD.findall(content.decode()))
        for shown, stored in zip(screen, tab.stored(), strict=True):
            assert shown == stored or (shown[1], stored[1]) == ("untranslated", "suggested")
        if name == "a.xlf":
            assert list(in_xliff(content)) == list(by_unit(sources, screen))
        else:
            texts = (
                text.strip() or source for source, (text, _) in zip(sources, screen, strict=True)
            )
            assert " ".join(sources) == TEXT
            assert content.decode().split() == " ".join(texts).split()
        tab.box.focus()
    if name == "a.xlf":
        assert_valid_xliff(content)
