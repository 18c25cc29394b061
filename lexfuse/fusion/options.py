"""The fusion models and what they need. Standard library only, so that `--help` is quick."""

from importlib import import_module

from lexfuse.errors import LexfuseError

# The default comes first.
MODELS = ("anchored", "paper", "mean", "sentimerge")


def require_torch(task: str, instead: str) -> None:
    """An install for scoring alone leaves torch out."""
    try:
        import_module("pyro")
    except ModuleNotFoundError as error:
        raise LexfuseError(
            f"{task} needs torch and Pyro, which this install lacks; run `pip install pyro-ppl` to add both, "
            f"or use {instead}"
        ) from error
