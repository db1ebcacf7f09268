"""Tags, placeholders, numbers and capitals, which rules carry over to a translation."""
