"""The model and the language token that MODEL_PATH=opus-mt gives for a pair."""

import json
import shutil

import pytest

from benchmarks.public_models.opus_mt_table import table
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.pairs import TABLE
from nmt_keras_ol.hub.public_model import PublicModel
from tests.hub.models import write_marian
from tests.hub.test_public_model import unplug

# From English, and into it. Each of these has a model named after the pair, both ways.
PLAIN = "ar bg cs da de es et fi fr ga hi hu it mt nl ru sk sv uk"
OTHERS = {
    "el": ("en-el", "tc-big-el-en"),
    "hr": ("tc-base-en-sh >>hrv<<", "tc-big-zls-en"),
    "ja": (None, "ja-en"),
    "ko": ("tc-big-en-ko", "ko-en"),
    "lt": ("tc-big-en-lt", "tc-big-lt-en"),
    "lv": ("tc-big-en-lv", "lv-en"),
    "nb": ("tc-big-en-gmq >>nob<<", "tc-big-gmq-en"),
    "nn": ("tc-big-en-gmq >>nno<<", "tc-big-gmq-en"),
    "no": ("tc-big-en-gmq >>nob<<", "tc-big-gmq-en"),
    "pl": ("en-zlw >>pol<<", "pl-en"),
    "pt": ("tc-big-en-pt >>por<<", "roa-en"),
    "pt-BR": ("tc-big-en-pt >>pob<<", "roa-en"),
    "ro": ("en-ro", "roa-en"),
    "sl": (None, "sla-en"),
    "tr": ("tc-big-en-tr", "tr-en"),
    "zh": ("en-zh >>cmn_Hans<<", "zh-en"),
    "zh-TW": ("en-zh >>cmn_Hant<<", "zh-en"),
    "fra": ("en-fr", "fr-en"),
}
WITH_ENGLISH = {code: (f"en-{code}", f"{code}-en") for code in PLAIN.split()} | OTHERS
CHOICES = [
    *(("en", code, there) for code, (there, _) in WITH_ENGLISH.items()),
    *((code, "en", back) for code, (_, back) in WITH_ENGLISH.items()),
    ("fr", "it", "tc-big-itc-itc >>ita<<"),
    ("bg", "cs", "sla-sla >>ces<<"),
    ("es", "nb", "es-no >>nob<<"),
]
TOKENS = "ces cmn cmn_Hans cmn_Hant hbs hrv ita nno nob pob pol por srp_Latn"
SEVERAL_TARGETS = {choice.split()[0] for *_, choice in CHOICES if choice and ">>" in choice}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A model without language tokens, and one with them. Neither says what it translates."""
    root, tokens = tmp_path_factory.mktemp("opus"), [f">>{code}<<" for code in TOKENS.split()]
    made = write_marian(root / "one"), write_marian(root / "several", language_tokens=tokens)
    for folder in made:
        (folder / "tokenizer_config.json").unlink()
    return made


@pytest.fixture
def hub(mirror, folders):
    """It has every model of the table, and those that must never be chosen."""
    rows = (line.split("\t")[1] for line in TABLE.read_text().splitlines() if line[0] != "#")
    for name in {*" ".join(rows).split(), "en-mul", "en-jap", "en-sla"}:
        mirror.repositories[f"Helsinki-NLP/opus-mt-{name}"] = folders[name in SEVERAL_TARGETS]
    return mirror.repositories


def chosen(source, target):
    found = PublicModel("opus-mt", (source, target)).to_convert
    pieces = {row: piece for piece, row in found.source.hub_rows.items()}
    tokens = (pieces[found.source.rows[token]] for token in found.prefix)
    return " ".join([found.folder.name.removeprefix("hf://Helsinki-NLP/opus-mt-"), *tokens])


def test_each_pair_gets_a_usable_model_or_one_line(hub):
    for source, target, choice in CHOICES:
        if choice:
            assert chosen(source, target) == choice
        else:
            with pytest.raises(InputError, match=f"^There is no usable .* {source}-{target}.*$"):
                chosen(source, target)


@pytest.mark.parametrize(
    ("name", "target"), [("opus-mt-en-pl", "pl"), ("opus-tatoeba-en-ja", "ja")]
)
def test_a_pairs_own_model_need_not_be_in_the_table(name, target, hub, folders):
    hub[f"Helsinki-NLP/{name}"] = folders[0]
    assert chosen("en", target).endswith(f"en-{target}")


def test_the_next_best_stands_in_for_a_model_that_is_gone_or_lacks_the_language(hub, marian_folder):
    del hub["Helsinki-NLP/opus-mt-en-zlw"]
    hub["Helsinki-NLP/opus-mt-en-sla"] = marian_folder  # It says that it writes French.
    assert chosen("en", "pl") == "en-ine"


def test_a_model_whose_vocabulary_does_not_fit_is_passed_over_or_named(hub, folders, tmp_path):
    folder = shutil.copytree(folders[0], tmp_path / "broken")
    ids = json.loads((folder / "vocab.json").read_text())
    (folder / "vocab.json").write_text(json.dumps(dict([*ids.items()][::2])))
    hub["Helsinki-NLP/opus-mt-en-fr"] = hub["Helsinki-NLP/opus-mt-tc-big-en-ko"] = folder
    assert chosen("en", "fr") == "tc-big-en-fr"
    with pytest.raises(InputError, match=r"en-ko cannot be used: its vocab\.json has only \d+%"):
        chosen("en", "ko")


def test_the_table_vouches_for_a_source_that_the_model_calls_otherwise(hub, folders, tmp_path):
    folder = shutil.copytree(folders[0], tmp_path / "sh")
    (folder / "tokenizer_config.json").write_text('{"source_lang": "sh", "target_lang": "en"}')
    del hub["Helsinki-NLP/opus-mt-tc-big-zls-en"]
    hub["Helsinki-NLP/opus-mt-tc-big-sh-en"] = folder
    assert chosen("hr", "en") == "tc-big-sh-en"


def test_with_no_network_only_the_best_earlier_download_will_do(hub, monkeypatch):
    for name in ("roa-en", "ine-en"):
        PublicModel(f"hf://Helsinki-NLP/opus-mt-{name}", ("pt", "en")).download(print, False)
    unplug(monkeypatch)
    assert chosen("ro", "en") == "roa-en"
    with pytest.raises(InputError, match="Cannot reach"):
        chosen("sl", "en")


def test_the_table_is_ranked_from_scores():
    scores = """
        eng pol opus-mt-en-sla 0.6 | eng pol opus-mt-en-zlw 0.7 | eng pol opus-mt-ine-ine 0.8
        eng slv opus-mt-en-sla 0.39 | be es opus-mt-be-es 0.2 | bel spa opus-mt-zle-es 0.6
        eng zho opus-mt-en-sit 0.25 | eng zho opus-mt-en-mul 0.1 | bel bul opus-mt-sla-sla 1.0
        eng nor opus-mt-en-gem 0.7 | eng nno opus-mt-en-gmq 0.6 | eng jpn opus-mt-en-mul 0.0
    """
    columns = "source", "target", "model", "tatoeba_chrf"
    rows = (row.split() for row in scores.strip().replace("\n", "|").split("|"))
    assert table(dict(zip(columns, row, strict=True)) for row in rows) == {
        "be-es": ["opus-mt-be-es", "opus-mt-zle-es"],
        "en-nb": ["opus-mt-en-gem"],
        "en-nn": ["opus-mt-en-gmq", "opus-mt-en-gem"],
        "en-pl": ["opus-mt-en-zlw", "opus-mt-en-sla", "opus-mt-ine-ine"],
        "en-zh": ["opus-mt-en-sit"],
    }
