"""The pair that a public model is to translate, its prefix, and the OPUS-MT model of a pair."""

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import langcodes

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.configs import Card, T5Config
from nmt_keras_ol.hub.folder import UnusableModelError
from nmt_keras_ol.settings.run import FileSettings
from nmt_keras_ol.text.languages import base_language, language_tag, likely_script

LANGUAGE_TOKEN = re.compile(r">>([\w-]+)<<")
_T5_TASK = re.compile(r"translation_(\w+)_to_(\w+)")
_SHOWN = 12  # Languages that a message lists.
# A model learned each variety under this token, even if it has a plainer one, such as `cmn`.
_VARIETY_TOKENS = {
    ("zh", "hans"): "cmn_Hans",
    ("zh", "hant"): "cmn_Hant",
    ("sr", "cyrl"): "srp_Cyrl",
    ("sr", "latn"): "srp_Latn",
    ("pt", "br"): "pob",
}

Wanted = tuple[str | None, str | None]
TABLE = Path(__file__).with_name("opus_mt.tsv")  # By benchmarks/public_models/opus_mt_table.py
OWN_NAMES = ("opus-mt-{}-{}", "opus-mt-tc-big-{}-{}")
_OWNER = "hf://Helsinki-NLP/"


class ModelPair(NamedTuple):
    source: str
    target: str
    prefix: str = ""  # Text for T5, and one token for Marian.


def or_defaults(wanted: Wanted) -> tuple[str, str]:
    defaults = FileSettings()
    return wanted[0] or defaults.src_lan, wanted[1] or defaults.trg_lan


def plain_code(language: str) -> str:
    """`fr` for `fra` and `fr-CA`, and `zh` for `cmn_Hans`."""
    return base_language(_tag(language))


def t5_pair(name: str, config: T5Config, wanted: Wanted) -> ModelPair:
    tasks = (config.task_specific_params or {}).items()
    offered = {m.group(1, 2): task.prefix for key, task in tasks if (m := _T5_TASK.fullmatch(key))}
    if not offered:
        raise InputError(f"{name} names no translation task in task_specific_params of its config")
    source, target = or_defaults(wanted)
    for (its_source, its_target), prefix in offered.items():
        if _same(source, its_source) and _same(target, its_target):
            return ModelPair(source, target, prefix)
    raise _lacks(name, source, target, ", ".join(map("-".join, offered)))


def marian_pair(
    name: str, declared: Mapping[str, object], card: Card, pieces: Iterable[str], wanted: Wanted
) -> ModelPair:
    """`declared` is tokenizer_config.json, which names a language or a group for each side."""
    sources, targets = (_members(declared.get(key), card) for key in ("source_lang", "target_lang"))
    tokens = {match[1]: piece for piece in pieces if (match := LANGUAGE_TOKEN.fullmatch(piece))}
    only_source, only_target = (side[0] if len(side) == 1 else None for side in (sources, targets))
    source, target = or_defaults((wanted[0] or only_source, wanted[1] or only_target))
    codes = [code for code in _variety_tokens(target) if code in tokens]
    codes = codes or [code for code in tokens if _same(target, code)]
    if codes:
        writes_it = True
    elif tokens:
        writes_it = bool(only_target and _same(target, only_target))
    else:
        writes_it = _among(target, targets)
    if not (writes_it and _among(source, sources)) or _same(source, target):
        raise _lacks(name, source, target, f"{_listing(sources)} to {_listing(tokens or targets)}")
    if not codes:
        return ModelPair(source, target)
    nearest = min(codes, key=lambda code: (_distance(target, code), len(code), code))
    return ModelPair(source, target, tokens[nearest])


def _variety_tokens(language: str) -> list[str]:
    marks = likely_script(_tag(language)), *language_tag(language).lower().split("-")[1:]
    varieties = ((plain_code(language), mark) for mark in marks)
    return [_VARIETY_TOKENS[each] for each in varieties if each in _VARIETY_TOKENS]


def _members(declared: object, card: Card) -> list[str]:
    """The languages of one side, or none if nothing says. A group, such as "roa", has several."""
    codes = re.split(r"[+ ,]", declared) if isinstance(declared, str) else []
    if codes and all(len(plain_code(code)) == 2 for code in codes):
        return list(map(_tag, codes))
    if not card.languages or str(declared).isupper():  # ROMANCE and its like list no members.
        return []
    return list(dict.fromkeys([*card.languages, *codes]))


def _among(language: str, members: list[str]) -> bool:
    return not members or any(_same(language, member) for member in members)


def _tag(code: str) -> str:
    """`fr` for `fra`, and `zh-Hans` for `cmn_Hans`."""
    try:
        return langcodes.standardize_tag(code, macro=True)
    except ValueError:
        return code


def _distance(wanted: str, offered: str) -> int:
    try:
        return langcodes.tag_distance(_tag(wanted), _tag(offered))
    except ValueError:
        return 100


def _same(one: str, other: str) -> bool:
    """But for region and script. `no` and `nb` are the same too."""
    one, other = plain_code(one), plain_code(other)
    return one == other or _distance(one, other) <= 1


def _listing(languages: Iterable[str]) -> str:
    tags = sorted(set(map(_tag, languages))) or ["another language"]
    more = f" and {len(tags) - _SHOWN} more" if len(tags) > _SHOWN else ""
    return ", ".join(tags[:_SHOWN]) + more


def _lacks(name: str, source: str, target: str, offered: str) -> InputError:
    return UnusableModelError(
        f"{name} does not translate {source}-{target}, but {offered}: check SRC_LAN and TRG_LAN"
    )


def candidates(source: str, target: str) -> list[str]:
    """The names to try, in order. The hub has gained and lost models since the table was made."""
    written = base_language(source), base_language(target)
    plain = plain_code(source), plain_code(target)
    own = [_OWNER + name.format(*codes) for codes in (written, plain) for name in OWN_NAMES]
    last = _OWNER + "opus-tatoeba-{}-{}".format(*plain)  # The table has few of this series.
    return list(dict.fromkeys([*own, *listed(source, target), last]))


def listed(source: str, target: str) -> list[str]:
    """The usable models that the table has for the pair, best first."""
    names = _table().get(f"{table_code(source)}-{table_code(target)}", "").split()
    return [_OWNER + (name if name.startswith("opus-") else f"opus-mt-{name}") for name in names]


def table_code(language: str) -> str:
    code = plain_code(language)
    return "nb" if code == "no" else code


@functools.cache
def _table() -> dict[str, str]:
    lines = TABLE.read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))
