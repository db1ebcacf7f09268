"""How long an experiment will take: its work, at known rates, scaled to this machine's speed."""

import math
import time
from collections.abc import Iterable
from typing import NamedTuple

import joblib
import numpy as np

from nmt_keras_ol.experiments.cells import GridCell
from nmt_keras_ol.settings.loading import Settings

# Seconds on one core of an AMD EPYC (Zen 5), with recurrent networks. A rate for a token is a fixed
# part, and a part for each million weights.
_TRAINING_A_TOKEN, _SEARCHING_A_TOKEN = (140e-6, 75e-6), (450e-6, 110e-6)
_STARTING_A_TRAINING, _STARTING_A_RUN = 20, 5  # Mostly the tracing of graphs
_PROBES_A_SECOND, _PROBE_SECONDS = 223_000, 2.0
_CHARACTERS_IN_A_TOKEN = {"characters": 1, "moses": 5, "none": 5}  # A subword has about 4.


class Workload(NamedTuple):
    """The cost of one task's work, in seconds on one core of that machine."""

    settings: Settings
    weights: float  # Those that each token is multiplied with

    def training(self, targets: list[int], development: int) -> float:
        """One training, if it does not stop early. The lengths are in characters."""
        loop = self.settings.training
        per_epoch = math.ceil(
            len(targets) / (loop.batch_size * self.settings.update.accumulate_gradients)
        )
        updates = min(loop.max_epoch * per_epoch, loop.max_updates or math.inf)
        period = loop.eval_each * (per_epoch if loop.eval_each_epochs else 1)
        validations = max(1, (updates - (loop.start_eval_on_epoch - 1) * per_epoch) // period)
        return (
            _STARTING_A_TRAINING
            + self._seconds(_TRAINING_A_TOKEN, sum(targets) * updates / per_epoch)
            + self._seconds(_SEARCHING_A_TOKEN, development * validations)
        )

    def runs(self, cells: Iterable[GridCell]) -> list[float]:
        return [_STARTING_A_RUN + self._seconds(_SEARCHING_A_TOKEN, cell.work) for cell in cells]

    def _seconds(self, rate: tuple[float, float], characters: float) -> float:
        length = _CHARACTERS_IN_A_TOKEN.get(self.settings.vocabulary.tokenization_method, 4)
        return characters / length * (rate[0] + rate[1] * self.weights / 1e6)


def weights_of_a_new_model(settings: Settings) -> int:
    """Roughly how many weights a token is multiplied with, without building the network."""
    network = settings.network
    if network.is_transformer:
        encoder, decoder = 12 * network.transformer_size**2, 16 * network.transformer_size**2
    else:
        encoder, decoder = 16 * network.encoder_hidden_size**2, 28 * network.decoder_hidden_size**2
    output = (settings.vocabulary.sizes[1] or 30_000) * network.embedding_sizes[1]
    return encoder * network.n_layers_encoder + decoder * network.n_layers_decoder + output


def forecast(trainings: list[float], runs: list[float], jobs: int | None) -> str:
    """A sentence for the log. It takes a moment to measure the speed of one core."""
    cores, slowness = min(joblib.cpu_count(), 8), _slowness()
    training = slowness * sum(trainings) / cores**0.6  # A second core adds about a half.
    online = slowness * sum(runs) / max(1, min(jobs or cores, joblib.cpu_count(), len(runs)))
    return (
        f"This will take about {_spoken(training + online)} on this machine's CPU: "
        f"{_spoken(training)} to train, and {_spoken(online)} for the online runs. It takes "
        "longer if the grid widens, and less long if a training stops early"
    )


def _slowness() -> float:
    """This core's time over that machine's. The product is too small to get a second thread."""
    matrix, probes = np.ones((48, 48), np.float32), 0
    end = time.perf_counter() + _PROBE_SECONDS
    while time.perf_counter() < end:
        np.tanh(matrix @ matrix)
        probes += 1
    return _PROBES_A_SECOND * _PROBE_SECONDS / max(probes, 1)


def _spoken(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds > 180 else f"{round(seconds, -1):.0f} seconds"
