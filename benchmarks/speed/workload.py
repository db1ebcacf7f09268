"""What both sides of the speed benchmark do, and how they answer. Standard library only."""

import json
import sys
import time
from collections.abc import Callable

WIDTH = 512
VOCABULARY = 30_000
TOKENS = 24  # In a source and in a target, the end mark included. Also the steps of a search.
BEAM = 6
DOCUMENT = 200
TRAINING_BATCH = 50

Task = Callable[[], object]


def serve(prepare: Callable[..., Callable[[], Task]]) -> None:
    """Answer each line of standard input, `{"calls": n, **request}`, with `n` times in seconds.

    `prepare(**request)` returns a function that makes a task on new text. Only the task is timed.
    """
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        request, seconds = json.loads(line), []
        calls = request.pop("calls")
        make_task = prepare(**request)
        for _ in range(calls):
            task = make_task()
            started = time.perf_counter()
            task()
            seconds.append(time.perf_counter() - started)
        print(json.dumps(seconds), file=answers, flush=True)
