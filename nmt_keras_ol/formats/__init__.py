"""The files that users bring: bilingual ones, documents and glossaries. No Keras here."""
