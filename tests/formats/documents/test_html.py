import lxml.html
import pytest

from nmt_keras_ol import InputError
from tests.formats.documents.helpers import sources, translated

PAGE = """<!DOCTYPE html>
<html lang=en-US><head><meta charset="utf-8"><title>Tea &amp; cake</title>
<meta name="description" content="A short menu"><meta name="robots" content="index">
<style>p > b { color: red }</style><script>if (a<b) say("</p>Hello")</script></head>
<body><nav><a href="/">Home</a> | <a href="/shop">Shop</a></nav>
<p class=lead>Press <kbd>Enter</kbd> to <a href="/go?a=1&amp;b=2" title='Go on'><b>start
   the   oven</b></a>.<sup><a href="#n">[1]</a></sup>
   It is <em>hot</em><!-- checked -->!
<p translate="no">Acme Deluxe
<ul><li><img src=a.png alt="A cup"> One<li>Two<br>
    Three</ul>
<pre>keep   <b>this</b></pre>
<input type=submit value=Send><input value="Ann" placeholder="Your name">
</body></html>
"""


def test_segments():
    assert sources(PAGE, "a.html") == [
        *("Tea & cake", "A short menu", "Home", "Shop"),
        *("Press {1} to <a2>start the oven</a2>.", "It is <i1>hot</i1><x2/>!", "Go on"),
        *("One", "A cup", "Two", "Three", "Send", "Your name"),
    ]


def test_only_the_text_changes():
    wanted = PAGE
    for old, new in {
        "lang=en-US": 'lang="fr"',
        "Tea &amp; cake": "TEA &amp; CAKE",
        "'Go on'": '"GO ON"',
        "=Send": '="SEND"',
        "start\n   the   oven": "START THE OVEN",
    }.items():
        wanted = wanted.replace(old, new)
    for words in ("A short menu", "Home", ">Shop", "Press", " to ", "It is", "hot", "A cup"):
        wanted = wanted.replace(words, words.upper())
    for words in ("One", "Two", "Three", "Your name"):
        wanted = wanted.replace(words, words.upper())
    assert translated(PAGE, "a.html") == wanted
    saved_on_windows = "\ufeff" + PAGE.replace("\n", "\r\n")
    assert translated(saved_on_windows, "a.HTM") == "\ufeff" + wanted.replace("\n", "\r\n")


def test_a_translation_is_text():
    evil = '"><script>a & b</script>'
    result = translated('<p title="Go">Stop</p>', "a.html", lambda source: evil)
    paragraph = lxml.html.fromstring(result)
    assert (paragraph.text, paragraph.items(), len(paragraph)) == (evil, [("title", evil)], 0)


@pytest.mark.parametrize(
    ("translation", "wanted"),
    [
        ("<a2>deux</a2> et <a1>un</a1>", "<a id=2>deux</a> et <a id=1>un</a>"),
        ("<a1>un <a2>ou</a2></a1> deux", "<a id=1>un</a> ou <a id=2>deux</a>"),
        ("<a1>un</a1> ou <a1>deux</a1>", "<a id=1>un</a> ou <a id=2>deux</a>"),
        ("un ou deux", "<a id=1>un</a> ou <a id=2>deux</a>"),
    ],
)
def test_links_may_change_places_but_are_never_lost_or_nested(translation, wanted):
    assert (
        translated("<a id=1>one</a> or <a id=2>two</a>", "a.html", lambda _: translation) == wanted
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Go.<b> Stop</b> now", "GO.<b> STOP</b> NOW"),
        ("<b>One <i>two</b> three</i>", "<b>ONE <i>TWO</b> THREE</i>"),
        (
            "<font>One<p>two</font> <![if !vml]>a<o:p></o:p>",
            "<font>ONE<p>TWO</font> <![if !vml]>A<o:p></o:p>",
        ),
        ("a < b, AT&T", "A &lt; B, AT&amp;T"),
        ("a<span> </span>b", "A<span></span> B"),
        (
            'A <i class="x notranslate">b <i>c</i> d</i> e',
            'A <i class="x notranslate">b <i>c</i> d</i> E',
        ),
        ("<td translate=no>a<td>b", "<td translate=no>a<td>B"),
        ("<i>a " * 1100, "<i>A " * 1100),
    ],
    ids=range(8),
)
def test_html_as_it_is_really_written(text, wanted):
    assert translated(text, "a.html") == wanted


@pytest.mark.parametrize(
    ("head", "encoding", "wanted"),
    [
        ('<meta charset="iso-8859-1">', "cp1252", b"\xe9 \x80 &#28450;"),
        ('<meta charset="utf-8">', "utf-8", "é € 漢".encode()),
        ("<html>", "ascii", b"&#233; &#8364; &#28450;"),
        ("", "utf-8", "é € 漢".encode()),
    ],
)
def test_a_browser_will_read_the_right_characters(head, encoding, wanted):
    result = translated(f"{head}Tea".encode(encoding), "a.html", lambda _: "é € 漢")
    assert result == head.encode() + wanted


@pytest.mark.parametrize(
    ("head", "encoding"),
    [("windows-874", "cp874"), ("tis-620", "cp874"), ("utf-16", "utf-8"), ("utf-8", "utf-16")],
)
def test_a_page_is_read_by_its_mark_or_else_as_browsers_read_its_label(head, encoding):
    page = f'<meta charset="{head}"><p>ชา'
    result = translated(page.encode(encoding), "a.html", {"ชา": "น้ำ"})
    assert result == page.replace("ชา", "น้ำ").encode(encoding)


@pytest.mark.parametrize(
    ("page", "languages", "wanted"),
    [
        ('<html lang="en">Go', ("en", "ar"), '<html lang="ar" dir="rtl">GO'),
        ("<html dir=rtl><p dir=rtl>Go", ("he", "en"), '<html dir="ltr"><p dir="ltr">GO'),
        ("<div><p>Go</div><p>In", ("en", "he"), '<div dir="rtl"><p>GO</div><p dir="rtl">IN'),
        ("<html>Go<pre>a</pre>", ("en", "fa"), '<html dir="rtl">GO<pre dir="ltr">a</pre>'),
        ("<html><p>Go", ("en", "ja"), '<html lang="ja"><p>GO'),
    ],
)
def test_a_page_gets_the_direction_and_the_language_of_its_script(page, languages, wanted):
    assert translated(page, "a.html", languages=languages) == wanted


def test_a_page_that_ends_inside_a_tag_is_refused():
    with pytest.raises(InputError, match=r"a\.html is cut off: .* line 2"):
        sources('<p>Go\n<a href="/ne', "a.html")
