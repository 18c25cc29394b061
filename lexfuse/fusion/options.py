"""The names of the fusion models, the default first. Standard library only, so that `--help` is quick."""

MODELS = ("anchored", "paper", "mean", "sentimerge")
