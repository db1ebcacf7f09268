"""The devices and machines that share a training."""

import functools
import json
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import tensorflow as tf

from nmt_keras_ol.backends.interface import Devices, Variables
from nmt_keras_ol.errors import InputError


class Replicas(Devices):
    def __init__(self, strategy: tf.distribute.Strategy) -> None:
        self._strategy = strategy
        self.count = strategy.num_replicas_in_sync
        self.is_chief = not strategy.cluster_resolver or bool(strategy.extended.should_checkpoint)

    def scope(self) -> AbstractContextManager[Any]:
        return self._strategy.scope()

    def sum_over(self, work: Callable[[tf.Tensor], Any]) -> Any:
        def on_one_replica() -> Any:
            replica = tf.distribute.get_replica_context()
            return replica.all_reduce("SUM", work(replica.replica_id_in_sync_group))

        return self._strategy.experimental_local_results(self._strategy.run(on_one_replica))[0]

    def apply(self, optimizer: Any, gradients: Sequence[tf.Tensor], weights: Variables) -> None:
        # Keras sums over the replicas, and each of them has the whole gradient already.
        self._strategy.run(lambda: optimizer.apply([g / self.count for g in gradients], weights))

    def all_agree(self, number: int) -> bool:
        if not self._strategy.cluster_resolver:
            return True
        numbers = self._strategy.gather(self._strategy.run(lambda: tf.constant([number])), axis=0)
        return bool(tf.reduce_all(numbers == number))


def choose_devices(gpus: int) -> Devices:
    if "TF_CONFIG" in os.environ:
        try:
            if "cluster" in json.loads(os.environ["TF_CONFIG"]):
                return Replicas(tf.distribute.MultiWorkerMirroredStrategy())
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The variable TF_CONFIG does not describe a cluster: {error}"
            ) from None
    if gpus == 1:
        return Replicas(tf.distribute.get_strategy()) if tf.distribute.has_strategy() else Devices()
    # Logical CPU devices, if the caller has made several, stand in for GPUs.
    found = tf.config.list_logical_devices("GPU")
    devices = found or tf.config.list_logical_devices("CPU")
    if len(devices) < gpus:
        raise InputError(f"N_GPUS={gpus}, but TensorFlow sees {len(found)}")
    return Replicas(_mirrored(*devices[:gpus]))


@functools.cache
def _mirrored(*devices: tf.config.LogicalDevice) -> tf.distribute.Strategy:
    """The one strategy of these devices. A second would number its sums as the first did."""
    return tf.distribute.MirroredStrategy(list(devices))
