import os
import pickle

import numpy as np
import pytest

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.tensors import read_tensors

LAYOUTS = ["zip", "legacy", "safetensors"]


def save(tensors, layout, folder):
    import safetensors.torch
    import torch

    if layout == "safetensors":
        copies = {name: tensor.detach().contiguous().clone() for name, tensor in tensors.items()}
        safetensors.torch.save_file(copies, folder / "model.safetensors")
        return folder / "model.safetensors"
    path = folder / "pytorch_model.bin"
    torch.save(tensors, path, _use_new_zipfile_serialization=layout == "zip")
    return path


def some_tensors(dtype="float32"):
    import torch

    torch.manual_seed(0)
    tensors = torch.nn.Linear(5, 7).to(getattr(torch, dtype)).state_dict()
    tensors["tied"] = tensors["weight"]
    tensors["view"] = tensors["weight"].T[1:, ::2]
    tensors["parameter"] = torch.nn.Parameter(torch.randn(3))
    tensors["positions"] = torch.arange(4)
    return tensors


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_reads_what_torch_wrote(layout, dtype, tmp_path):
    tensors = some_tensors(dtype)
    found = read_tensors(save(tensors, layout, tmp_path))
    assert found.keys() == tensors.keys()
    for name, tensor in tensors.items():
        np.testing.assert_array_equal(found[name], tensor.detach().float().numpy(), strict=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_is_cut_anywhere_is_refused(layout, tmp_path):
    path = save(some_tensors(), layout, tmp_path)
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 37), len(whole) - 1]:
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            read_tensors(path)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("layout", ["zip", "legacy", "pickle"])
def test_no_code_in_the_file_is_run(layout, tmp_path):
    path = save({"weight": MakesAFolder()}, layout, tmp_path)
    if layout == "pickle":
        path.write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(InputError, match=r"more than tensors \(\w+\.mkdir\)"):
        read_tensors(path)
    assert not (tmp_path / "made").exists()
