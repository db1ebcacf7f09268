"""Glossary files, as clients and translators save them."""
