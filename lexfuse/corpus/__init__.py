"""Corpora in and out, a batch at a time, with every field unchanged."""
