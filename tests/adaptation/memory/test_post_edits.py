import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol import InputError
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit

SENTENCES = st.lists(st.sampled_from(["open", "the", "ticket", "%s"]), min_size=1, max_size=3).map(
    " ".join
)
PAIRS = st.lists(st.tuples(SENTENCES, SENTENCES), max_size=12)


def behaviour(memory, source):
    return list(memory), memory.exact(source), memory.similar(source, 3)


@given(PAIRS)
def test_the_newest_correction_of_each_source_is_kept(pairs):
    memory = Memory(PostEdit(*pair) for pair in pairs)
    assert len(memory) == len(dict(pairs))
    assert all(memory.exact(f" {s.replace(' ', '  ')}") == t for s, t in dict(pairs).items())


@given(PAIRS, SENTENCES, SENTENCES)
def test_a_reverted_copy_behaves_as_the_original(pairs, source, asked):
    original = Memory(PostEdit(*pair) for pair in pairs)
    before, twin = behaviour(original, asked), original.copy()
    twin.add(source, "faux")
    assert behaviour(original, asked) == before
    twin.revert(source, original)
    assert behaviour(twin, asked) == before


def test_later_neighbours_bring_the_words_that_the_first_lacks():
    sources = [f"Open the front cover of printer {n}." for n in range(20)]
    memory = Memory(PostEdit(source, "x") for source in ["A ticket arrived", *sources])
    found = memory.similar("Open the front cover of the ticket printer 7.", 4)
    assert found[0] == (PostEdit(sources[7], "x"), 13)
    assert "A ticket arrived" in [each.post_edit.source for each in found]


def test_a_correction_is_found_when_a_tool_has_renamed_its_marks():
    memory = Memory([PostEdit("Copy %1 to %2.", "Dans %2, copier %1.")])
    assert memory.exact("Copy [X5X] to [X11X].") == "Dans [X11X], copier [X5X]."
    assert memory.exact("Copy %s to %d.") is None  # These must keep their order.


def test_format_1_opens_and_a_newer_one_is_refused():
    content = {"format_version": 1, "post_edits": [["a", "b", None], ["é", "d\ne", "f"]]}
    memory = Memory.from_bytes(json.dumps(content).encode())
    assert list(memory) == [PostEdit("a", "b"), PostEdit("é", "d\ne", "f")]
    with pytest.raises(InputError, match="newer format"):
        Memory.from_bytes(json.dumps(content | {"format_version": 3}).encode())


def test_corrections_and_the_glossary_are_written_too():
    written = Memory()
    written.add("Open the drum.", "Ouvrez le fût.", "Ouvrez le t.", [("drum", "t", "fût")])
    written.glossary.add("door", "trappe")
    memory = Memory.from_bytes(bytes(written))
    assert memory.finder(("en", "fr")).terms() == [
        ("drum", "fût", "learned"),
        ("door", "trappe", "glossary"),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_straight_apostrophe_and_a_curly_one_are_the_same(order):
    for ending, wanted in (("it.", "it."), ("tray 2.", "tray 3.")):
        stored, asked = ["Don’t open “{}”", 'Don\'t open "{}"'][::order]
        memory = Memory([PostEdit(stored.format(ending), f"N’ouvrez pas {ending}")])
        assert memory.exact(asked.format(wanted)) == f"N’ouvrez pas {wanted}"
        memory.forget(stored.format(ending))
        assert memory.exact(asked.format(wanted)) is None
