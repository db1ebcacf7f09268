"""LibreTranslate's and Apertium's protocols, which translators' tools already speak."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents import registry
from nmt_keras_ol.markup.blocks import escaped_as_html, unwrapped_html
from nmt_keras_ol.server.context import (
    Fields,
    ThePairs,
    check_profile_without_key,
    profile_in,
    with_warning,
)
from nmt_keras_ol.server.engine.profile_check import ProfileCheck, as_warnings
from nmt_keras_ol.server.guard import (
    REQUEST_CHARACTERS,
    REQUEST_TEXTS,
    TEXT_CHARACTERS,
    LimitedText,
)
from nmt_keras_ol.server.pairs import LanguagePair, LanguagePairs, LoadingFailed
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.text.detection import probabilities
from nmt_keras_ol.text.languages import language_code, language_tag

router = APIRouter()
ENDINGS = [".txt", ".po", ".pot", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".csv"]
ENDINGS += registry.ENDINGS


class _Texts(BaseModel):
    q: list[LimitedText]


class Direction(BaseModel):
    source: Annotated[str, Field(max_length=64)]
    target: Annotated[str, Field(max_length=64)]

    def pair_in(self, pairs: LanguagePairs, text: str) -> LanguagePair:
        if self.source != "auto":
            return pairs.find(self.source, self.target)
        sources = {pair.languages[0]: None for pair in pairs.matching(None, self.target)}
        if len(sources) < 2:
            return pairs.find(None, self.target)
        return pairs.find(next(iter(_confidences(text, sources))), self.target)


class _Translation(Direction):
    format: Any = "text"
    alternatives: Annotated[int, Field(ge=0)] | None = None


class _Suggestion(Direction):
    q: LimitedText
    s: LimitedText


@router.post("/translate")
def translate(request: Request, pairs: ThePairs, fields: Fields) -> Any:
    if "langpair" in fields:
        return translate_for_apertium(request, pairs, fields)
    asked, texts = _Translation(**fields), _texts_in(fields)
    if _is_weblates_check(pairs, asked, texts):
        answers: dict[str, list[Any]] = {"translatedText": [""]}
    else:
        answers = _translated(request, pairs, asked, texts)
    is_list = isinstance(fields.get("q"), list)
    return {name: each if is_list else each[0] for name, each in answers.items()}


@router.post("/detect")
def detect(pairs: ThePairs, fields: Fields) -> list[dict[str, Any]]:
    found = _confidences("\n".join(_texts_in(fields)), pairs.languages())
    return [{"confidence": share, "language": code} for code, share in found.items()]


@router.post("/suggest")
def suggest(request: Request, pairs: ThePairs, fields: Fields) -> dict[str, Any]:
    suggestion = _Suggestion(**fields)
    pair = suggestion.pair_in(pairs, suggestion.q)
    profile, engine = profile_in(pair, request), pair.engine()
    [post_edit_id] = engine.teach(profile, [NewRecord(suggestion.q, suggestion.s, None, "suggest")])
    return with_warning(
        {"success": True, "id": post_edit_id}, engine.warning(suggestion.q, suggestion.s)
    )


@router.get("/translate")
def translate_for_apertium(request: Request, pairs: ThePairs, fields: Fields) -> Response:
    """OmegaT shows the reason for a refusal only if HTTP's own status is 200."""
    source, _, target = str(fields.get("langpair", "")).partition("|")
    try:
        texts = _checked_texts([fields.get("q")])
        pair = Direction(source=source, target=target).pair_in(pairs, texts[0])
        profile = profile_in(pair, request)
        [text] = pair.engine().translate(profile, texts)
    except (InputError, LoadingFailed) as error:
        return _as_apertium_writes(None, str(error), 400)
    warnings = ProfileCheck(pair.engine(), profile).warnings(texts[0], text)
    return _as_apertium_writes({"translatedText": text}, None, 200, **warnings)


def _as_apertium_writes(
    data: dict[str, str] | None, details: str | None, status: int, **ours: Any
) -> Response:
    """A space after each colon, and our fields last: OmegaT 3 goes by the text round the data."""
    answer = {"responseData": data, "responseDetails": details, "responseStatus": status}
    return Response(json.dumps(answer | ours), media_type="application/json")


def _is_weblates_check(pairs: LanguagePairs, asked: Direction, texts: list[str]) -> bool:
    """It must succeed whatever our languages are, and it does not wait for a model to load."""
    if (texts, asked.source, asked.target) != (["test"], "en", "de"):
        return False
    return not any(pair.is_loaded for pair in pairs.matching("en", "de"))


def _translated(
    request: Request, pairs: LanguagePairs, asked: _Translation, texts: list[str]
) -> dict[str, list[Any]]:
    """Each field of the answer, with a value for each text."""
    pair = asked.pair_in(pairs, "\n".join(texts))
    profile, engine = profile_in(pair, request), pair.engine()
    is_html = asked.format == "html"
    texts = list(map(unwrapped_html, texts)) if is_html else texts
    found = engine.translate(profile, texts)
    answers: dict[str, list[Any]] = {
        "translatedText": list(map(escaped_as_html, found)) if is_html else found
    }
    if any(faults := list(map(ProfileCheck(engine, profile).findings, texts, found))):
        answers["warnings"] = list(map(as_warnings, faults))
    if asked.source == "auto":
        code = language_code(pair.languages[0])
        share = _confidences("\n".join(texts), pairs.languages())[code]
        answers["detectedLanguage"] = [{"confidence": share, "language": code}] * len(texts)
    if count := asked.alternatives:
        answers["alternatives"] = []
        for text, best in zip(texts, found, strict=True):
            is_one_segment = not (is_html or "\n" in text.strip())
            options = engine.n_best(profile, text, count + 1) if is_one_segment else []
            answers["alternatives"].append([o for o in options if o != best.strip()][:count])
    return answers


def _texts_in(fields: dict[str, Any]) -> list[str]:
    given = fields.get("q")
    return _checked_texts(given if isinstance(given, list) else [given])


def _checked_texts(texts: Any) -> list[str]:
    if not all(isinstance(text, str) for text in texts):
        raise InputError("q must be a string, or a list of strings")
    lengths = list(map(len, texts))
    if max(lengths, default=0) > TEXT_CHARACTERS:
        raise InputError(f"q: a text has at most {TEXT_CHARACTERS} characters")
    if len(texts) > REQUEST_TEXTS or sum(lengths) > REQUEST_CHARACTERS:
        raise InputError(f"q: at most {REQUEST_TEXTS} texts, of {REQUEST_CHARACTERS} characters")
    return _Texts(q=texts).q


@router.api_route(
    "/languages", methods=["GET", "POST"], dependencies=[Depends(check_profile_without_key)]
)
def languages(pairs: ThePairs) -> list[dict[str, Any]]:
    """Clients send no key with this, nor with the settings."""
    targets: dict[str, dict[str, None]] = {}
    for pair in pairs:
        sources, its_targets = (_codes(language, pairs) for language in pair.languages)
        for code in [*sources, *its_targets]:
            targets.setdefault(code, {})
        for code in sources:
            targets[code] |= dict.fromkeys(its_targets)
    return [_language(code) | {"targets": list(codes)} for code, codes in targets.items()]


@router.get("/frontend/settings")
def frontend_settings(request: Request, pairs: ThePairs) -> dict[str, Any]:
    has_key = bool(request.app.state.settings.api_key)
    source, target = (_language(language_code(each)) for each in pairs.first.languages)
    return {
        "charLimit": TEXT_CHARACTERS,
        "frontendTimeout": 500,  # Milliseconds after the last key
        "apiKeys": has_key,
        "keyRequired": has_key,
        "suggestions": True,
        "filesTranslation": True,
        "supportedFilesFormat": ENDINGS,
        "language": {"source": source, "target": target},
    }


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


def _codes(language: str, pairs: LanguagePairs) -> list[str]:
    """The region is offered only where it tells two of our languages apart."""
    code = language_code(language)
    variants = {language_tag(each) for each in pairs.languages() if language_code(each) == code}
    return [code, language_tag(language)] if len(variants) > 1 else [code]


def _language(code: str) -> dict[str, Any]:
    return {"code": code, "name": code}


def _confidences(text: str, languages: Iterable[str]) -> dict[str, float]:
    """In percent, the likeliest first. A language that the detector lacks gets none."""
    everywhere = probabilities(text)
    ours = {code: everywhere.get(code, 0.0) for code in map(language_code, languages)}
    total = sum(ours.values()) or 1.0
    ranked = sorted(ours, key=ours.__getitem__, reverse=True)
    return {code: round(100 * ours[code] / total, 1) for code in ranked}
