"""How much the server takes at once."""

from typing import Annotated

from pydantic import Field

TEXT_CHARACTERS = 10_000
REQUEST_TEXTS, REQUEST_CHARACTERS = 200, 50_000
BODY_BYTES, UPLOAD_BYTES = 2**20, 32 * 2**20
DOCUMENT_SEGMENTS = 5_000
SEGMENT_NUMBERS = 2**31  # Splitting adds numbers to those of the file.

LimitedText = Annotated[str, Field(max_length=TEXT_CHARACTERS)]
