"""The space round a text, which its translation keeps."""


def spaced_like(source: str, translation: str) -> str:
    """Programs join strings and segments by their outer spaces and line breaks."""
    before = source[: len(source) - len(source.lstrip())]
    return before + translation.strip() + source[len(source.rstrip()) :]
