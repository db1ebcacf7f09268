"""Learning from Weblate's signed webhook."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel
from standardwebhooks import Webhook, WebhookVerificationError

from nmt_keras_ol.server.context import Body, Profile, TheEngine
from nmt_keras_ol.server.journal import Lesson
from nmt_keras_ol.server.limits import Text
from nmt_keras_ol.text.languages import language_code

router = APIRouter()
# Other events also have a target: a comment, an open suggestion, or a machine's translation.
_BY_A_TRANSLATOR = (
    "New translation",
    "Suggestion accepted",
    "Translation added",
    "Translation approved",
    "Translation changed",
    "Translation replaced",
    "Translation reverted",
)


class _Change(BaseModel):
    change_id: int
    action: str = ""
    translation: str = ""  # The language
    source: list[Text] | Text = []
    target: list[Text] | Text = []


@router.post("/weblate")
def learn_change(
    request: Request, engine: TheEngine, profile: Profile, body: Body
) -> dict[str, Any]:
    """The signature stands for the API key, which Weblate cannot send here."""
    if not (secret := request.app.state.settings.webhook_secret):
        raise HTTPException(403, "Start the server with WEBHOOK_SECRET to accept webhooks")
    try:
        payload = Webhook(secret).verify(body, dict(request.headers))
    except (ValueError, WebhookVerificationError):
        raise HTTPException(403, "The signature is wrong, missing or too old") from None
    change, lessons = _Change.model_validate(payload), []
    is_ours = language_code(change.translation) == language_code(engine.languages[1])
    if is_ours and change.action in _BY_A_TRANSLATOR:
        forms = (
            [side] if isinstance(side, str) else side for side in (change.source, change.target)
        )
        lessons = [
            Lesson(source, target, None, "weblate", place=f"weblate:{change.change_id}")
            for source, target in zip(*forms, strict=False)
            if source.strip() and target.strip()
        ]
    return {"learned": len(engine.teach(profile, lessons, once=True))}
