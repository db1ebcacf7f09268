"""Working through all tasks' cells, round by round, and saying how far it has come."""

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta

from nmt_keras_ol.experiments.cells import GridCell, Store
from nmt_keras_ol.experiments.experiment import Task
from nmt_keras_ol.experiments.pool import Pool


def run_missing(tasks: Sequence[Task], store: Store, pool: Pool) -> Iterator[str]:
    """Yields a line for the log at the start, and as each run ends."""
    started, runs_done, work_done = time.monotonic(), 0, 0
    while True:
        plans = [task.plan(store) for task in tasks]
        ready = pool.missing(cell for now, _ in plans for cell in now)
        left = pool.missing([*ready, *(cell for _, later in plans for cell in later)])
        if not runs_done:
            yield f"{len(left)} runs to make" if left else "Every run is stored: only redrawing"
            if old := sum(bool(store.made_by_other_code(cell)) for cell in left):
                yield f"Other code has made {old} of them. REUSE_OLD_RUNS=True would keep those"
        if not left:
            return
        # Timings wait until nothing else is left.
        for cell in pool.run(ready or left):
            runs_done, work_done = runs_done + 1, work_done + cell.work
            left = [other for other in left if other.key != cell.key]
            seconds = (time.monotonic() - started) * sum(c.work for c in left) / max(work_done, 1)
            yield (
                f"{runs_done}/{runs_done + len(left)} {cell.label}{_verdict(cell, store)}; "
                f"{timedelta(seconds=round(seconds))} left"
            )


def _verdict(cell: GridCell, store: Store) -> str:
    result = store[cell]
    if result.diverged:
        return f", diverged by line {len(result.hypotheses)}"
    scores = result.evaluation(cell.baseline.scoring).scores()
    return f", BLEU {scores['bleu']:.2f}" if scores else ""
