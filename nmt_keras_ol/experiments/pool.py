"""Running cells side by side: on this machine through joblib, or on a Dask cluster."""

import dataclasses
import functools
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import joblib

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments.cells import FROZEN, GridCell, Store
from nmt_keras_ol.experiments.worker import run_cell

_MOST_JOBS = 8  # Each holds TensorFlow and a model.
_CONNECT_SECONDS = 10


def frozen_twin(cell: GridCell) -> GridCell:
    label = f"{cell.label.partition(':')[0]}: frozen"
    return dataclasses.replace(cell, rule=FROZEN, label=label)


class Pool:
    def __init__(self, store: Store, jobs: int | None, dask_address: str | None = None) -> None:
        self._store = store
        self._jobs = jobs or min(joblib.cpu_count(), _MOST_JOBS)
        self._dask_address = dask_address
        with ExitStack() as stack:  # To find a wrong address before any training.
            self._connect(stack)

    def missing(self, cells: Iterable[GridCell]) -> list[GridCell]:
        """Of these and their frozen twins, one of each kind that is not stored."""
        both = (c for cell in cells for c in (frozen_twin(cell), cell) if _is_needed(c))
        return [cell for cell in {c.key: c for c in both}.values() if cell not in self._store]

    def run(self, cells: Iterable[GridCell]) -> Iterator[GridCell]:
        """Store each missing cell as it finishes, and yield it."""
        missing = self.missing(cells)
        # Frozen runs go first, since a collapse is judged against them.
        yield from self._side_by_side([cell for cell in missing if cell.is_frozen])
        missing = self.missing(missing)
        yield from self._side_by_side([cell for cell in missing if cell.purpose != "time"])
        for cell in self.missing(missing):  # Timed alone, in this process.
            self._store[cell] = run_cell(cell, cell.baseline.path.read_bytes(), None)[1]
            yield cell

    def _side_by_side(self, cells: list[GridCell]) -> Iterator[GridCell]:
        if not cells:
            return
        by_key, store = {cell.key: cell for cell in cells}, self._store
        content = functools.lru_cache(maxsize=1)(Path.read_bytes)
        # A model's cells stay together, as loading takes time; its longest ones start first.
        cells = sorted(cells, key=lambda cell: (cell.baseline.path, -cell.work))
        calls = (
            joblib.delayed(run_cell)(
                cell,
                content(cell.baseline.path),
                None if cell.is_frozen else store[frozen_twin(cell)],
            )
            for cell in cells
        )
        with ExitStack() as stack, warnings.catch_warnings():
            # joblib replaces a worker that has grown, between two runs. A crash raises an error.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            jobs = self._connect(stack)
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
            for key, result in parallel(calls):
                store[by_key[key]] = result
                yield by_key[key]

    def _connect(self, stack: ExitStack) -> int:
        """Turn joblib to the cluster, if there is one. Returns the number of jobs."""
        if not self._dask_address:
            return self._jobs
        try:
            from distributed import Client

            client = stack.enter_context(Client(self._dask_address, timeout=_CONNECT_SECONDS))
        except ImportError:
            raise InputError('DASK_ADDRESS needs Dask: pip install ".[dask]"') from None
        except (OSError, ValueError) as error:
            raise InputError(f"DASK_ADDRESS={self._dask_address}: {error}") from None
        if not client.nthreads():
            raise InputError(f"DASK_ADDRESS={self._dask_address}: the cluster has no worker")
        stack.enter_context(joblib.parallel_config("dask"))
        return -1


def _is_needed(cell: GridCell) -> bool:
    return not (cell.purpose == "time" and cell.is_frozen)
