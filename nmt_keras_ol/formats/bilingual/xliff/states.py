"""A segment's review state, in XLIFF and each tool's dialect. docs/files.md has the table."""

from nmt_keras_ol.formats.bilingual.base import TOOL_NAME, Filling, State
from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name

SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_MEMOQ = "{MQXliff}"
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_OUR_SUBSTATE = "mt:needs-review"
_TYPED_SUBSTATE = "editor:draft"

_CONFIRMED = ("translated", "reviewed", "signed-off", "final")
_NOT_STARTED = ("new", "needs-translation", "needs-l10n", "initial")
_UNCHECKED_ORIGINS = ("mt-suggestion", "leveraged-mt", "tm-suggestion", "fuzzy-match")
_TRADOS_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_MEMOQ_CONFIRMED = ("ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread")

Attributes = dict[str, str | None]


def trados_definition(unit: Element, mid: str | None) -> Element:
    """The `sdl:seg` of a segment, if it has one."""
    wanted = (mid or "").replace("_x0020_", " ")
    definitions = unit.iterfind(f"{SDL}seg-defs/{SDL}seg")
    return next((each for each in definitions if each.get("id") in (mid, wanted)), None)


def stated_state(unit: Element, definition: Element) -> State | None:
    """What the marks say, whatever the text; `None` if there are none. A tool's own come first."""
    if _is_locked(unit, definition):
        return State.LOCKED
    if definition is not None:
        level = definition.get("conf", "Unspecified")
        is_a_copy = level == "Draft" and definition.get("origin") == "source"
        return _state(level in _TRADOS_CONFIRMED, level == "Unspecified" or is_a_copy)
    if status := unit.get(f"{_MEMOQ}status"):
        return _state(status in _MEMOQ_CONFIRMED, status == "NotStarted")
    if level := unit.get(f"{_PHRASE}confirmed"):
        return _state(level not in ("0", "false"), True)
    bearer = state_bearer(unit)
    marks = {} if bearer is None else bearer.attrib
    if state := marks.get("state"):
        is_ours = marks.get("subState") in (_OUR_SUBSTATE, _TYPED_SUBSTATE)
        is_approved = state.startswith("x-") and unit.get("approved") == "yes"
        return _state(state in _CONFIRMED or is_approved, state in _NOT_STARTED and not is_ours)
    if approved := unit.get("approved"):
        return _state(approved == "yes", True)
    if marks.get("state-qualifier") in _UNCHECKED_ORIGINS:
        return State.DRAFT
    # Trados would have marked what is confirmed.
    return None if unit.find(f"{SDL}seg-defs") is None else State.UNTRANSLATED


def state_bearer(unit: Element) -> Element:
    """The element that has the standard's `state`: the target in 1.2, and the segment in 2."""
    return unit if local_name(unit) == "segment" else unit.find("{*}target")


def standard_marks(unit: Element, reviewed: bool, typed: bool) -> Attributes:
    """A draft that was `typed` is a person's, and any other a machine's."""
    if local_name(unit) == "segment":
        if reviewed:
            return {"state": "translated", "subState": None}
        return {"state": "initial", "subState": _TYPED_SUBSTATE if typed else _OUR_SUBSTATE}
    if reviewed:
        return {"state": "translated", "state-qualifier": None}
    qualifier = None if typed else "mt-suggestion"
    return {"state": "needs-review-translation", "state-qualifier": qualifier}


def trados_marks(filling: Filling) -> Attributes:
    no_match: Attributes = {"percent": None, "text-match": None, "struct-match": None}
    if filling.reviewed or filling.typed:
        level = "Translated" if filling.reviewed else "Draft"
        return {"conf": level, "origin": "interactive", "origin-system": None, **no_match}
    return {"conf": "Draft", "origin": "mt", "origin-system": TOOL_NAME, **no_match}


def tool_marks(unit: Element, reviewed: bool, typed: bool) -> Attributes:
    """memoQ's or Phrase's, on the unit. There are none for a unit of another tool."""
    if unit.get(f"{_MEMOQ}status"):
        draft = "PartiallyEdited" if typed else "MachineTranslated"
        return {f"{_MEMOQ}status": "ManuallyConfirmed" if reviewed else draft}
    if not unit.get(f"{_PHRASE}confirmed"):
        return {}
    if reviewed:  # It is confirmed for the file's own step of the workflow.
        return {f"{_PHRASE}confirmed": unit.getroottree().getroot().get(f"{_PHRASE}level", "1")}
    if typed:
        return {f"{_PHRASE}confirmed": "0"}
    return {f"{_PHRASE}confirmed": "0", f"{_PHRASE}trans-origin": "mt"}


def _is_locked(unit: Element, definition: Element) -> bool:
    answers = [unit.get(f"{_MEMOQ}locked"), unit.get(f"{_PHRASE}locked")]
    if definition is not None:
        answers.append(definition.get("locked"))
    return any((answer or "").lower() in ("true", "1", "locked") for answer in answers)


def _state(is_confirmed: bool, is_not_started: bool) -> State:
    if is_confirmed:
        return State.CONFIRMED
    return State.UNTRANSLATED if is_not_started else State.DRAFT
