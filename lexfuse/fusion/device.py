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
    """Seeds the CPU's generator, which starts the weights, and the device's. Both go on afterwards as they were."""
    on_gpu = device.type == "cuda"
    with torch.random.fork_rng([device] if on_gpu else []):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield
