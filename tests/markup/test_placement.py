import pytest

from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.placement import restore


@pytest.mark.parametrize("count", [3, 100, 700])
def test_tags_stay_on_their_words_in_a_text_of_any_length(count):
    source = " ".join(f"<b>{n:04}</b> and so" for n in range(count))
    markup = Markup.of(source)
    translation = markup.plain.replace("and so", "et puis encore")
    assert restore(markup, translation, lambda: None) == source.replace("and so", "et puis encore")
