import pytest

from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.model_defaults import DEFAULTS, ModelDefaults
from nmt_keras_ol.settings.online import TUNED

OWN = ModelDefaults(
    keys={"ONLINE_OPTIMIZER": "Adam", "BEAM_SIZE": 3, "MEMORY_STRENGTH": 2.0},
    rules={"Adam": {"ONLINE_LR": 0.5}, "PAS": {"ONLINE_LR": 0.25, "C": 7.0}},
    rules_with_memory={"Adam": {"ONLINE_LR": 0.125, "ONLINE_PULL": 0.75}},
    training_rates={"Adam": 0.0625},
)


def rule(**keys):
    return validate(keys).for_model(OWN).online.with_tuned_defaults().describe()


def test_unset_keys_take_the_models_values():
    settings = validate({"BEAM_SIZE": None}).for_model(OWN)
    assert (settings.search.beam_size, settings.search.memory_strength) == (3, 2.0)
    assert settings.schedule.lr == 0.0625
    assert rule() == "Adam ONLINE_LR=0.5"
    assert rule(MEMORY=True) == "Adam ONLINE_LR=0.125 ONLINE_PULL=0.75 MEMORY=True"
    assert rule(ONLINE_OPTIMIZER="PAS", MEMORY=True).startswith("PAS ONLINE_LR=0.25 C=7.0")


def test_keys_that_are_set_win_even_at_the_usual_default():
    settings = validate({"BEAM_SIZE": 6, "LR": 0.001}).for_model(OWN)
    assert (settings.search.beam_size, settings.schedule.lr) == (6, 0.001)
    assert rule(ONLINE_OPTIMIZER="SoftPPAS", C=0.5).startswith("SoftPPAS ONLINE_LR=0.01 C=0.5")


def test_the_beam_is_wide_enough_for_n_best():
    assert validate({"N_BEST": 5}).for_model(OWN).search.beam_size == 5


def test_a_model_that_was_trained_here_changes_nothing():
    settings = validate({"MEMORY": True})
    assert settings.for_model(ModelDefaults()) == settings


@pytest.mark.parametrize("kind", DEFAULTS)
def test_the_public_models_values_are_valid_and_cover_every_rule(kind):
    defaults = ModelDefaults(**DEFAULTS[kind])
    assert defaults.rules.keys() == TUNED.keys() >= defaults.rules_with_memory.keys()
    for keys in (defaults.keys, *defaults.rules.values(), *defaults.rules_with_memory.values()):
        settings = validate(keys)
        stated = settings.search.model_dump(by_alias=True) | settings.online.model_dump(
            by_alias=True
        )
        assert keys.items() <= stated.items()
