import pytest

from nmt_keras_ol.markup.marks import find_marks

ADDRESSES = [
    "https://example.org/printer/cover?page=7&amp;a=b#top",
    "https://example.org/a_(b)",
    "ftp://example.org/%20a/",
    "www.example.org",
    "WWW.EXAMPLE.ORG",
    "example.org/help",
    "first.last+tag@mail.example.co.uk",
    "mailto:help@example.org",
    "192.168.0.1:631",
]
PLACEHOLDERS = [
    *("%c", "%zu", "%.*s", "%lld", "%-10s", "%05.2f", "%10d", "%2$s", "%(name)s", "%@", "%Y"),
    *("%1", "%L1", "%folder_name%", "%user%", "%site%", "%PRODUCTNAME", "%{name}", "#{name}"),
    *("${name}", "$(name)", "$NAME$", "$1", "{}", "{0:N2}", "{{ a|b }}", "{% if a %}", "{ $n }"),
    *("{total, number}", "{day, date, short}", "<%= name %>", r"\(name)", "[X5X]"),
]
EMOJI = ["🎉", "⚠️", "👍🏽", "👨‍👩‍👧", "🇫🇷", "1️⃣", "✓", "🎉🎉"]
KEPT = [
    '<span translate="no">Blue <span>Box</span> 2</span>',
    "<code class='a notranslate'>the button</code>",
    '<mrk mtype="protected" mid="1">Blue Box</mrk>',
    '<sm id="m" translate="no"/>Blue Box<em startRef="m"/>',
    "<script>if (a < b) open()</script>",
    "<!-- Open the cover -->",
    "R&amp;D",
]


def texts(text):
    return [mark.text for mark in find_marks(text)]


@pytest.mark.parametrize("mark", [*ADDRESSES, *PLACEHOLDERS, *EMOJI, *KEPT, "&nbsp;", "&#x2014;"])
def test_a_mark_is_found_whole_and_without_the_punctuation_round_it(mark):
    for sentence in (mark, f"Open {mark} now", f"Open {mark}.", f"Open ({mark}), then"):
        assert texts(sentence) == [mark]


def test_placeholders_that_touch_are_told_apart():
    assert texts("%s%d %dx%d %s_%d %d%%") == ["%s", "%d", "%d", "%d", "%s", "%d", "%d", "%%"]
    assert texts("%dmin %02dsec %username") == ["%d", "%02d"]
    assert texts("%Y-%m-%d") == ["%Y", "%m", "%d"]


@pytest.mark.parametrize(
    "text",
    ["It costs $5.50.", "5% or 7% of it", "com.sun.star.io.File", "Version 1.2.3", "caf&eacute;"],
)
def test_ordinary_text_has_none(text):
    assert texts(text) == []


def test_a_branch_of_one_word_is_no_placeholder():
    found = texts("{state, select, ok {ready} other {{name} is empty}}")
    assert found == ["{state, select, ok {", "} other {", "{name}", "}}"]
