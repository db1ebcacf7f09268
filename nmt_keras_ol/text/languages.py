"""Language codes as people write them."""


def language_code(language: str) -> str:
    """`fr` for `fr`, `FR-ca` and `fr_FR`."""
    return language_tag(language).partition("-")[0].strip().lower()


def language_tag(language: str) -> str:
    """As XML writes it: `fr-FR` for `fr_FR`."""
    return language.replace("_", "-")
