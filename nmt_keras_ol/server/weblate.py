"""Learning from Weblate's signed webhook."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel
from standardwebhooks import Webhook, WebhookVerificationError

from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.bilingual.plurals import PluralRule
from nmt_keras_ol.server.context import Body, ThePairs, profile_in, with_warning
from nmt_keras_ol.server.journal import Lesson
from nmt_keras_ol.server.limits import Text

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

    def pairs(self) -> list[Pair]:
        """Of a plural: the singular with its form, if it has one, and the plural with its own."""
        sources, targets = ([s] if isinstance(s, str) else s for s in (self.source, self.target))
        pairs = list(zip(sources, targets, strict=False))
        if len(sources) > 1 and targets:
            rule = PluralRule.in_cldr_order(self.translation, len(targets))
            forms = rule.singular_form(sources[0], sources[1]), rule.plural_form
            both = zip(sources, forms, strict=False)
            pairs = [(source, targets[form]) for source, form in both if form is not None]
        return [(source, target) for source, target in pairs if source.strip() and target.strip()]


@router.post("/weblate")
def learn_change(request: Request, pairs: ThePairs, body: Body) -> dict[str, Any]:
    """The signature stands for the API key, which Weblate cannot send here."""
    if not (secret := request.app.state.settings.webhook_secret):
        raise HTTPException(403, "Start the server with WEBHOOK_SECRET to accept webhooks")
    try:
        payload = Webhook(secret).verify(body, dict(request.headers))
    except (ValueError, WebhookVerificationError):
        raise HTTPException(403, "The signature is wrong, missing or too old") from None
    change = _Change.model_validate(payload)
    # An event does not name its source language.
    ours = pairs.matching(pairs.first.languages[0], change.translation)
    if not (ours and change.action in _BY_A_TRANSLATOR):
        return {"learned": 0}
    lessons = [
        Lesson(source, target, None, "weblate", place=f"weblate:{change.change_id}")
        for source, target in change.pairs()
    ]
    profile, engine = profile_in(ours[0], request), ours[0].engine()
    learned = len(engine.teach(profile, lessons, once=True))
    warnings = (engine.warning(lesson.source, lesson.target) for lesson in lessons)
    return with_warning({"learned": learned}, next(filter(None, warnings), None))
