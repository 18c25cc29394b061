"""LINE's second-order embedding (Tang et al. 2015): nodes with the same neighbours get similar vectors."""

import numpy as np
import torch
from torch import Tensor

from lexfuse.authorship.network import Edges
from lexfuse.fusion.device import seeded
from lexfuse.progress import Progress

DIMENSIONS = 100
NEGATIVES = 5
# This many edges share their negatives, which turns most of the work into small matrix products.
GROUP = 16
DRAWS_PER_EDGE = 15
MIN_STEPS, MAX_GROUPS = 300, 128
RATE = 0.08


class Sampler:
    def __init__(self, weights: np.ndarray, device: torch.device) -> None:
        self._bounds = torch.tensor(weights.cumsum() / weights.sum(), device=device)[:-1]

    def draw(self, *shape: int) -> Tensor:
        chance = torch.rand(shape, dtype=torch.float64, device=self._bounds.device)
        return torch.searchsorted(self._bounds, chance, right=True)


class NodeTable:
    """A table trained by Adagrad with one rate a row. Plain SGD diverges on hubs, which a batch hits many times."""

    def __init__(self, start: Tensor) -> None:
        self.values = start
        self._squares = torch.full([len(start)], 0.01, device=start.device)

    def __getitem__(self, nodes: Tensor) -> Tensor:
        return torch.embedding(self.values, nodes)

    def ascend(self, nodes: Tensor, gradients: Tensor, rate: float) -> None:
        nodes, gradients = nodes.flatten(), gradients.flatten(0, 1)
        self._squares.index_add_(0, nodes, gradients.norm(dim=1).square() / DIMENSIONS)
        self.values.index_add_(0, nodes, gradients.mul_(rate * self._squares[nodes, None].rsqrt()))


def embed(edges: Edges, nodes: int, seed: int, device: torch.device, progress: Progress) -> np.ndarray:
    """A vector of length 1 for each node; zeros for a node without edges."""
    if not len(edges.weight):
        return np.zeros((nodes, DIMENSIONS), np.float32)
    with seeded(seed, device):
        return _embed(edges, nodes, device, progress)


def _embed(edges: Edges, nodes: int, device: torch.device, progress: Progress) -> np.ndarray:
    sources, targets = np.append(edges.first, edges.second), np.append(edges.second, edges.first)
    weights = np.tile(edges.weight, 2)
    degrees = np.bincount(sources, weights, nodes)
    by_weight, by_degree = Sampler(weights, device), Sampler(degrees**0.75, device)
    ends = torch.tensor(np.stack([sources, targets], 1), device=device)

    own = NodeTable(torch.randn(nodes, DIMENSIONS, device=device) / DIMENSIONS)
    context = NodeTable(torch.zeros_like(own.values))
    draws = DRAWS_PER_EDGE * len(edges.weight)
    groups = int(np.clip(draws // (MIN_STEPS * GROUP), 4, MAX_GROUPS))
    steps = max(MIN_STEPS, draws // (groups * GROUP))
    for step in range(steps):
        progress("Embedding the network", step, steps)
        source, target = torch.embedding(ends, by_weight.draw(groups, GROUP)).unbind(2)
        _step(own, context, source, target, by_degree.draw(groups, NEGATIVES), RATE * (1 - step / steps))
    return torch.nn.functional.normalize(own.values).cpu().numpy() * (degrees > 0)[:, None]


def _step(own: NodeTable, context: NodeTable, source: Tensor, target: Tensor, noise: Tensor, rate: float) -> None:
    """Climb log σ(u·c) + Σ log σ(-u·n), for an edge from u to c and the nodes n drawn at random."""
    u, c, n = own[source], context[target], context[noise]
    pull = (-(u * c).sum(2, keepdim=True)).sigmoid()
    push = -(u @ n.mT).sigmoid()
    context.ascend(target, pull * u, rate)
    context.ascend(noise, push.mT @ u, rate)
    own.ascend(source, (push @ n).addcmul_(pull, c), rate)
