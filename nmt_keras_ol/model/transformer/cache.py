"""What a search keeps of the tokens so far.

Copying each hypothesis's keys and values whenever the beam is reordered would take much of a step.
So they stay where they were written, in the order of time and then of the beam's slots. Each
hypothesis attends to all those of its sentence, with any but its ancestors' hidden.
"""

from typing import NamedTuple

from keras import ops

from nmt_keras_ol.model.network import BySentence
from nmt_keras_ol.model.products import Tensor


class KeysAndValues(NamedTuple):
    """What attention reads. Each is `(sentences or rows, heads, tokens, head_size)`."""

    keys: Tensor
    values: Tensor


class Cache(NamedTuple):
    by_block: BySentence  # Of a `KeysAndValues` for each block, with steps · width tokens
    is_ancestor: Tensor  # (rows, steps · width)


class FixedCache(Cache):
    """A cache with room for all steps from the start, where a plain one grows."""

    __slots__ = ()


class Past(NamedTuple):
    """One block's part of the cache, at one step."""

    seen: KeysAndValues
    start: Tensor | None  # Where this step's tokens go


def extended(past: Tensor, present: Tensor, axis: int, start: Tensor | None) -> Tensor:
    """`past` with `present` at `start`, or at its end if that is None."""
    if start is None:
        return ops.concatenate([past, present], axis=axis)
    return ops.slice_update(past, [start if n == axis else 0 for n in range(past.ndim)], present)
