"""The language that Word takes a run to be in: its own, its styles', or the document's."""

import functools
from collections.abc import Iterable, Iterator

import regex

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.runs import attribute, has_switch, value_of

EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")


class RunLanguages:
    def __init__(self, sheets: Iterable[Element]) -> None:
        self._styles: dict[str, Element] = {}
        self._defaults: list[Element] = []
        for sheet in sheets:
            self._styles |= {attribute(s, "styleId"): s for s in sheet.iterfind("{*}style")}
            self._defaults += sheet.iterfind("{*}docDefaults/{*}rPrDefault/{*}rPr")
        paragraph_styles = (s for s in self._styles.values() if attribute(s, "type") == "paragraph")
        usual = (
            style for style in paragraph_styles if attribute(style, "default") in ("1", "true")
        )
        self._usual_style = next((attribute(style, "styleId") for style in usual), "")
        self._inherited = functools.cache(self._look_up)

    def of(self, run: Element, text: str) -> str:
        """Word keeps three languages for a run, and its script decides among them."""
        own = run.find("{*}rPr")
        key = "eastAsia" if EAST_ASIAN.search(text) else "val"
        key = "bidi" if has_switch(own, "rtl") or has_switch(own, "cs") else key
        if language := value_of(own, "lang", key):
            return language
        # `find` would look through all the runs of a long paragraph.
        first = next(run.iterancestors("{*}p"))[0]
        paragraph = first if local_name(first) == "pPr" else None
        return self._inherited(value_of(own, "rStyle"), value_of(paragraph, "pStyle"), key)

    def _look_up(self, run_style: str, paragraph_style: str, key: str) -> str:
        styles = [*self._of_style(run_style), *self._of_style(paragraph_style or self._usual_style)]
        said = (value_of(each, "lang", key) for each in [*styles, *self._defaults])
        return next(filter(None, said), "")

    def _of_style(self, name: str) -> Iterator[Element]:
        """Its properties, and those of the styles that it is based on."""
        seen = {""}
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name].find("{*}rPr")
            name = value_of(self._styles[name], "basedOn")
