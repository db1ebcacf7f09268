"""The one check of a translation against its source."""
