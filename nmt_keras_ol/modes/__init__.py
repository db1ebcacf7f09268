"""What the command can do. A mode is a class: making it checks its inputs, calling it works."""

import importlib
from collections.abc import Callable

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.settings.run import Mode

_FOLDERS: dict[str, list[Mode]] = {
    "models": ["train", "average", "export"],
    "translation": ["translate", "score", "align"],
    "post_editing": ["online", "interactive"],
    "research": ["reproduce", "download", "evaluate"],
    "serving": ["serve", "backup"],
}
# Any other mode has a module of its own name.
_MODULES = {"average": "checkpoints", "export": "checkpoints", "score": "pairs", "align": "pairs"}


def planned(mode: Mode, run: Run) -> Callable[[], None]:
    """Only the modes that are asked for are imported."""
    [folder] = (folder for folder, modes in _FOLDERS.items() if mode in modes)
    module = importlib.import_module(f"{__name__}.{folder}.{_MODULES.get(mode, mode)}")
    return getattr(module, mode.capitalize())(run)
