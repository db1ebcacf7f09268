"""What lets MODE=online resume an earlier release's run. See also `server.store.migrations`."""

from typing import Any

from pydantic import BaseModel

_LATER_KEYS = (
    "memory",
    "online_pull",
    "online_loss",
    "online_adapter",
    "protect_markup",
    "memory_neighbours",
    "memory_strength",
    "memory_terms",
)


def as_in_snapshot_names(group: BaseModel) -> dict[str, Any]:
    """A key that came later is left out while unset, so that every release finds the snapshot."""
    unset = set(_LATER_KEYS) - group.model_dump(exclude_defaults=True).keys()
    return group.model_dump(mode="json", exclude=unset)
