"""A model's weights as NumPy arrays, from safetensors or from either layout of `torch.save`."""

import collections
import pickle
import struct
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np
import safetensors
from numpy.typing import NDArray

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.folder import damaged

Tensors = Mapping[str, NDArray[np.float32]]

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGE_TYPES = {
    "FloatStorage": np.float32,
    "HalfStorage": np.float16,
    "BFloat16Storage": ml_dtypes.bfloat16,
    "DoubleStorage": np.float64,
    "LongStorage": np.int64,
    "IntStorage": np.int32,
    "ByteStorage": np.uint8,
    "BoolStorage": np.bool_,
}


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype


class _View(NamedTuple):
    """A tensor, before its storage is read. All is counted in elements."""

    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def of(self, data: bytes) -> NDArray[np.float32]:
        dtype = self.storage.dtype
        strides = [stride * dtype.itemsize for stride in self.strides]
        # NumPy refuses a view that reaches outside its buffer.
        view = np.ndarray(self.shape, dtype, data, self.offset * dtype.itemsize, strides)
        return view.astype(np.float32, copy=False)


class _ForeignObjectError(pickle.UnpicklingError):
    pass


class _TensorUnpickler(pickle.Unpickler):
    """A pickle can call whatever it names. Here it can name only stand-ins for tensors."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _STORAGE_TYPES:
            return name
        admitted: dict[str, Callable[..., Any]] = {
            "collections.OrderedDict": collections.OrderedDict,
            "torch._utils._rebuild_tensor_v2": lambda *arguments: _View(*arguments[:4]),
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
        }
        if f"{module}.{name}" not in admitted:
            raise _ForeignObjectError(f"{module}.{name}")
        return admitted[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> _Storage:
        _, storage_type, key, *_ = pid
        return _Storage(key, np.dtype(_STORAGE_TYPES[storage_type]))


def read_tensors(path: Path) -> Tensors:
    try:
        if path.suffix == ".safetensors":
            with safetensors.safe_open(path, "numpy") as file:
                names = file.keys()
                return {name: file.get_tensor(name).astype(np.float32) for name in names}
        with path.open("rb") as stream:
            views, data = _read_zip(stream) if zipfile.is_zipfile(path) else _read_legacy(stream)
        return {name: view.of(data[view.storage.key]) for name, view in views.items()}
    except _ForeignObjectError as error:
        raise InputError(f"{path} holds more than tensors ({error}), so it is not read") from None
    except OSError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise damaged(path) from error


def _read_zip(stream: IO[bytes]) -> tuple[dict[str, _View], dict[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        [index] = [name for name in archive.namelist() if name.endswith("/data.pkl")]
        with archive.open(index) as member:
            views = _TensorUnpickler(member).load()
        keys = {view.storage.key for view in views.values()}
        return views, {key: archive.read(f"{index.removesuffix('.pkl')}/{key}") for key in keys}


def _read_legacy(stream: IO[bytes]) -> tuple[dict[str, _View], dict[str, bytes]]:
    """Five pickles, then each storage's length and bytes."""
    pickles = _pickles(stream)
    if next(pickles) != _LEGACY_MAGIC:
        raise ValueError("not a file of torch.save")
    _version, _machine, views, keys = (next(pickles) for _ in range(4))
    dtypes, data = dict(view.storage for view in views.values()), {}
    for key in keys:
        [count] = struct.unpack("<q", stream.read(8))
        data[key] = stream.read(count * dtypes[key].itemsize)
    return views, data


def _pickles(stream: IO[bytes]) -> Iterator[Any]:
    while True:
        yield _TensorUnpickler(stream).load()
