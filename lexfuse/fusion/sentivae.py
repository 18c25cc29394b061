"""SentiVAE (Hoyle et al. 2019), in the paper's symbols."""

import pyro
import pyro.distributions as dist
import torch
from pyro import poutine
from torch import Tensor, nn

from lexfuse.fusion.emissions import Emission
from lexfuse.fusion.minibatches import Minibatch
from lexfuse.fusion.prior import NEGATIVE, POSITIVE

HIDDEN_UNITS = 32


def _decoder(outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(3, HIDDEN_UNITS), nn.ELU(), nn.Linear(HIDDEN_UNITS, outputs))


class Encoder(nn.Module):
    """From the numbers of a lexicon's distinct labels to their pseudocounts ω."""

    def __init__(self, emission: Emission) -> None:
        super().__init__()
        self.inputs = nn.Buffer(torch.tensor(emission.inputs, dtype=torch.float32))
        hidden, output = nn.Linear(self.inputs.shape[1], HIDDEN_UNITS), nn.Linear(HIDDEN_UNITS, 3)
        self.g = nn.Sequential(hidden, nn.ELU(), output)
        # Begin with the axes the right way round, so that no seed settles with two of them swapped.
        with torch.no_grad():
            output.weight.mul_(0.1)
            output.bias.zero_()
            for axis, sign in (POSITIVE, 1), (NEGATIVE, -1):
                hidden.weight[axis] = sign * 3 * torch.tensor(emission.leaning)
                hidden.bias[axis], output.weight[axis, axis] = 0, 1

    def forward(self, labels: Tensor) -> Tensor:
        return self.g(self.inputs[labels]).softmax(-1)


class SentiVAE(nn.Module):
    def __init__(self, emissions: list[Emission]) -> None:
        super().__init__()
        self.likelihoods = [emission.likelihood for emission in emissions]
        self.encoders = nn.ModuleList(map(Encoder, emissions))
        self.decoders = nn.ModuleList(_decoder(emission.rho_size) for emission in emissions)

    def model(self, batch: Minibatch) -> None:
        with pyro.plate("words", len(batch.alpha), device=str(batch.alpha.device)), poutine.scale(scale=batch.count):
            z = pyro.sample("z", dist.Dirichlet(batch.alpha))
        for d, labels in batch.labels.items():
            rho = self.decoders[d](z.index_select(0, labels.rows))
            with pyro.plate(f"words_{d}", len(rho), device=str(rho.device)), poutine.scale(scale=labels.count):
                pyro.sample(f"x_{d}", self.likelihoods[d](rho), obs=labels.x)

    def guide(self, batch: Minibatch) -> None:
        beta = torch.ones_like(batch.alpha)
        for d, labels in batch.labels.items():
            omega = self.encoders[d](labels.distinct).index_select(0, labels.which)
            beta = beta.index_add(0, labels.rows, omega)
        with pyro.plate("words", len(beta), device=str(beta.device)), poutine.scale(scale=batch.count):
            pyro.sample("z", dist.Dirichlet(beta))
