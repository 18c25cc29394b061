"""Maximising the ELBO with Adam, until it levels off."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import pyro
import torch
from pyro import poutine
from torch import Tensor
from torch.distributions import kl_divergence
from torch.optim.adam import adam

from lexfuse.errors import LexfuseError
from lexfuse.fusion.batches import Batch
from lexfuse.fusion.sentivae import SentiVAE
from lexfuse.progress import Progress

LEARNING_RATE = 0.03
# A round is whole passes over the batches, of at least this many steps.
STEPS_A_ROUND = 32
MAX_ROUNDS = 100
# The ELBO has levelled off once this many rounds together gain less than this many nats a label.
PATIENCE = 2
MIN_GAIN = 0.01
# Then the rate falls to nothing over these rounds, which takes the noise out of the result.
COOLING_ROUNDS = 5
# One round's estimate of the ELBO is off by about half a percent, so the last is made from several.
MEASURING_ROUNDS = 5


def elbo(vae: SentiVAE, batch: Batch) -> Tensor:
    """A one-sample estimate of a batch's part of the ELBO, with the analytic KL.

    It is written out because `Trace_ELBO` waits on the GPU for each value, and so cannot run in a CUDA graph.
    """
    guide: Any = poutine.trace(vae.guide).get_trace(batch)
    model: Any = poutine.trace(poutine.replay(vae.model, trace=guide)).get_trace(batch)
    z = guide.nodes["z"]
    total = -(z["scale"] * kl_divergence(z["fn"], model.nodes["z"]["fn"])).sum()
    for name in model.observation_nodes:
        x = model.nodes[name]
        total = total + (x["scale"] * x["fn"].log_prob(x["value"])).sum()
    return total


def train(vae: SentiVAE, batches: list[Batch], progress: Progress) -> tuple[list[float], int]:
    """Fit the networks. Returns the mean ELBO of each round, and the number of steps."""
    device = batches[0].alpha.device
    rate = torch.tensor(LEARNING_RATE, device=device)  # A tensor, so that a captured graph sees the cuts.
    ascend = _adam(list(vae.parameters()), rate)
    passes = -(-STEPS_A_ROUND // len(batches))
    label_count = sum(labels.count.sum().item() for batch in batches for labels in batch.labels.values())

    def one_pass() -> Tensor:
        return torch.stack([ascend(elbo(vae, batch)) for batch in batches]).sum()

    def one_round() -> float:
        mean = torch.stack([run().clone() for _ in range(passes)]).mean().item()
        if not math.isfinite(mean):
            raise LexfuseError("training diverged; try another --seed, or --model mean")
        return mean

    curve: list[float] = []
    with pyro.validation_enabled(False):
        run = _captured(one_pass) if device.type == "cuda" else one_pass
        while len(curve) < MAX_ROUNDS and not _levelled_off(curve, MIN_GAIN * label_count):
            curve.append(one_round())
            progress(f"training, ELBO {curve[-1]:,.0f}", len(curve), len(curve) + PATIENCE + COOLING_ROUNDS)
        for left in range(COOLING_ROUNDS, 0, -1):
            rate.fill_(LEARNING_RATE * (left / (COOLING_ROUNDS + 1)) ** 2)
            curve.append(one_round())
            progress(f"training, ELBO {curve[-1]:,.0f}", len(curve), len(curve) + left - 1)
        rate.fill_(0)
        curve[-1] = fmean(one_round() for _ in range(MEASURING_ROUNDS))
    return curve, len(curve) * passes * len(batches)


def _levelled_off(curve: list[float], min_gain: float) -> bool:
    return len(curve) > PATIENCE and max(curve[-PATIENCE:]) - max(curve[:-PATIENCE]) < min_gain


def _adam(parameters: list[Tensor], rate: Tensor) -> Callable[[Tensor], Tensor]:
    """Torch's Adam in its functional form: the class imports the compiler, which takes as long as training."""
    means, squares = ([torch.zeros_like(each) for each in parameters] for _ in range(2))
    steps = [torch.zeros_like(rate) for _ in parameters]
    step = partial(adam, beta1=0.9, beta2=0.99, eps=1e-8, weight_decay=0.0, amsgrad=False, maximize=True, fused=True)

    def ascend(objective: Tensor) -> Tensor:
        gradients = [each.contiguous() for each in torch.autograd.grad(objective, parameters, materialize_grads=True)]
        with torch.no_grad():
            step(parameters, gradients, means, squares, [], steps, lr=rate)
        return objective.detach()

    return ascend


def _captured(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """The step as one CUDA graph: its kernels are so small that launching them is nearly all its time."""
    warm_up = torch.cuda.Stream()
    warm_up.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(warm_up):
        step()
    torch.cuda.current_stream().wait_stream(warm_up)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        value = step()

    def replay() -> Tensor:
        graph.replay()
        return value

    return replay
