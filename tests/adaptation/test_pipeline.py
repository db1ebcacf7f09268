"""The one way in, with the sample's model. It was trained on one sentence a line."""

import pytest

from nmt_keras_ol.adaptation import pipeline as pipeline_module
from nmt_keras_ol.adaptation.memory.datastore import DatastoreBuilder
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit

SOURCES = ["Open the cover.", "Check the tray.", "Close the lid."]
TARGETS = ["Ouvrez le capot.", "Vérifiez le bac.", "Fermez le couvercle."]


@pytest.fixture
def checked(translator, monkeypatch):
    monkeypatch.setattr(translator.pipeline, "always_checks", True)
    return translator


@pytest.mark.parametrize(
    "layout",
    ["{} {} {}", "1. {}\nb) {}\n\n• {}", "<ul><li>{} {}</li><li>{}</li></ul>", "<b>{} {}</b> {}"],
)
def test_every_sentence_comes_in_its_place(checked, layout):
    source, wanted = layout.format(*SOURCES), layout.format(*TARGETS)
    assert checked.translate([source]) == [wanted]
    first, second = checked.n_best([source], 2)[0]
    assert first.text == wanted != second.text


@pytest.mark.parametrize("n", [1, 2])
def test_a_long_text_can_be_searched_in_steps_and_then_needs_no_search(checked, n, monkeypatch):
    monkeypatch.setattr(pipeline_module, "_GROUP_TOKENS", 8)
    pipeline, memory = checked.pipeline, Memory([PostEdit(SOURCES[2], "Fermez-le.")])
    texts = ["1. <b>{}</b> {}\n{}".format(*SOURCES), SOURCES[0].upper()]
    wanted, searched = pipeline.n_best(texts, n, memory), {}
    for group in (groups := pipeline.sentence_groups(texts, n, memory)):
        searched |= pipeline.search_sentences(group, n, memory)
    monkeypatch.setattr(pipeline.searcher, "search", None)
    found = pipeline.n_best(texts, n, memory, searched)
    assert [[each.text for each in own] for own in found] == [
        [each.text for each in own] for own in wanted
    ]
    assert len(groups) > 1


def test_the_model_sees_no_invisible_character_and_no_text_without_words(checked):
    found = checked.translate(["Op\u200ben the co\xadver.", "?!", "2.", "1,500"])
    assert found == ["Ouvrez le capot.", "?!", "2.", "1\u202f500"]


def test_an_access_key_is_neither_translated_nor_learned(checked):
    [plain, marked] = checked.translate(["Open the cover", "Op&en the cover"])
    assert (marked.count("&"), marked.replace("&", "")) == (1, plain)
    view = checked.pipeline.view_of("Op&en the cover")
    assert (view.plain, view.hide("Ou&vrez le capot")) == ("Open the cover", "Ouvrez le capot")
    assert checked.complete("Op&en the cover", "Ou&vrez").count("&") == 1


@pytest.mark.parametrize("typed", [4, 17, 22, 40])
def test_a_completion_has_the_later_sentences(checked, typed):
    wanted = " ".join(TARGETS)
    assert checked.complete(" ".join(SOURCES), wanted[:typed]) == wanted
    assert checked.complete(f"2. {' '.join(SOURCES)}", f"2. {wanted[:typed]}") == f"2. {wanted}"


@pytest.mark.parametrize(
    ("source", "typed", "rest"),
    [
        (
            "Open the cover and check the tray. Close the lid. Open the door.",
            "Ouvrez le capot. Vérifiez le bac. ",
            "Fermez le couvercle. Ouvrez la porte.",
        ),
        (" ".join(SOURCES), "Ouvrez le capot et vérifiez le bac. ", "Fermez le couvercle."),
    ],
)
def test_a_completion_follows_a_translator_who_splits_or_joins(checked, source, typed, rest):
    assert checked.complete(source, typed) == typed + rest


def test_the_search_is_bare_until_the_memory_has_something(translator):
    source = " ".join(SOURCES)
    [bare] = translator.pipeline.searcher.search([source], 1, None)[source]
    assert translator.translate([source]) == [bare.text] != [" ".join(TARGETS)]
    translator.remember([("Yes", "Oui")])
    assert translator.translate([source]) == [" ".join(TARGETS)]


def test_one_line_gives_one_line_whatever_the_memory_has(translator):
    translator.remember([("Yes", "Oui\net oui")])
    assert translator.translate(["Yes"]) == ["Oui et oui"]


def test_a_public_model_reads_less_and_has_no_votes_for_the_source(translator):
    pipeline = translator.pipeline
    paragraph = PostEdit(" ".join(SOURCES), " ".join(TARGETS))
    others = [PostEdit(f"Check the {'big ' * n}door", f"Vérifiez {'la ' * n}") for n in range(3, 7)]
    own, public = (
        DatastoreBuilder(pipeline.codec, pipeline.view_of, is_public, 8).entries(
            "Check the tray now.", Memory([*others, paragraph])
        )
        for is_public in (False, True)
    )
    assert [each.kind for each in own] == ["copied"] + ["stored"] * 5
    assert 1 <= len(public) < 4 and {each.kind for each in public} == {"public"}
    assert public[0].ids == pipeline.codec.encode_target(TARGETS[1])
