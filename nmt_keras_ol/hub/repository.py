"""Where a public model's files are: in a folder, or on the hub."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import disable_progress_bars, logging

from nmt_keras_ol.errors import InputError

CONFIG = "config.json"
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_ANSWER_SECONDS = 10
# The hub answers 401 for a name that it does not have, and some mirrors 403.
_ABSENT = (401, 403, 404)


class NoSuchModelError(InputError):
    pass


class Folder:
    """A model's files in the hub's layout. `name` is what the user calls it."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self._path = path
        self.name = name or str(path)

    def has(self, name: str) -> bool:
        return (self._path / name).is_file()

    def file(self, name: str, show_progress: bool = False) -> Path:
        if not self.has(name):
            raise InputError(f"{self.name} has no {name}")
        return self._path / name

    def read_json(self, name: str) -> dict[str, Any]:
        path = self.file(name)
        try:
            return dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise InputError(f"{path} is cut short or damaged: it is not a JSON object") from None

    def weights_name(self) -> str:
        if name := next(filter(self.has, WEIGHT_FILES), None):
            return name
        raise InputError(f"{self.name} has neither {' nor '.join(WEIGHT_FILES)}")

    def bytes_to_download(self, name: str) -> int:
        return 0


class HubRepository(Folder):
    """A model on the hub. Its files go to the hub's usual cache."""

    def __init__(self, name: str, repository: str, revision: str | None) -> None:
        self.name = name
        self._repository = repository
        self._revision = revision
        self._sizes: dict[str, int | None] = {}
        if not self.has(CONFIG):
            raise NoSuchModelError(
                f"The Hugging Face hub has no model {name}, or it is private: check MODEL_PATH"
            )

    def has(self, name: str) -> bool:
        if name not in self._sizes:
            self._sizes[name] = self._size(name)
        return self._sizes[name] is not None

    def file(self, name: str, show_progress: bool = False) -> Path:
        if not self.has(name):
            raise InputError(f"{self.name} has no {name}")
        try:
            with _hushed(show_progress):
                return Path(
                    huggingface_hub.hf_hub_download(self._repository, name, revision=self._revision)
                )
        except Exception as error:  # Each of the hub's transports has errors of its own.
            reason = error.strerror if isinstance(error, OSError) and error.errno else "cut off"
            raise InputError(
                f"The download of {name} from {self.name} failed ({reason}): run the command again"
            ) from error

    def bytes_to_download(self, name: str) -> int:
        return 0 if _cached(self._repository, name, self._revision) else self._sizes[name] or 0

    def _size(self, name: str) -> int | None:
        """Asked once only, where a download would try again for a minute."""
        url = huggingface_hub.hf_hub_url(self._repository, name, revision=self._revision)
        try:
            with _hushed(False):
                found = huggingface_hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
        except Exception as error:
            if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in _ABSENT:
                return None
            raise _UnreachableError(
                f"Cannot reach the Hugging Face hub to get {self.name}: check the network, or set "
                "MODEL_PATH to a folder that holds the model"
            ) from error
        return found.size or 0


class _UnreachableError(InputError):
    pass


def open_on_hub(name: str) -> Folder:
    """`hf://owner/model`, or with `@revision`. With no network, an earlier download will do."""
    repository, _, revision = name.removeprefix("hf://").partition("@")
    try:
        huggingface_hub.utils.validate_repo_id(repository)
    except errors.HFValidationError:
        raise InputError(f"{name} is not a name such as hf://google-t5/t5-small") from None
    try:
        return HubRepository(name, repository, revision or None)
    except _UnreachableError:
        for weights in WEIGHT_FILES:
            if path := _cached(repository, weights, revision or None):
                return Folder(path.parent, name)
        raise


def _cached(repository: str, name: str, revision: str | None) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(repository, name, revision=revision)
    return Path(found) if isinstance(found, str) else None


@contextmanager
def _hushed(show_progress: bool) -> Iterator[None]:
    """The library logs each try that fails. The caller says once what went wrong."""
    with ExitStack() as stack:
        stack.callback(logging.set_verbosity, logging.get_verbosity())
        logging.set_verbosity_error()
        if not show_progress:
            stack.enter_context(disable_progress_bars())
        yield
