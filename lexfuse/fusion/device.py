"""Where torch computes."""

import torch

from lexfuse.errors import LexfuseError


def choose_device(gpu: bool) -> torch.device:
    if gpu and not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise LexfuseError(f"--gpu needs a CUDA GPU, and torch {torch.__version__} {cause}; leave out --gpu")
    return torch.device("cuda" if gpu else "cpu")
