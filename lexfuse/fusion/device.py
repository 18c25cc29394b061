"""Where torch computes, and from which seed."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lexfuse.errors import LexfuseError


def choose_device(gpu: bool) -> torch.device:
    if gpu and not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise LexfuseError(f"--gpu needs a CUDA GPU, and torch {torch.__version__} {cause}; leave out --gpu")
    return torch.device("cuda" if gpu else "cpu")


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """The caller's own random numbers go on afterwards as if nothing had happened."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield
