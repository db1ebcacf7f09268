"""Letting a long translation give way to other work, between a few sentences and the next."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from nmt_keras_ol.chunking import groups_of_similar_length

_TOKENS_BETWEEN_PAUSES = 128
_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


@contextmanager
def pausing_with(action: Callable[[], None] | None) -> Iterator[None]:
    """`action` may use the model, but must leave its weights as it found them."""
    token = _pause.set(action)
    try:
        yield
    finally:
        _pause.reset(token)


def pause() -> None:
    if action := _pause.get():
        with pausing_with(None):
            action()


def between_pauses(sentences: Iterable[str], tokens: Callable[[str], int]) -> Iterator[list[str]]:
    """All at once, if nobody can be waiting."""
    texts = list(sentences)
    if not (texts and _pause.get()):
        yield texts
        return
    groups = groups_of_similar_length(list(map(tokens, texts)), _TOKENS_BETWEEN_PAUSES)
    for number, group in enumerate(groups):
        if number:
            pause()
        yield [texts[index] for index in group]
