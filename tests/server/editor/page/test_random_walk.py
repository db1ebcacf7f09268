"""Whatever a translator does, the download equals the screen. PAGE_WALKS=20 takes more seeds."""

import os
import random

import pytest
from lxml import etree
from playwright.sync_api import expect

from tests.server.schemas import assert_valid_xliff, valid_xliff_1

KEYS = [
    *["Enter"] * 4,
    *["Control+z"] * 3,
    *["Alt+ArrowUp"] * 2,
    *["Alt+ArrowDown", "Control+Enter", "Control+y", "Alt+z", "Tab", "Backspace", "Home", "End"],
    "Control+a",
]
WORDS = ["un ", "é", "<&>", "O", "😀", " 7", "=x"]
TARGETS = [
    "",
    '<target state="translated">Fait</target>',
    "",
    '<target state="needs-review-translation">Brouillon</target>',
    "",
    "",
]
UNITS = "".join(
    f'<trans-unit id="{n}"><source>{source}</source>{target}</trans-unit>'
    for n, (source, target) in enumerate(
        zip(["Open", "Close", "Lock", "Clean", "Open", "Press"], TARGETS, strict=True)
    )
)
IN_THE_FILE = {"changed": "draft"}
OWN = ("draft", "changed", "confirmed")


def read(content):
    """With no help from the product."""
    for unit in etree.fromstring(content).iter("{*}trans-unit"):
        target = unit.find("{*}target")
        if target is None or not target.text:
            yield "", None
        elif target.get("state") == "translated":
            yield target.text, "confirmed"
        else:
            is_a_machines = target.get("state-qualifier") == "mt-suggestion"
            yield target.text, "suggested" if is_a_machines else "draft"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGE_WALKS", 1))))
def test_the_download_always_equals_the_screen(tab, seed):
    chance, states = random.Random(seed), set()
    tab.open(valid_xliff_1(UNITS), "a.xlf", "Ouvrez")
    for _ in range(4):
        for step in chance.choices(["type", "key", "reload"], [12, 24, 1], k=35):
            if step == "type":
                tab.keyboard.type(chance.choice(WORDS))
            elif step == "key":
                tab.press(chance.choice(KEYS))
            else:
                own = {n: row[0] for n, row in enumerate(tab.screen()) if row[1] in OWN}
                tab.server.wait_until_up()
                tab.page.reload()
                expect(tab.box).to_be_focused()
                assert {n: tab.screen()[n][0] for n in own} == own
        screen, content = tab.download_in_any_state()
        assert list(read(content)) == [
            (text.strip(), IN_THE_FILE.get(state, state) if text.strip() else None)
            for text, state in screen
        ]
        states |= {state for _, state in screen}
        tab.box.focus()
    assert len(states) >= 3
    assert_valid_xliff(content)
