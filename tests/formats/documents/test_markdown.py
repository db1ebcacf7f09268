import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.formats.documents.helpers import capitals, sources, translated

TEXT = """---
title: First steps
layout: page
---
# Café *rules*

Run `make all` and read [the
guide](http://a.test/a_b "tip"), or [Notes].[^1]
It costs $5 \\* 2.

> [!NOTE]
> - [ ] Keep it **very
>   clean**. Then go.

| Key | Use |
|---|---|
| `a\\|b` | Left \\| right |

```sh
echo keep this
```

    and this

<p align="center">
  <img src="a.png" alt="Our logo"> Made with <b>love</b>
</p>

Press <kbd>Tab</kbd> ![a key](k.png) or see <http://a.test>.

!!! note
    Mind the gap.

[notes]: http://a.test/notes
[^1]: A footnote.
"""


def rendered(text):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return lxml.html.fragment_fromstring(html, create_parent=True)


def shape(text):
    return [
        (element.tag, element.get("href"), element.get("src")) for element in rendered(text).iter()
    ]


def test_segments():
    assert sources(TEXT, "a.md") == [
        *("First steps", "Café <i1>rules</i1>"),
        *("Run {1} and read <a2>the guide</a2>, or <a3>Notes</a3>.", "It costs $5 * 2."),
        *("Keep it <b1>very clean</b1>.", "Then go.", "Key", "Use", "Left | right"),
        *("Made with <b1>love</b1>", "Our logo", "Press {1} <x2/> or see {3}.", "a key"),
        *("Mind the gap.", "A footnote."),
    ]


@pytest.mark.parametrize("saved", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_another_parser_finds_the_same_structure(saved):
    result = translated(saved, "a.md")
    assert shape(result) == shape(saved)
    assert sources(result, "a.md") == list(map(capitals, sources(TEXT, "a.md")))
    for kept in ("layout: page", "`make all`", "echo keep this", "and this", "<kbd>Tab</kbd>"):
        assert kept in result
    assert result.count("\r") in (0, result.count("\n"))


@pytest.mark.parametrize(
    ("text", "translation", "wanted"),
    [
        ("A **b**", "Un<b1> mot </b1>ici", "Un **mot** ici"),
        ("A **b**", "Un<b1></b1>", "Un"),
        ("A _b_", "日本<i1>語</i1>です", "日本<em>語</em>です"),
        ("A [b]\n\n[b]: /", "Un <a1>lien</a1>", "Un [lien][b]\n\n[b]: /"),
        ("![b]\n\n[b]: /", "un [c]", "![un \\[c\\]][b]\n\n[b]: /"),
        ("A b", "1. Un *mot*", "1\\. Un \\*mot\\*"),
        ("A b", "[[Wiki]] a_b {{ c_ }} http://a.test/_b", "[[Wiki]] a_b {{ c_ }} http://a.test/_b"),
        ("See [[a b]] :tada:", "{2} Voir {1}", ":tada: Voir [[a b]]"),
        ("Use {1} `a`", "{2} et {1}", "`a` et {1}"),
        ("\\*A", "Un", "Un"),
        ("# My tea\n[1](#my-tea)", "Thé", '# <a id="my-tea"></a>Thé\n[1](#my-tea)'),
    ],
)
def test_a_translation_is_written_so_that_it_reads_as_meant(text, translation, wanted):
    assert translated(text, "a.md", lambda _: translation) == wanted


def test_a_file_with_the_line_ends_of_an_old_mac_keeps_them():
    assert translated(TEXT.replace("\n", "\r"), "a.md") == translated(TEXT, "a.md").replace(
        "\n", "\r"
    )


def test_a_backslash_at_the_end_of_a_cell_leaves_the_bar_alone():
    assert translated("|A|\n|-|", "a.md", lambda _: "C:\\") == "|C:\\ |\n|-|"


@pytest.mark.parametrize("start", ["# ", "- ", "> ", "1. ", "+ ", "```", "<div>", "[a]: "])
@pytest.mark.parametrize("table", ["A | B\n--|--\nC | D", "| A | B |\n|-|-|\n| C | D |"])
def test_a_cell_that_starts_like_a_block_stays_a_cell(table, start):
    result = translated(table, "a.md", lambda source: start + source)
    cells = [cell.text_content() for cell in rendered(result).iter("th", "td")]
    assert cells == [start + letter for letter in "ABCD"]


@pytest.mark.parametrize(
    ("text", "translation", "wanted"),
    [
        ("![a](k.png)", "un _b_ *c*", r"![un \_b\_ \*c\*](k.png)"),
        ("![a _b_ `c`](k.png)", "un <i1>bé</i1> {2}", "![un _bé_ `c`](k.png)"),
    ],
)
def test_a_description_keeps_its_signs_and_its_emphasis(text, translation, wanted):
    assert translated(text, "a.md", lambda _: translation) == wanted


@pytest.mark.parametrize(
    "code",
    [
        "{% highlight python %}\nfor item in basket:\n\n    print(item)\n{% endhighlight %}",
        "{%- comment -%}\nkeep this\n{%- endcomment -%}",
        "{{< highlight go >}}\nreturn the value\n{{< /highlight >}}",
        '{% include note.html\n  kind="wide" %}',
        "import Tabs from '@theme/Tabs';\nimport './page.css'",
        "import {\n  Tabs,\n  Item,\n} from '@theme/Tabs';",
        "export const Note = ({text}) => {\n  const a = text;\n\n  return a;\n};",
        "<Tabs\n  values={[{label: 'One'}]}\n  onChange={() => go()}>",
        "{/* keep this */}",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_code_of_a_site_generator_stays(code, ending):
    text = f"Run this.\n\n{code}\n\nThen stop.\n".replace("\n", ending)
    wanted = text.replace("Run this", "RUN THIS").replace("Then stop", "THEN STOP")
    assert translated(text, "a.md") == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("import tea from China.", ["import tea from China."]),
        ("export default settings to a file.", ["export default settings to a file."]),
        ("{% if a %}\nGo in.\n{% endif %}", ["Go in."]),
        ("```\n{% comment %}\n```\nGo in.\n```\n{% endcomment %}\n```", ["Go in."]),
    ],
)
def test_prose_is_not_taken_for_a_generators_code(text, wanted):
    assert sources(text, "a.md") == wanted


SIGNS = st.sampled_from([*"*_`[]()<>#-+|!\\~&=: 1.a", "<b>", "&amp;", "[b]", "mot"])


@pytest.mark.parametrize(
    "text",
    ["A **b** [c](d)", "> - A **b** [c](d)\n\n[b]: /", "|A **b** [c](d)|\n|-|", "# A **b** [c](d)"],
)
@given(st.lists(st.lists(SIGNS, max_size=3).map("".join), min_size=5, max_size=5))
def test_no_translation_becomes_markup(text, words):
    translation = "{}<b1>{}x</b1>{}<a2>y{}</a2>{}".format(*words)
    result = translated(text, "a.md", lambda _: translation)
    assert shape(result) == shape(text)
    wanted = "{}{}x{}y{}{}".format(*words)
    assert "".join(rendered(result).text_content().split()) == wanted.replace(" ", "")
