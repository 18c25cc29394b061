"""The fusion models and what they need. Standard library only, so that `--help` is quick."""

from importlib.util import find_spec

from lexfuse.errors import LexfuseError

# The default comes first.
MODELS = ("anchored", "paper", "mean", "sentimerge")


def require_torch(task: str, instead: str = "") -> None:
    """An install for scoring alone leaves torch out."""
    if not (find_spec("torch") and find_spec("pyro")):
        remedy = "run `pip install pyro-ppl` to add both" + (f", or use {instead}" if instead else "")
        raise LexfuseError(f"{task} needs torch and Pyro, which this install lacks; {remedy}")
