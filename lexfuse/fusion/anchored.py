"""The default model: SentiVAE's pooling of pseudocounts, with encoders that are trained to predict a witness.

A lexicon that reconstructs itself, or its copy, proves nothing. Here it earns trust by what it adds to the others.
"""

from dataclasses import dataclass

import pyro
import pyro.distributions as dist
import torch
from pyro import poutine
from pyro.infer import config_enumerate, infer_discrete
from torch import Tensor, nn
from torch.distributions import transform_to

from lexfuse.fusion.votes import PRIOR_PSEUDOCOUNTS, PSEUDOCOUNTS

OF_A_LEXICON, OF_THE_WITNESS = ("trust", "silence", "neutral", "strength", "bend"), ("gain", "lean")


@dataclass(frozen=True)
class Hearing:
    """The words that the witness knows. The first three are as in `Votes`."""

    label: Tensor
    listed: Tensor
    omitted: Tensor
    verdict: Tensor  # The witness's value, in units of its spread,
    weight: Tensor  # and how much it counts.


@infer_discrete(first_available_dim=-2, temperature=0)
@config_enumerate
def directions(agreement: Tensor, error: Tensor) -> Tensor:
    """Which way up each lexicon most probably is: -1 reversed, 0 noise, 1 as written."""
    with pyro.plate("lexica", len(agreement)):
        direction = pyro.sample("direction", dist.Categorical(logits=torch.tensor([-6.0, -4.0, 0.0]))) - 1
        spread = torch.hypot(error, 0.05 + 0.15 * direction.abs())
        pyro.sample("agreement", dist.Normal(0.6 * direction, spread), obs=agreement)
    return direction


class Anchored(nn.Module):
    """Takes, for each lexicon, its direction, its copies, whether it is graded, and its labels' range and mean."""

    def __init__(
        self, direction: Tensor, copies: Tensor, graded: Tensor, low: Tensor, high: Tensor, mean: Tensor
    ) -> None:
        super().__init__()
        self.direction, self.copies, self.graded, self.low, self.high = direction, copies, graded, low, high
        each, one = torch.ones_like(copies), copies.new_ones(())
        self.priors = {
            "trust": dist.Gamma(4 * each, 3 * each),
            "silence": dist.Gamma(4 * each, 3 * each),  # How much it says by leaving a word out.
            # The label that means no sentiment. A list whose labels average about zero is hardly off centre.
            "neutral": dist.Laplace(0 * each, 0.05 + mean.abs()),
            "strength": dist.Beta(3.5 * each, 1.5 * each),  # What the end of the scale is worth.
            "bend": dist.Gamma(12 * each, 11 * each),  # Above 1, mild labels count for less than they say.
            "gain": dist.Normal(1.5 * one, one),  # The log of the witness's own scale,
            "lean": dist.Normal(0 * one, one / 50),  # and its own neutral point.
        }
        self.error = dist.StudentT(4 * one, 0 * one, one / 2)  # Heavy tails forgive a domain its own terms.
        modes = {name: transform_to(prior.support).inv(prior.mode).clone() for name, prior in self.priors.items()}
        self.free = nn.ParameterDict(modes)

    def model(self, words: Hearing) -> None:
        device = str(words.verdict.device)
        with pyro.plate("lexica", len(self.copies), device=device), poutine.scale(scale=1 / self.copies):
            trust, silence, *scale = (pyro.sample(name, self.priors[name]) for name in OF_A_LEXICON)
        gain, lean = (pyro.sample(name, self.priors[name]) for name in OF_THE_WITNESS)
        votes = PSEUDOCOUNTS * trust * self.direction.abs() / self.copies
        polar = (words.listed * self.encode(words.label, *scale)) @ (self.direction * votes)
        polarity = polar / (PRIOR_PSEUDOCOUNTS + words.listed @ votes + words.omitted @ (silence * votes))
        with pyro.plate("words", len(polarity), device=device), poutine.scale(scale=words.weight):
            pyro.sample("verdict", self.error, obs=words.verdict - (gain.exp() * polarity + lean))

    def guide(self, words: Hearing) -> None:
        device, estimates = str(words.verdict.device), self.estimates()
        with pyro.plate("lexica", len(self.copies), device=device), poutine.scale(scale=1 / self.copies):
            for name in OF_A_LEXICON:
                pyro.sample(name, dist.Delta(estimates[name]))
        for name in OF_THE_WITNESS:
            pyro.sample(name, dist.Delta(estimates[name]))

    def estimates(self) -> dict[str, Tensor]:
        return {name: transform_to(prior.support)(self.free[name]) for name, prior in self.priors.items()}

    def encode(self, label: Tensor, neutral: Tensor, strength: Tensor, bend: Tensor) -> Tensor:
        """The polarity that a label casts. Centring leaves the farthest label as far from zero as it was."""
        neutral = neutral * self.graded
        farthest = torch.maximum(self.high - neutral, neutral - self.low).clamp(min=1e-6)
        offset = (label - neutral) * (torch.maximum(self.high, -self.low) / farthest)
        return strength * offset * ((bend - 1) * (offset.abs() + 1e-6).log()).exp()
