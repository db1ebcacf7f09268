"""Keeping a workbook's formulas, tables and lists at work when its cells are translated."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.editor import has_letters
from nmt_keras_ol.formats.documents.office.package import Package

_FORMULA_NAMES = "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula"
_FORMULAS = [f"{{*}}{name}" for name in _FORMULA_NAMES.split()]
_LITERAL = re.compile(r'"((?:[^"]|"")*)"')
_LITERAL_OR_COLUMN = re.compile(r""""(?:[^"]|"")*"|\[(?P<column>(?:'.|[^\[\]'])+)\](?!\w*!)""")
_LINE_FEED = "_x000a_"  # In a column's name


def compared_texts(roots: Iterable[Element]) -> set[str]:
    """Folded texts that a cell must keep, such as the "Done" of `COUNTIF(A:A, "Done")`."""
    texts: set[str] = set()
    sheets: set[str] = set()
    names_sheets = False
    for root in roots:
        texts.update(field.get("name", "") for field in root.iter("{*}cacheField"))
        sheets.update(sheet.get("name", "") for sheet in root.iter("{*}sheet"))
        for formula in root.iter(*_FORMULAS):
            names_sheets = names_sheets or "INDIRECT(" in (formula.text or "")
            for literal in _LITERAL.findall(formula.text or ""):
                text = literal.replace('""', '"')
                is_a_list = local_name(formula) == "formula1"
                texts.update(text.split(",") if is_a_list else [text.strip("<>=*")])
    return {text.strip().casefold() for text in (texts | sheets if names_sheets else texts)}


def formulas_with_text(root: Element) -> int:
    """How many of them can show words, as `IF(A1, "Paid", "Due")` and a drop-down list do."""
    literals = ("".join(_LITERAL.findall(formula.text or "")) for formula in root.iter(*_FORMULAS))
    return sum(map(has_letters, literals))


def follow_translations(
    package: Package, parts: Sequence[str], cells: Mapping[Element, tuple[str, str]]
) -> None:
    """`cells` has the old and the new text of each translated string."""
    new = dict(cells.values())
    tables = [package.root(part) for part in parts if local_name(package.root(part)) == "table"]
    columns = _column_names(tables, new)
    for string, (old, text) in cells.items():
        if old in columns and text != columns[old]:
            [*_, last] = string.iter("{*}t")
            last.text += columns[old][len(text) :]
    new |= columns
    renamed = {old.casefold(): name for old, name in columns.items()}
    for part in parts:
        if any(list(_changes(package.root(part), new, renamed))):
            package.changed(part)


def _column_names(tables: Sequence[Element], new: Mapping[str, str]) -> dict[str, str]:
    """A table's headings must differ, so one that translates like another gets a space."""
    rows = [[_name_of(column) for column in table.iter("{*}tableColumn")] for table in tables]
    names = {old: new[old] for row in rows for old in row if old in new}
    for old in names:
        neighbours = {each for row in rows if old in row for each in row if each != old}
        taken = {names.get(each, each).casefold() for each in neighbours}
        while names[old].casefold() in taken or not names[old]:
            names[old] += " "
    return names


def _changes(root: Element, new: Mapping[str, str], renamed: Mapping[str, str]) -> Iterator[bool]:
    """Makes each change, and says whether it was one."""
    for column in root.iter("{*}tableColumn"):
        for key in ("name", "totalsRowLabel"):
            if (old := _name_of(column, key)) in new:
                column.set(key, new[old].replace("\n", _LINE_FEED))
                yield True
    for formula in root.iter(*_FORMULAS) if renamed else ():
        old = formula.text
        formula.text = old and _LITERAL_OR_COLUMN.sub(lambda m: _reference(m, renamed), old)
        yield formula.text != old
    for result in root.iterfind(".//{*}c[@t='str']/{*}v"):  # A formula's last result
        if result.text in new:
            result.text = new[result.text]
            yield True
    for settings in root.iter("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
        yield True


def _reference(match: re.Match[str], renamed: Mapping[str, str]) -> str:
    old = re.sub("'(.)", r"\1", match["column"] or "").casefold()
    if old not in renamed:
        return match[0]
    name = re.sub(r"[\[\]#'@]", r"'\g<0>", renamed[old])
    is_alone = match.string[match.start() - 1 : match.start()] not in "[,: "
    # In single brackets, a space at the end is no part of the name.
    return f"[[{name}]]" if is_alone and name != name.strip() else f"[{name}]"


def _name_of(column: Element, key: str = "name") -> str:
    return column.get(key, "").replace(_LINE_FEED, "\n")
