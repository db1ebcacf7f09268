"""Learning from Weblate's signed webhook."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel
from standardwebhooks import Webhook, WebhookVerificationError

from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.bilingual.plurals import PluralRule
from nmt_keras_ol.server.context import Body, ThePairs, profile_in, with_warning
from nmt_keras_ol.server.guard import LimitedText
from nmt_keras_ol.server.store.records import NewRecord

router = APIRouter()
# Other events also have a target: a comment, an open suggestion, a machine's translation, or one
# that is saved as needing editing.
_CONFIRMED = (
    "New translation",
    "Suggestion accepted",
    "Translation added",
    "Translation approved",
    "Translation changed",
)
# After these a string may still need editing, and an event does not tell its state.
_REPLACED, _REVERTED = "Translation replaced", "Translation reverted"


class _Change(BaseModel):
    change_id: int
    action: str = ""
    translation: str = ""  # The language
    source: list[LimitedText] | LimitedText = []
    target: list[LimitedText] | LimitedText = []
    old: list[LimitedText] | LimitedText = []

    def pairs(self, target: list[str] | str) -> list[Pair]:
        """Of a plural: the singular with its form, if it has one, and the plural with its own."""
        sources, targets = ([s] if isinstance(s, str) else s for s in (self.source, target))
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
    if not (ours and change.action in (*_CONFIRMED, _REPLACED, _REVERTED)):
        return {"learned": 0}
    profile, pairs_taught = profile_in(ours[0], request), change.pairs(change.target)
    if change.action not in _CONFIRMED:
        earlier = change.pairs(change.old) if change.action == _REPLACED else pairs_taught
        if not (earlier and all(ours[0].journal.has_pair(profile, *each) for each in earlier)):
            return {"learned": 0}
    records = [
        NewRecord(source, target, None, "weblate", place=f"weblate:{change.change_id}")
        for source, target in pairs_taught
    ]
    engine = ours[0].engine()
    learned = len(engine.teach(profile, records, once=True))
    warnings = (engine.warning(record.source, record.target) for record in records)
    return with_warning({"learned": learned}, next(filter(None, warnings), None))
