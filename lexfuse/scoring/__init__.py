"""Texts to tokens, tokens to matches, matches to scores: one loop, which `loop.py` lays out."""
