"""Language codes as people write them."""


def language_code(language: str) -> str:
    """`fr` for `fr`, `FR-ca` and `fr_FR`."""
    return language.replace("_", "-").partition("-")[0].lower()
