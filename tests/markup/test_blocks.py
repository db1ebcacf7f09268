import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.markup.blocks import escaped_as_html, segment_spans, unwrapped_html, wrapped_like

FULL = "The technician will replace the broken glass"
KEPT = '<pre translate="no">a\n b</pre>'


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            f"<ul><li>One <b>1</b></li>\n <li> Two</li></ul>\r\n\nThree {KEPT}",
            ["One <b>1</b>", "Two", f"Three {KEPT}"],
        ),
        ("Name\nsize\ncolour", ["Name", "size", "colour"]),
        ("Done.\nname: %s\nsize: %d", ["Done.", "name: %s", "size: %d"]),
        (f"{FULL}\ndoor.\nThen go.", [f"{FULL}\ndoor.", "Then go."]),
        (f"{FULL}\ndoor", [FULL, "door"]),
    ],
)
def test_lines_and_blocks_are_segments_but_no_mark_or_wrapped_sentence_is_cut(text, wanted):
    assert [text[start:end] for start, end in segment_spans(text)] == wanted


def test_a_translation_gets_the_line_breaks_back():
    assert wrapped_like("Close the\n  big door.", "Fermez la grande porte.") == (
        "Fermez la\n  grande porte."
    )
    on_one_line = KEPT.replace("\n", " ")
    assert wrapped_like(f"See {KEPT}", f"Voir {on_one_line}") == f"Voir {KEPT}"


@given(*[st.lists(st.text("abc", min_size=1), min_size=1)] * 2)
def test_wrapping_changes_no_word(source, translation):
    assert wrapped_like("\n".join(source), " ".join(translation)).split() == translation


def test_html_is_unwrapped_as_a_browser_reads_it():
    html = "<p>\n  Call John\n  Smith <a\nhref='x'>now</a>\n</p>\n<pre>One\nTwo</pre><p>A\r\nB</p>"
    wanted = "<p>\n  Call John Smith <a\nhref='x'>now</a>\n</p>\n<pre>One\nTwo</pre><p>A B</p>"
    assert unwrapped_html(html) == wanted


def test_what_a_model_writes_cannot_open_markup():
    found = escaped_as_html("<b>A & B</b> < 3 &amp; caf&eacute; http://a.org/?a&b")
    assert found == "<b>A &amp; B</b> &lt; 3 &amp; caf&eacute; http://a.org/?a&b"
