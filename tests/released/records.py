"""Opening what was recorded of a release."""

import csv
import json
import tarfile
from pathlib import Path

HERE = Path(__file__).parent


def unpack(release):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extractall(filter="data")


def stored_json(path):
    return json.loads(Path(path).read_text())


def table(path, delimiter):
    return list(csv.DictReader(Path(path).read_text().splitlines(), delimiter=delimiter))
