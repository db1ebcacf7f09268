"""MODE=backup."""

import time

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.store.integrity import back_up
from nmt_keras_ol.server.store.layout import SERVER_FOLDER, journals_in


class Backup:
    def __init__(self, run: Run) -> None:
        self._store = store = run.files.store_path
        if not journals_in(store / SERVER_FOLDER):
            raise InputError(f"No server has stored anything in {store}: set its STORE_PATH")
        dated = store.resolve().with_name(
            f"{store.resolve().name}-{time.strftime('%Y%m%d-%H%M%S')}"
        )
        self._copy = run.files.output_file or dated
        if self._copy.exists():
            raise InputError(f"{self._copy} exists: move it away, or set another OUTPUT_FILE")
        if self._copy.resolve().is_relative_to((store / SERVER_FOLDER).resolve()):
            raise InputError(f"{self._copy} is in the store itself: set another OUTPUT_FILE")

    def __call__(self) -> None:
        back_up(self._store, self._copy)
        print(f"Backed up to {self._copy}. To restore it, serve with STORE_PATH={self._copy}")
