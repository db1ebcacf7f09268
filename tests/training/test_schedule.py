import pytest

from nmt_keras_ol.settings.training import ScheduleSettings
from nmt_keras_ol.training.schedule import learning_rate


def rates(updates, **settings):
    schedule = ScheduleSettings(lr=2.0, **settings)
    return [learning_rate(schedule, "Adam", update, per_epoch=4) for update in updates]


def test_the_rate_warms_up_holds_and_falls():
    found = rates([1, 4, 16, 24, 32, 80], warmup_epochs=1, anneal_epochs=(4, 8))
    assert found == pytest.approx([0.5, 2, 2, 1, 0.04, 0.04])


def test_linear_decay_by_epochs_waits_and_has_a_floor():
    settings = dict(lr_reduce_each_epochs=True, lr_start_reduction_on_epoch=2, min_lr=0.3)
    assert rates([8, 9, 12, 13, 99], lr_decay=1, lr_gamma=0.5, **settings) == [2, 1, 1, 0.5, 0.3]


def test_exponential_decay_compounds_each_change():
    rate, wanted = 2.0, []
    for update in range(1, 12):
        wanted.append(rate)
        if update % 3 == 0:
            rate *= 0.9 * 0.5 ** (update / 10)
    settings = dict(lr_gamma=0.9, lr_reducer_exp_base=0.5, lr_half_life=10)
    found = rates(range(1, 12), lr_decay=3, lr_reducer_type="exponential", **settings)
    assert found == pytest.approx(wanted)


def test_noam_peaks_at_the_half_life():
    found = rates([1, 51, 101, 401], lr_decay=1, lr_reducer_type="noam")
    assert found == pytest.approx([0.002, 0.1, 0.2, 0.1])
