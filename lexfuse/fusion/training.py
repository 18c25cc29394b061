"""Maximising the ELBO with Adam."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyro
import torch
from pyro import poutine
from pyro.poutine.util import site_is_subsample
from torch import Tensor
from torch.distributions import kl_divergence
from torch.optim.adam import adam

from lexfuse.errors import LexfuseError
from lexfuse.fusion.anchored import Anchored, Hearing
from lexfuse.fusion.device import choose_device
from lexfuse.fusion.minibatches import Minibatch
from lexfuse.fusion.sentivae import SentiVAE
from lexfuse.progress import Progress, no_progress

# The default model has a few numbers for each lexicon, and sees all its words in each step.
ANCHORED_RATE, ANCHORED_STEPS = 0.15, 60

LEARNING_RATE = 0.03
# A round is whole passes over the batches, of at least this many steps.
STEPS_A_ROUND = 32
MAX_ROUNDS = 100
# The ELBO has levelled off once this many rounds together gain less than this many nats a label.
PATIENCE = 2
MIN_GAIN = 0.01
# Then the rate falls to nothing over these rounds, which takes the noise out of the result.
COOLING_ROUNDS = 5


@dataclass(frozen=True)
class Run:
    seed: int
    device: torch.device
    progress: Progress = no_progress

    @classmethod
    def of(cls, seed: int = 0, gpu: bool = False, progress: Progress = no_progress) -> "Run":
        return cls(seed, choose_device(gpu), progress)

    def settings(self, curve: list[float], steps: int) -> dict[str, Any]:
        return {"seed": self.seed, "device": self.device.type, "steps": steps, "elbo": [round(x, 1) for x in curve]}


def elbo(vae: SentiVAE | Anchored, words: Minibatch | Hearing) -> Tensor:
    """A one-sample estimate of the words' part of the ELBO, with the analytic KL.

    It is written out because `TraceMeanField_ELBO` waits on the GPU for each value, and so cannot run in a CUDA graph.
    """
    guide: Any = poutine.trace(vae.guide).get_trace(words)
    model: Any = poutine.trace(poutine.replay(vae.model, trace=guide)).get_trace(words)
    terms = []
    for name, site in model.nodes.items():
        if site["type"] == "sample" and not site_is_subsample(site):
            fn = site["fn"]
            term = fn.log_prob(site["value"]) if site["is_observed"] else -kl_divergence(guide.nodes[name]["fn"], fn)
            terms.append((site["scale"] * term).sum())
    return torch.stack(terms).sum()


def train_anchored(model: Anchored, hearing: Hearing, progress: Progress) -> tuple[list[float], int]:
    """Returns the ELBO at every fifth step, and the number of steps. Nothing is drawn at random."""
    rate = torch.tensor(ANCHORED_RATE, device=hearing.verdict.device)
    ascend, curve = pass_over(model, [hearing], rate), []
    with _plainly():
        for step in range(ANCHORED_STEPS):
            rate.fill_(ANCHORED_RATE * min(1, 2 * (1 - step / ANCHORED_STEPS)))
            curve.append(ascend())
            progress("training", step + 1, ANCHORED_STEPS)
    return torch.stack(curve[4::5]).tolist(), ANCHORED_STEPS


def train_published(vae: SentiVAE, batches: list[Minibatch], progress: Progress) -> tuple[list[float], int]:
    """Until the ELBO levels off. Returns its mean in each round, and the number of steps."""
    device = batches[0].alpha.device
    rate = torch.tensor(LEARNING_RATE, device=device)  # A tensor, so that a captured graph sees the cuts.
    one_pass = pass_over(vae, batches, rate)
    passes = -(-STEPS_A_ROUND // len(batches))
    label_count = sum(labels.count.sum().item() for batch in batches for labels in batch.labels.values())

    def one_round() -> float:
        mean = torch.stack([run().clone() for _ in range(passes)]).mean().item()
        if not math.isfinite(mean):
            raise LexfuseError("training diverged; try another --seed, or --model mean")
        return mean

    curve: list[float] = []
    with _plainly():
        run = _captured(one_pass) if device.type == "cuda" else one_pass
        while len(curve) < MAX_ROUNDS and not _levelled_off(curve, MIN_GAIN * label_count):
            curve.append(one_round())
            progress(f"training, ELBO {curve[-1]:,.0f}", len(curve), len(curve) + PATIENCE + COOLING_ROUNDS)
        for left in range(COOLING_ROUNDS, 0, -1):
            rate.fill_(LEARNING_RATE * (left / (COOLING_ROUNDS + 1)) ** 2)
            curve.append(one_round())
            progress(f"training, ELBO {curve[-1]:,.0f}", len(curve), len(curve) + left - 1)
    return curve, len(curve) * passes * len(batches)


def pass_over(vae: SentiVAE | Anchored, batches: Sequence[Minibatch | Hearing], rate: Tensor) -> Callable[[], Tensor]:
    """A step on each batch. A CUDA graph captures this, so it must never wait for a value or take one from the CPU."""
    ascend = _adam([each for each in vae.parameters() if each.requires_grad], rate)
    return lambda: torch.stack([ascend(elbo(vae, batch)) for batch in batches]).sum()


@contextmanager
def _plainly() -> Iterator[None]:
    """Without checks, which wait for the GPU, and on one thread: sums split over threads differ with their number."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with pyro.validation_enabled(False), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)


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
