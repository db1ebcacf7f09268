"""Translators' file formats. Each gives its pairs, and XLIFF and PO can also be filled in."""
