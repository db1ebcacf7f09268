"""One profile's weights on disk, at some points of its journal. Any of them may be deleted."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage import Snapshots


class Point(NamedTuple):
    """Undoing only ever lowers the count, so a point whose count still holds is still true."""

    updates: int = 0
    last_id: int = 0


class SnapshotFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def restore(self, variables: Sequence[Any], count_up_to: Callable[[int], int]) -> Point | None:
        """Put the newest true snapshot into the variables, and delete the untrue ones after it."""
        for leftover in self._folder.glob(".*.partial.zip"):
            leftover.unlink()
        for point in reversed(self._points()):
            try:
                if count_up_to(point.last_id) == point.updates:
                    Snapshots(self._path(point), variables).restore()
                    return point
            except InputError:
                pass  # Damaged. The journal gives the same weights, only later.
            self._path(point).unlink()
        return None

    def write(self, point: Point, values: Sequence[Any]) -> None:
        """Older ones are thinned to gaps that grow with age, so that few are kept."""
        Snapshots(self._path(point), values).write(point._asdict())
        points = [Point(), *self._points()]
        for place in reversed(range(1, len(points) - 1)):
            older, newer = points[place - 1].updates, points[place + 1].updates
            if newer - older <= max(points[-1].updates - newer, 16):
                self._path(points.pop(place)).unlink()

    def _points(self) -> list[Point]:
        names = (re.fullmatch(r"(\d+)-(\d+)", path.stem) for path in self._folder.glob("*.zip"))
        return sorted(Point(*map(int, name.groups())) for name in names if name)

    def _path(self, point: Point) -> Path:
        return self._folder / f"{point.updates}-{point.last_id}.zip"
