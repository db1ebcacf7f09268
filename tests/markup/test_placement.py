import pytest

from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.placement import restore


@pytest.mark.parametrize("count", [3, 100, 700])
def test_tags_stay_on_their_words_in_a_text_of_any_length(count):
    source = " ".join(f"<b>{n:04}</b> and so" for n in range(count))
    markup = Markup.of(source)
    translation = markup.plain.replace("and so", "et puis encore")
    assert restore(markup, translation, lambda: None) == source.replace("and so", "et puis encore")


@pytest.mark.parametrize(
    "wanted",
    [
        "Au 19<g1>e</g1> siècle seulement, la ville a grandi.",
        "Ce fut au XIX<g1>e</g1> siècle seulement que la ville grandit.",
        "Le 19<g1></g1> seulement, la ville a grandi.",
    ],
)
def test_the_tags_of_an_ordinals_ending_stay_with_its_number(wanted):
    markup = Markup.of("Only in the 19<g1>th</g1> century did the town grow.")
    assert restore(markup, wanted.replace("<g1>", "").replace("</g1>", ""), lambda: None) == wanted


def test_an_ordinal_that_is_spelt_out_raises_no_other_word():
    markup = Markup.of("The 19<g1>th</g1>, only.")
    assert "<g1></g1>" in restore(markup, "Le dixneuvième seulement et rien de plus.", lambda: None)
