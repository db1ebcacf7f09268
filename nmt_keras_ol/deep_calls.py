"""Running code whose calls nest deeply, as importing TensorFlow and tracing a graph do."""

from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def with_room(function: Callable[..., _Result], *arguments: Any, **keywords: Any) -> _Result:
    """Call it on one large block of the interpreter's stack.

    CPython keeps frames in blocks of 16 KiB, and maps and unmaps one whenever a call crosses a
    block's end: tens of thousands of times in tracing one graph. This function claims a frame of
    512 KiB, and so gets a block of twice that, whose second half serves all its callees.
    """
    return function(*arguments, **keywords)


with_room.__code__ = with_room.__code__.replace(co_stacksize=2**16)
