"""The space round a translation, and between its sentences."""


def gap_after(sentence: str) -> str:
    """What parts it from the next. Chinese and Japanese punctuation brings its own space."""
    return "" if sentence.endswith(tuple("。！？，；：、」』）")) else " "


def spaced_like(source: str, translation: str) -> str:
    """Programs join strings and segments by their outer spaces and line breaks."""
    before = source[: len(source) - len(source.lstrip())]
    return before + translation.strip() + source[len(source.rstrip()) :]
