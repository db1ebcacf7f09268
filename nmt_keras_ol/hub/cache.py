"""Where converted models are kept. Nothing that is learned is ever written there."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """It is in the hub's folder for what is made of its models, even without the hub's client."""
    try:
        from huggingface_hub import constants
    except ImportError:
        home = os.getenv("HF_HOME", os.getenv("XDG_CACHE_HOME", "~/.cache") + "/huggingface")
        assets = os.getenv("HF_ASSETS_CACHE", f"{home}/assets")
    else:
        assets = constants.HF_ASSETS_CACHE
    return Path(assets, "nmt-keras-ol").expanduser()
