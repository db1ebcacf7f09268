"""LibreTranslate's and Apertium's protocols, which translators' tools already speak."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.context import Fields, Profile, TheEngine, with_warning
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import Lesson
from nmt_keras_ol.server.limits import REQUEST_CHARACTERS, REQUEST_TEXTS, TEXT_CHARACTERS, Text
from nmt_keras_ol.text.copying.blocks import escaped_as_html
from nmt_keras_ol.text.languages import language_code, same_language

router = APIRouter()


class _Texts(BaseModel):
    q: list[Text]


class _Languages(BaseModel):
    source: str
    target: str

    def check(self, engine: Engine) -> None:
        ours = engine.languages
        source = ours[0] if self.source == "auto" else self.source
        if not (same_language(source, ours[0]) and same_language(self.target, ours[1])):
            raise InputError(f"This server translates only from {ours[0]} to {ours[1]}")


class _Suggestion(_Languages):
    q: Text
    s: Text


@router.api_route("/languages", methods=["GET", "POST"])
def languages(engine: TheEngine, _: Profile) -> list[dict[str, Any]]:
    """It needs no key, as Weblate sends none."""
    source, target = map(language_code, engine.languages)
    return [
        {"code": source, "name": source, "targets": [target]},
        {"code": target, "name": target, "targets": []},
    ]


@router.post("/translate")
def translate(engine: TheEngine, profile: Profile, fields: Fields) -> dict[str, Any]:
    if "langpair" in fields:
        return translate_for_apertium(engine, profile, fields)
    is_list, asked = isinstance(fields.get("q"), list), _Languages(**fields)
    texts = _checked_texts(fields.get("q") if is_list else [fields.get("q")])
    is_weblates_check = (texts, asked.source, asked.target) == (["test"], "en", "de")
    try:
        asked.check(engine)
    except InputError:
        if not is_weblates_check:
            raise
        return {"translatedText": [""] if is_list else ""}
    found = engine.translate(profile, texts)
    if fields.get("format") == "html":
        found = list(map(escaped_as_html, found))
    return {"translatedText": found if is_list else found[0]}


@router.post("/suggest")
def suggest(engine: TheEngine, profile: Profile, fields: Fields) -> dict[str, Any]:
    suggestion = _Suggestion(**fields)
    suggestion.check(engine)
    [post_edit_id] = engine.teach(profile, [Lesson(suggestion.q, suggestion.s, None, "suggest")])
    return with_warning(
        {"success": True, "id": post_edit_id}, engine.warning(suggestion.q, suggestion.s)
    )


@router.get("/translate")
def translate_for_apertium(engine: TheEngine, profile: Profile, fields: Fields) -> dict[str, Any]:
    """OmegaT shows the reason for a refusal only if HTTP's own status is 200."""
    source, _, target = str(fields.get("langpair", "")).partition("|")
    try:
        _Languages(source=source, target=target).check(engine)
        [text] = engine.translate(profile, _checked_texts([fields.get("q")]))
    except InputError as error:
        return {"responseData": None, "responseDetails": str(error), "responseStatus": 400}
    return {
        "responseData": {"translatedText": text},
        "responseDetails": None,
        "responseStatus": 200,
    }


def _checked_texts(texts: Any) -> list[str]:
    if not all(isinstance(text, str) for text in texts):
        raise InputError("q must be a string, or a list of strings")
    lengths = list(map(len, texts))
    if max(lengths, default=0) > TEXT_CHARACTERS:
        raise InputError(f"q: a text has at most {TEXT_CHARACTERS} characters")
    if len(texts) > REQUEST_TEXTS or sum(lengths) > REQUEST_CHARACTERS:
        raise InputError(f"q: at most {REQUEST_TEXTS} texts, of {REQUEST_CHARACTERS} characters")
    return _Texts(q=texts).q
