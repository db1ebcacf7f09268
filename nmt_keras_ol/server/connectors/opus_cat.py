"""The protocol of OPUS-CAT's engine, as its plugins for Trados, memoQ and OmegaT call it."""

from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, BackgroundTasks, Depends, Query, Request
from pydantic import BaseModel, Field

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.connectors.opus_cat_tags import Runs, aligned_answer
from nmt_keras_ol.server.context import ThePairs, key_in_header, profile_in
from nmt_keras_ol.server.engine.profile_check import ProfileCheck
from nmt_keras_ol.server.guard import TEXT_CHARACTERS, LimitedText
from nmt_keras_ol.server.pairs import LanguagePair
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.settings.server import DEFAULT_PROFILE, pair_name
from nmt_keras_ol.text.languages import language_code

router = APIRouter(dependencies=[Depends(key_in_header)])
PREFIXES = ("/MtRestService", "/MTRestService")  # The second is OmegaT's.

_Source = Annotated[str, Query(alias="srcLangCode", max_length=64)]
_Target = Annotated[str, Query(alias="trgLangCode", max_length=64)]
_Tag = Annotated[str, Query(alias="modelTag")]


class _Model(NamedTuple):
    pair: LanguagePair
    profile: str


class _Sentence(BaseModel):
    source: LimitedText = Field(alias="Source")
    target: LimitedText = Field(alias="Target")


class _Job(BaseModel):
    training: list[_Sentence] | None = Field(None, alias="Input")
    validation: list[_Sentence] | None = Field(None, alias="Validation")


def _model(
    request: Request, pairs: ThePairs, source: _Source, target: _Target, tag: _Tag = ""
) -> _Model:
    pair, name = pairs.find(source, target), tag.strip('" ')  # memoQ's is two quotation marks.
    profile = pair.journal.profile_names.checked(name) if name else profile_in(pair, request)
    return _Model(pair, profile)


_TheModel = Annotated[_Model, Depends(_model)]


@router.get("/ListSupportedLanguagePairs")
def language_pairs(pairs: ThePairs) -> list[str]:
    codes = (pair.languages for pair in pairs)
    return list({pair_name((language_code(a), language_code(b))): None for a, b in codes})


@router.get("/GetLanguagePairModelTags")
def model_tags(pairs: ThePairs, source: _Source, target: _Target) -> list[str]:
    found = pairs.matching(source, target)
    names = found[0].journal.profile_names.all() if found else []
    return [name for name in names if name != DEFAULT_PROFILE]


@router.get("/CheckModelStatus")
def model_status(
    request: Request, pairs: ThePairs, source: _Source, target: _Target, tag: _Tag = ""
) -> str:
    """Trados shows this text, whatever it says."""
    try:
        pair, profile = _model(request, pairs, source, target, tag)
    except InputError as error:
        return str(error)
    count = pair.journal.counts().get(profile, 0)
    state = "is ready" if pair.is_loaded else "is loaded when it is first asked for"
    return f"The model of {pair.name} {state}. The profile {profile} has {count} post-edits."


@router.get("/TranslateJson")
def translate(
    request: Request,
    model: _TheModel,
    text: Annotated[str, Query(alias="input", max_length=TEXT_CHARACTERS)] = "",
) -> dict[str, Any]:
    source = Runs.of_words(text)
    found = request.app.state.ahead.translate(model.pair, model.profile, source.tagged)
    target = Runs.of_tags(found) if source.tags else Runs([found], [])
    engine = model.pair.engine()
    answer = aligned_answer(source, target, lambda *texts: engine.links(model.profile, *texts))
    return answer | ProfileCheck(engine, model.profile).warnings(source.tagged, found)


@router.post("/PreOrderBatch")
def pre_order(
    request: Request, model: _TheModel, texts: list[LimitedText], background: BackgroundTasks
) -> None:
    ahead, sources = request.app.state.ahead, [Runs.of_words(text).tagged for text in texts]
    background.add_task(ahead.prepare, model.pair, model.profile, sources)


@router.post("/Customize")
def customize(model: _TheModel, job: _Job) -> dict[str, int]:
    """An import. Trados moves 200 pairs into the validation set, so that is learned too."""
    journal, profile = model.pair.journal, model.profile
    new: dict[tuple[str, str], None] = {}
    for sentence in [*(job.training or []), *(job.validation or [])]:
        runs = Runs.of_words(sentence.source)
        source = runs.tagged.strip()
        target = Runs.of_words(sentence.target).with_tags_of(runs).tagged.strip()
        known = journal.in_force(profile, source)
        if source and target and not (known and known.target == target):
            new[source, target] = None
    if new:
        records = [NewRecord(*pair, None, "import", trains=False) for pair in new]
        model.pair.engine().import_file(profile, "Fine-tuning set from Trados", records)
    return {"learned": len(new)}
