"""Several devices, and several workers on this machine, against one device."""

import json
import socket
from contextlib import ExitStack

import numpy as np
import pytest

from nmt_keras_ol.cli import main
from tests.support import (
    BARE,
    BRIEF,
    TINY,
    arguments,
    distance,
    output_of,
    run_python,
    stored_weights,
    write,
    write_corpus,
)

MAIN = (
    "import sys; from nmt_keras_ol.cli import main; import tensorflow as tf\n"
    "tf.config.optimizer.set_experimental_options(dict(disable_meta_optimizer=True))\n"
    "sys.exit(any(map(main, {!r})))"
)
TWO_DEVICES = (
    "import nmt_keras_ol, tensorflow as tf; [cpu] = tf.config.list_physical_devices('CPU')\n"
    "halves = [tf.config.LogicalDeviceConfiguration()] * 2\n"
    "tf.config.set_logical_device_configuration(cpu, halves)\n"
)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The arguments of a short run, and the weights that one device reaches."""
    folder = tmp_path_factory.mktemp("alone")
    # 33 pairs: the last batch has one, so a device is left without any.
    keys = TINY | dict(MODE="train", DATA_ROOT_PATH=write_corpus(folder, train=33), MAX_EPOCH=1)
    keys |= BARE | dict(OPTIMIZER="SGD", MOMENTUM=0.9, LR=0.3, CLIP_C=1, WEIGHT_DECAY=0.01)
    config = write(folder / "empty.py", ["def load_parameters(): return {}"])
    argv = ["-c", str(config), *arguments(**keys, **BRIEF)]
    assert main([*argv, f"STORE_PATH={folder}"]) == 0
    return argv, stored_weights(folder / "model.keras")


@pytest.fixture(scope="module")
def on_two_devices(alone, tmp_path_factory):
    """The weights of that run, and of one with noise, dropout and batch statistics."""
    folder = tmp_path_factory.mktemp("two")
    random = arguments(USE_NOISE=True, RECURRENT_DROPOUT_P=0.1)
    random += arguments(USE_BATCH_NORMALIZATION=True, BATCH_NORMALIZATION_MODE=0)
    runs = {folder / "same": [], folder / "random": random}
    argvs = [[*alone[0], "N_GPUS=2", f"STORE_PATH={store}", *more] for store, more in runs.items()]
    output_of(run_python(TWO_DEVICES + MAIN.format(argvs)))
    return [stored_weights(store / "model.keras") for store in runs]


def test_two_devices(alone, on_two_devices):
    assert distance(on_two_devices[0], alone[1]) < 1e-3


def test_two_devices_also_train_with_noise_dropout_and_batch_statistics(on_two_devices):
    assert all(np.isfinite(weight).all() for weight in on_two_devices[1])


def test_two_workers(alone, tmp_path):
    argv, wanted = alone
    with ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in free]}
    with ExitStack() as stack:
        workers = []
        for index in range(2):
            role = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            workers.append(
                run_python(
                    MAIN.format([[*argv, "STORE_PATH=."]]), TF_CONFIG=role, no_proxy="127.0.0.1"
                )
            )
            stack.callback(workers[-1].kill)
        for worker in workers:
            output_of(worker)
    assert distance(stored_weights(tmp_path / "model.keras"), wanted) < 1e-3


def test_more_gpus_than_there_are_is_refused(alone, refusal):
    assert "N_GPUS=2, but TensorFlow sees 0" in refusal(*alone[0], N_GPUS=2)
