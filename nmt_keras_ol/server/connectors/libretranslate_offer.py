"""What LibreTranslate's clients ask before they translate. They send no key with it."""

from typing import Any

from fastapi import APIRouter, Depends, Request

from nmt_keras_ol.server.connectors.libretranslate_files import ENDINGS
from nmt_keras_ol.server.context import ThePairs, check_profile_without_key
from nmt_keras_ol.server.limits import TEXT_CHARACTERS
from nmt_keras_ol.server.pairs import LanguagePairs
from nmt_keras_ol.text.languages import language_code, language_tag

router = APIRouter()


@router.api_route(
    "/languages", methods=["GET", "POST"], dependencies=[Depends(check_profile_without_key)]
)
def languages(pairs: ThePairs) -> list[dict[str, Any]]:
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
