"""The devices and machines that share a training."""

import json
import os

import tensorflow as tf

from nmt_keras_ol.errors import InputError


def choose_strategy(gpus: int) -> tf.distribute.Strategy:
    """Call this before TensorFlow runs anything: workers must meet first."""
    if "TF_CONFIG" in os.environ:
        try:
            if "cluster" in json.loads(os.environ["TF_CONFIG"]):
                return tf.distribute.MultiWorkerMirroredStrategy()
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The variable TF_CONFIG does not describe a cluster: {error}"
            ) from None
    if gpus == 1:
        return tf.distribute.get_strategy()
    # Logical CPU devices, if the caller has made several, stand in for GPUs.
    found = tf.config.list_logical_devices("GPU")
    devices = found or tf.config.list_logical_devices("CPU")
    if len(devices) < gpus:
        raise InputError(f"N_GPUS={gpus}, but TensorFlow sees {len(found)}")
    return tf.distribute.MirroredStrategy(devices[:gpus])


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process is the one that writes files."""
    return bool(strategy.extended.should_checkpoint) if strategy.cluster_resolver else True


def all_agree(strategy: tf.distribute.Strategy, number: int) -> bool:
    """Whether every worker has the same number."""
    if not strategy.cluster_resolver:
        return True
    numbers = strategy.gather(strategy.run(lambda: tf.constant([number])), axis=0)
    return bool(tf.reduce_all(numbers == number))
