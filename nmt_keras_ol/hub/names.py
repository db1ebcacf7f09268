"""Telling the name of a public model from the path of a checkpoint."""

import os
import re
from pathlib import Path

OPUS_MT = "opus-mt"
_ON_THE_HUB = re.compile(r"hf:[/\\]+(.*?)/?")  # pathlib collapses the two slashes.


def public_name(location: str | os.PathLike[str]) -> str | Path | None:
    """A name on the hub, or the Path of a folder in its layout. None for anything else."""
    path = Path(location)
    if match := _ON_THE_HUB.fullmatch(os.fspath(location)):
        return "hf://" + match[1].replace("\\", "/")
    if (path / "config.json").is_file():
        return path
    return OPUS_MT if str(path).lower() == OPUS_MT and not path.is_file() else None
