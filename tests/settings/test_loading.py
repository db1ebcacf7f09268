from pathlib import Path

import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.settings.loading import KEYS, parse_overrides, read_config, validate
from nmt_keras_ol.settings.online import TUNED
from nmt_keras_ol.settings.starters import STARTERS, starter_config
from tests.settings.manual_tables import key_tables
from tests.support import ROOT

CONFIG = "def load_parameters():\n    return dict(\n        K=2,  # Café\n    )\n"


def settings_of(*arguments):
    return validate(parse_overrides(arguments))


def test_a_value_is_a_literal_or_else_a_string():
    parsed = parse_overrides(["K=3", "C=1e-2", "SRC_LAN=no", "LR=None", "SOURCE_FILE=a=b c.txt"])
    assert parsed == {"K": 3, "C": 0.01, "SRC_LAN": "no", "LR": None, "SOURCE_FILE": "a=b c.txt"}


def test_a_path_that_looks_like_a_number_keeps_its_name():
    assert settings_of("STORE_PATH=1e-3").files.store_path == Path("1e-3")


@pytest.mark.parametrize(
    "text", ["['training', 'sampling']", "train,translate", "[TRAIN,translate]"]
)
def test_modes_can_be_listed_in_several_ways(text):
    assert settings_of(f"MODE={text}").run.mode == ["train", "translate"]


def test_unset_online_keys_take_the_defaults_of_the_rule_chosen():
    rule = settings_of("ONLINE_OPTIMIZER=ppas", "C=7", "LR=9").online.with_tuned_defaults()
    assert (rule.online_optimizer, rule.c, rule.online_lr) == ("PPAS", 7, TUNED["PPAS"].online_lr)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("BEAM_SZIE=4", "Did you mean BEAM_SIZE"),
        ("beam_size=4", "Did you mean BEAM_SIZE"),
        ("BEAM_SIZE=0", "BEAM_SIZE=0: .*greater than 0"),
        ("BEAM_SIZE=True", "BEAM_SIZE=True"),
        ("LR=nan", "LR='nan'"),
        ("MODE=dance", "MODE='dance': .*'translate'"),
        ("ONLINE_OPTIMIZER=PSA", "'PAS'"),
        ("ENCODING=klingon", "ENCODING='klingon'"),
        ("ANNEAL_EPOCHS=(5,2)", "start must be less"),
        ("train", "not KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(argument, message):
    with pytest.raises(InputError, match=message):
        settings_of(argument)


def test_tied_embeddings_need_equal_sizes():
    with pytest.raises(InputError, match="TIE_EMBEDDINGS needs"):
        settings_of("TIE_EMBEDDINGS=True", "SOURCE_TEXT_EMBEDDING_SIZE=8")


def test_a_config_saved_on_windows_is_read(tmp_path):
    (tmp_path / "my.py").write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_config(tmp_path / "my.py") == {"K": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONFIG.replace("K=2", "K=2 2").encode(), r"my\.py, line 3"),
        (CONFIG.replace("K=2", "K=two").encode(), r"my\.py, line 3: NameError"),
        (CONFIG.encode("utf-16"), r"my\.py is not UTF-8"),
        (b"K = 2\n", "must define load_parameters"),
    ],
    ids=["syntax", "name", "utf-16", "no-function"],
)
def test_a_broken_config_gives_file_and_line(tmp_path, content, message):
    (tmp_path / "my.py").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "my.py")


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_config_holds_its_settings(tmp_path, name):
    (tmp_path / "my.py").write_text(starter_config(name))
    assert read_config(tmp_path / "my.py") == STARTERS[name][0]


def test_no_key_is_in_two_groups():
    assert len(set(KEYS)) == len(KEYS)


def test_the_manual_lists_the_keys_as_they_are():
    assert key_tables() in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
