"""The attention of one sentence pair, as a grid."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from nmt_keras_ol.storage.replacing import replacing

_CELL_INCHES, _MOST_INCHES = 0.32, 30.0


def draw_attention(
    source_words: Sequence[str], target_words: Sequence[str], attention: np.ndarray, path: Path
) -> None:
    """`attention` is `(target words, source words)`."""
    width, height = (
        min(_MOST_INCHES, 3 + _CELL_INCHES * len(words)) for words in (source_words, target_words)
    )
    figure = Figure(figsize=(width + 1, height), layout="compressed")
    axes = figure.subplots()
    image = axes.imshow(attention if attention.size else [[0]], cmap="Blues", vmin=0, vmax=1)
    axes.xaxis.tick_top()
    axes.set_xticks(
        range(len(source_words)), source_words, rotation=60, ha="left", parse_math=False
    )
    axes.set_yticks(range(len(target_words)), target_words, parse_math=False)
    figure.colorbar(image, label="Share of the target word's attention", shrink=0.8)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)
