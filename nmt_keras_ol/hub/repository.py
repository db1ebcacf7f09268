"""A public model's files on the Hugging Face hub."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import disable_progress_bars, logging

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.description import Description, describe
from nmt_keras_ol.hub.folder import CONFIG, WEIGHT_FILES, Folder, UnusableModelError
from nmt_keras_ol.hub.pairs import candidates, listed

_ANSWER_SECONDS = 10
# The hub answers 401 for a name that it does not have, and some mirrors 403.
_ABSENT = (401, 403, 404)


class UnreachableError(InputError):
    """The hub does not answer."""


class HubRepository(Folder):
    """A model on the hub. Its files go to the hub's usual cache."""

    def __init__(self, name: str, repository: str, revision: str | None) -> None:
        self.name = name
        self._repository = repository
        self._revision = revision
        self._listings: dict[str, huggingface_hub.HfFileMetadata | None] = {}
        if not self.has(CONFIG):
            raise UnusableModelError(
                f"The Hugging Face hub has no model {name}, or it is private: check MODEL_PATH"
            )

    def has(self, name: str) -> bool:
        return self._listing(name) is not None

    def file(self, name: str, show_progress: bool = False) -> Path:
        """The path of a file, which is downloaded unless the cache has it intact."""
        if not (listing := self._listing(name)):
            raise InputError(f"{self.name} has no {name}")
        path = self._download(name, show_progress, anew=False)
        return path if _is_intact(path, listing) else self._download(name, show_progress, anew=True)

    def bytes_to_download(self, name: str) -> int:
        listing, path = self._listing(name), _cached(self._repository, name, self._revision)
        size = (listing and listing.size) or 0
        return 0 if path and path.stat().st_size == size else size

    def _download(self, name: str, show_progress: bool, anew: bool) -> Path:
        try:
            with _hushed(show_progress):
                return Path(
                    huggingface_hub.hf_hub_download(
                        self._repository, name, revision=self._revision, force_download=anew
                    )
                )
        except Exception as error:  # Each of the hub's transports has errors of its own.
            reason = error.strerror if isinstance(error, OSError) and error.errno else "cut off"
            raise InputError(
                f"The download of {name} from {self.name} failed ({reason}): run the command again"
            ) from error

    def _listing(self, name: str) -> huggingface_hub.HfFileMetadata | None:
        """The hub's facts on a file, asked for once, where a download would retry for a minute."""
        if name in self._listings:
            return self._listings[name]
        url = huggingface_hub.hf_hub_url(self._repository, name, revision=self._revision)
        try:
            with _hushed(False):
                found = huggingface_hub.get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
        except Exception as error:
            if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in _ABSENT:
                return self._listings.setdefault(name)
            raise UnreachableError(
                f"Cannot reach the Hugging Face hub to get {self.name}: check the network, or set "
                "MODEL_PATH to a folder that holds the model"
            ) from error
        return self._listings.setdefault(name, found)


def _is_intact(path: Path, listing: huggingface_hub.HfFileMetadata) -> bool:
    """Whether a file has the hub's tag: the SHA-256 of a large one, Git's hash of a small one."""
    tag, size = listing.etag or "", path.stat().st_size
    if len(tag) not in (40, 64):
        return listing.size in (None, size)
    digest = hashlib.sha256() if len(tag) == 64 else hashlib.sha1(b"blob %d\0" % size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == tag


def open_on_hub(name: str) -> Folder:
    """`hf://owner/model`, or with `@revision`. With no network, an earlier download will do."""
    repository, _, revision = name.removeprefix("hf://").partition("@")
    try:
        huggingface_hub.utils.validate_repo_id(repository)
    except errors.HFValidationError:
        raise InputError(f"{name} is not a name such as hf://google-t5/t5-small") from None
    try:
        return HubRepository(name, repository, revision or None)
    except UnreachableError:
        if folder := downloaded(name):
            return folder
        raise


def best_opus_mt(source: str, target: str) -> Description:
    """The first of the candidates that the hub has, and that translates this pair."""
    known, faults = listed(source, target), {}
    for name in candidates(source, target):
        try:
            return describe(open_on_hub(name), (source, target))
        except UnusableModelError as fault:
            faults[name] = fault
        except UnreachableError:  # A lesser model must not be chosen for that.
            if known and (folder := downloaded(known[0])):
                return describe(folder, (source, target))
            raise
    reason = faults[known[0]] if known else "Check SRC_LAN and TRG_LAN, or train a model"
    raise InputError(f"There is no usable OPUS-MT model of {source}-{target}. {reason}")


def downloaded(name: str) -> Folder | None:
    """The model as the hub's cache has it."""
    repository, _, revision = name.removeprefix("hf://").partition("@")
    paths = (_cached(repository, weights, revision or None) for weights in WEIGHT_FILES)
    return next((Folder(path.parent, name) for path in paths if path), None)


def _cached(repository: str, name: str, revision: str | None) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(repository, name, revision=revision)
    return Path(found) if isinstance(found, str) else None


@contextmanager
def _hushed(show_progress: bool) -> Iterator[None]:
    """Silence the hub's client, which logs each failed try. The caller says what went wrong."""
    with ExitStack() as stack:
        stack.callback(logging.set_verbosity, logging.get_verbosity())
        logging.set_verbosity_error()
        if not show_progress:
            stack.enter_context(disable_progress_bars())
        yield
