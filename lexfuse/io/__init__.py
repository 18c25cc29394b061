"""Bytes, archives, encodings, tables and whole-or-nothing output: one of each, and no polars."""
