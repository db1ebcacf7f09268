"""The settings that repeat corrections best and forget least: those behind docs/results.md.

    python main.py -c examples/best.py MODEL_PATH=model.keras SOURCE_FILE=a.en REFERENCE_FILE=a.fr

MEMORY=True alone gives the same. They are written out here as a start for your own tuning.
"""


def load_parameters() -> dict[str, object]:
    return dict(
        MODE="online",
        # A corrected sentence comes back as corrected, and similar ones vote for its words.
        MEMORY=True,
        MEMORY_NEIGHBOURS=8,
        MEMORY_STRENGTH=0.25,
        # A short step of fixed length toward each post-edit.
        ONLINE_OPTIMIZER="SoftPPAS",
        HYPOTHESIS_WEIGHT=0.0,
        C=0.12,
        # Against forgetting: each update goes this share of the way back to the first weights.
        ONLINE_PULL=0.02,
    )
