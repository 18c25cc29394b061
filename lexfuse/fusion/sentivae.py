"""SentiVAE (Hoyle et al. 2019), in the paper's symbols, and the anchored variant that `fuse` takes by default."""

import pyro
import pyro.distributions as dist
import torch
from pyro import poutine
from torch import Tensor, nn

from lexfuse.fusion.batches import Batch
from lexfuse.fusion.emissions import Emission
from lexfuse.fusion.evidence import with_silence
from lexfuse.fusion.prior import NEGATIVE, NEUTRAL, POSITIVE
from lexfuse.lexicon.scales import Floats

HIDDEN_UNITS = 32
# The anchored encoder may scale each part of a label by e to this power, either way.
MAX_CORRECTION = 0.25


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


class AnchoredEncoder(Encoder):
    """Left free, an encoder saturates and "good" is as strong as "superb". This one only corrects the label."""

    def __init__(self, emission: Emission, anchor: Floats) -> None:
        super().__init__(emission)
        self.anchor = nn.Buffer(torch.tensor(anchor, dtype=torch.float32))
        nn.init.zeros_(self.g.get_parameter("2.weight"))

    def forward(self, labels: Tensor) -> Tensor:
        corrected = self.anchor[labels] * (MAX_CORRECTION * self.g(self.inputs[labels]).tanh()).exp()
        return corrected / corrected.sum(-1, keepdim=True)


class SentiVAE(nn.Module):
    """As published, each lexicon casts one pseudocount and `kept` is 1: silence says nothing."""

    def __init__(self, emissions: list[Emission], encoders: list[Encoder], pseudocounts: list[float]) -> None:
        super().__init__()
        self.likelihoods, self.pseudocounts = [emission.likelihood for emission in emissions], pseudocounts
        self.encoders = nn.ModuleList(encoders)
        self.decoders = nn.ModuleList(_decoder(emission.rho_size) for emission in emissions)
        self.neutral = nn.Buffer(torch.eye(3)[NEUTRAL])

    def model(self, batch: Batch) -> None:
        with pyro.plate("words", len(batch.alpha), device=str(batch.alpha.device)), poutine.scale(scale=batch.count):
            z = pyro.sample("z", dist.Dirichlet(batch.alpha))
        for d, labels in batch.labels.items():
            rho = self.decoders[d](z.index_select(0, labels.rows))
            with pyro.plate(f"words_{d}", len(rho), device=str(rho.device)), poutine.scale(scale=labels.count):
                pyro.sample(f"x_{d}", self.likelihoods[d](rho), obs=labels.x)

    def guide(self, batch: Batch) -> None:
        omega = torch.zeros_like(batch.alpha)
        for d, labels in batch.labels.items():
            omega_d = self.encoders[d](labels.distinct).index_select(0, labels.which)
            omega = omega.index_add(0, labels.rows, omega_d, alpha=self.pseudocounts[d])
        beta = 1 + with_silence(omega, batch.kept, self.neutral)
        with pyro.plate("words", len(beta), device=str(beta.device)), poutine.scale(scale=batch.count):
            pyro.sample("z", dist.Dirichlet(beta))
