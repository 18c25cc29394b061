"""Texts to tokens, tokens to matches, matches to scores, in polars."""
