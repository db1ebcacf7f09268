"""Trados's locked text. It lies in a unit of its own, which just one `x` in the file may name."""

import itertools
import re
import uuid
from collections import Counter

from nmt_keras_ol.formats.bilingual.inline_codes import UnusedCodes, cut_at
from nmt_keras_ol.formats.bilingual.safe_xml import Element
from nmt_keras_ol.formats.bilingual.xliff.inline import code_text, inline_text
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor, with_attribute

_PREFIX = "lockTU_"
_REFERENCE = re.compile(rf"""<(?:\w+:)?x\s(?:[^<>]*\s)?xid\s*=\s*["']({_PREFIX}[^"']*)[^<>]*>""")


def holds_locked_text(unit: Element) -> bool:
    return bool(unit.get("id", "").startswith(_PREFIX))


class Locks:
    """The units of locked text in a file."""

    def __init__(self, root: Element) -> None:
        self.root = root
        units = filter(holds_locked_text, root.iter("{*}trans-unit"))
        self.units = {unit.get("id"): unit for unit in units}

    def codes_in(self, element: Element) -> list[Element]:
        codes = element.iter("{*}x") if self.units and element is not None else ()
        return [code for code in codes if code.get("xid") in self.units]

    def target_text(self, source: Element, target: Element) -> str:
        """With the source's tag for the same locked text, which has another id in the file."""
        twins, names = UnusedCodes(self.codes_in(source), lambda code: [self._text(code)]), {}
        for code in self.codes_in(target):
            if (twin := twins.take(self._text(code))) is not None:
                names[code_text(code)] = code_text(twin)
        return "".join(names.get(piece, piece) for piece in cut_at(inline_text(target), names))

    def _text(self, code: Element) -> str:
        return inline_text(self.units[code.get("xid")].find("{*}source"))


class LockWriter:
    """Gives the locked text in each new target its own unit, before the unit of that target."""

    def __init__(self, locks: Locks, editor: XmlEditor) -> None:
        self._locks, self._editor = locks, editor
        codes = locks.codes_in(locks.root)
        self._uses = Counter(code.get("xid") for code in codes)
        taken = {code.get("id") for code in codes}
        self._free = (name for n in itertools.count() if (name := f"locked{n}") not in taken)

    def with_own_units(self, markup: str, unit: Element, within: tuple[str, ...] = ()) -> str:
        """Locked text may hold more of it. `within` names the units round `markup`."""

        def cloned(code: re.Match[str]) -> str:
            if (original := self._locks.units.get(code[1])) is None or code[1] in within:
                return code[0]
            name = next(self._free)
            # Made from the names, so that the same file is always written the same way.
            xid = _PREFIX + str(uuid.uuid5(uuid.NAMESPACE_OID, code[1] + name))
            editor = self._editor
            content = self.with_own_units(editor.content(original), unit, (*within, code[1]))
            start = with_attribute(editor.start_tag(original), "id", xid)
            clone = start + content + editor.end_tag(original)
            editor.insert_before(unit, clone + editor.indentation(unit))
            return with_attribute(with_attribute(code[0], "id", name), "xid", xid)

        return _REFERENCE.sub(cloned, markup) if self._locks.units else markup

    def drop_units_of(self, replaced: Element) -> None:
        for xid in (code.get("xid") for code in self._locks.codes_in(replaced)):
            self._uses[xid] -= 1
            if self._uses[xid] == 0:
                self._editor.remove(self._locks.units[xid])
                self.drop_units_of(self._locks.units[xid])
