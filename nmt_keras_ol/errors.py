"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file or setting that the user must correct. The message is one line that names it."""
