"""Which model MODEL_PATH=opus-mt means for a pair of languages."""

import functools
from pathlib import Path

from nmt_keras_ol.hub.pairs import plain_code
from nmt_keras_ol.text.languages import base_language

TABLE = Path(__file__).with_name("opus_mt.tsv")  # By benchmarks/public_models/opus_mt_table.py
OWN_NAMES = ("opus-mt-{}-{}", "opus-mt-tc-big-{}-{}")
_OWNER = "hf://Helsinki-NLP/"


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
