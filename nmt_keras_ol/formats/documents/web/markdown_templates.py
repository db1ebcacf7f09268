"""The code that site generators allow in Markdown, and that its parser would take for prose."""

from collections.abc import Iterator

import regex

from nmt_keras_ol.formats.documents.web.markdown_reading import events_of

_NAMES = (
    "highlight|code|codeblock|sourcecode|comment|mermaid|graphviz|plantuml|katex|math|latex|"
    "javascript|stylesheet|schema|style"
)
# Of Liquid and Jinja, and of Hugo
_TAGS_ROUND_CODE = rf"""
    \{{%[-+]?\s*(?P<liquid>{_NAMES})\b (?s:.*?) \{{%[-+]?\s*end(?P=liquid)\s*[-+]?%\}}
    | \{{\{{[<%]\s*(?P<hugo>{_NAMES})\b (?s:.*?) \{{\{{[<%]\s*/\s*(?P=hugo)\s*[>%]\}}\}}"""
_IMPORT = r"""import\s+(?:[\w\s,*{}$]{1,2000}?\sfrom\s*)?["'][^"'\n]+["'];?[ \t]*(?://.*)?\r?$"""
# It goes on to a blank line, and past one before an indent or a closing bracket.
_EXPORT = r"""export\ (?:(?:const|let|var)\ [^=\n]+= | [{*] | default\ (?:[({\[]|\w+[;(]|\w+\r?$)
    | (?:default\ |async\ )*(?:function\b[^(\n]*\(|class\ \w+.*\{))
    .*(?:\n[^\r\n].*|(?:\n\r?)+[ \t})\]].*)*"""
_BLOCK = regex.compile(
    rf"""^[ \t>]*+ (?P<code>{_TAGS_ROUND_CODE}
    # A tag of several lines
    | \{{%(?=[^\n{{}}]*+\n)[^{{}}]*%\}} | \{{\{{[<%](?=[^\n{{}}]*+\n)[^{{}}]*\}}\}}
    # MDX has comments, and components with code for attributes.
    | \{{/\*[^*]*(?:\*(?!/)[^*]*)*\*/\}}(?=[ \t]*\r?$)
    | <[A-Z][^<>{{}}]*+(?:(?P<braces>\{{(?:[^{{}}]++|(?&braces))*+\}})[^<>{{}}]*+)+>(?=[ \t]*\r?$)
    | (?<=^)(?:{_IMPORT}|{_EXPORT}))""",
    regex.VERBOSE | regex.MULTILINE,
)


def template_code(text: str) -> Iterator[range]:
    """The span of each block. What a block of code only shows as an example is none."""
    if not _BLOCK.search(text):
        return
    position = 0
    fences = [e.span for e in events_of(text) if e.name == "CodeBlock" and e.edge == "Start"]
    while found := _BLOCK.search(text, position):
        start, position = found.span("code")
        if fence := next((span for span in fences if start in span), None):
            position = fence.stop
        else:
            yield range(start, position)


def without(text: str, spans: list[range]) -> str:
    """Of the same length, with blank lines for these spans."""
    parts, position = [], 0
    for span in spans:
        parts += [text[position : span.start], regex.sub(r"\S", " ", text[span.start : span.stop])]
        position = span.stop
    return "".join(parts) + text[position:]
