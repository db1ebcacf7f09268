import json
import subprocess
import sys
from pathlib import Path

import pytest

from nmt_keras_ol.command import devices
from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.settings.loading import KEYS
from nmt_keras_ol.settings.run import MODE_HELP
from tests.support import BARE, ROOT, TINY, read, write


def test_help_lists_every_mode(command, capfd):
    with pytest.raises(SystemExit):
        command("--help")
    output = capfd.readouterr().out
    assert all(f"\n  {mode} " in output for mode in MODE_HELP)


def test_keys_lists_every_key_with_its_default(command):
    _, output, _ = command("--keys")
    assert all(f"  {key}=" in output for key in KEYS)
    assert "BEAM_SIZE=6" in output


def test_a_starter_config_is_written_used_and_never_replaced(command, refusal):
    assert command("--write-config", "real")[0] == 0
    assert "DATA_ROOT_PATH=corpus" in refusal()
    assert "config.py exists" in refusal("--write-config", "sample")


def test_the_main_job_runs_in_an_empty_folder(command):
    status, output, log = command(**TINY, **BARE, MAX_UPDATES=3, MAX_OUTPUT_TEXT_LEN_TEST=3)
    assert status == 0
    assert "Device: CPU" in log
    assert all(word in output for word in ("synthetic", "BLEU", "TER", "METEOR", "curve.png"))
    store = Path("trained_models")
    assert read(store / "translations.txt") == read(store / "online-baseline.txt")
    assert json.loads((store / "online-results.json").read_text())["synthetic"]


def test_evaluate_and_mistakes_answer_without_tensorflow(tmp_path):
    write(tmp_path / "a", ["un deux trois quatre"])
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from nmt_keras_ol.cli import main\n"
        "assert main(['MODE=evaluate', 'HYPOTHESIS_FILE=a', 'REFERENCE_FILE=a']) == 0\n"
        "assert main(['BEAM_SZIE=4']) == main(['DATA_ROOT_PATH=.']) == 2\n"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert result.returncode == 0, result.stderr


def test_the_package_runs_as_a_module():
    arguments = [sys.executable, "-m", "nmt_keras_ol", "BEAM_SZIE=4"]
    result = subprocess.run(arguments, capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == 2
    assert "BEAM_SZIE" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_a_gpu_that_tensorflow_cannot_see_gets_a_warning(tmp_path, monkeypatch, capfd):
    import tensorflow as tf

    write(tmp_path / "nvidia-smi", ["#!/bin/sh", "echo 'GPU 0: Card (UUID: 1)'"]).chmod(0o755)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [])
    monkeypatch.setenv("PATH", str(tmp_path))
    devices.start_device(Terminal(verbose=True))
    assert "Warning" not in capfd.readouterr().err  # The tests hide all GPUs on purpose.
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    devices.start_device(Terminal(verbose=True))
    log = capfd.readouterr().err
    assert "GPU 0: Card" in log
    assert ".[cuda]" in log
