"""SentiVAE in plain Pyro, as the paper describes it: every word in every step, `Trace_ELBO`, Adam at 0.0005.

It is the peer in `fuse_speed.py`, and the reference in the test of lexfuse's ELBO.

    python -m benchmarks.plain_sentivae SOURCE... -o OUT
"""

import argparse
import json
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyro
import pyro.distributions as dist
import torch
from pyro.infer import SVI, Trace_ELBO
from pyro.optim import PyroOptim
from torch import Tensor, nn

from lexfuse.fusion.emissions import emission_of
from lexfuse.fusion.prior import prior
from lexfuse.fusion.views import Vocabulary, vocabulary_of
from lexfuse.lexicon.read import read_lexica

STEPS = 2000
LEARNING_RATE = 0.0005


class PlainSentiVAE(nn.Module):
    def __init__(self, vocabulary: Vocabulary, device: str = "cpu") -> None:
        super().__init__()

        def floats(values: np.ndarray) -> Tensor:
            return torch.tensor(values, dtype=torch.float32, device=device)

        def network(inputs: int, outputs: int) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, 32), nn.ELU(), nn.Linear(32, outputs)).to(device)

        self.emissions = [emission_of(view) for view in vocabulary.views]
        labels = [view.label_of[view.lists] for view in vocabulary.views]
        self.words = [torch.tensor(np.flatnonzero(view.lists), device=device) for view in vocabulary.views]
        self.inputs = [floats(each.inputs[label]) for each, label in zip(self.emissions, labels, strict=True)]
        self.x = [floats(each.x[label]) for each, label in zip(self.emissions, labels, strict=True)]
        self.alpha = floats(prior(vocabulary))
        self.encoders = nn.ModuleList(network(each.inputs.shape[1], 3) for each in self.emissions)
        self.decoders = nn.ModuleList(network(3, each.rho_size) for each in self.emissions)

    def beta(self) -> Tensor:
        beta = torch.ones_like(self.alpha)
        for encoder, words, inputs in zip(self.encoders, self.words, self.inputs, strict=True):
            beta = beta.index_add(0, words, encoder(inputs).softmax(-1))
        return beta

    def model(self) -> None:
        pyro.module("decoders", self.decoders)
        with pyro.plate("words", len(self.alpha)):
            z = pyro.sample("z", dist.Dirichlet(self.alpha))
        for d, words in enumerate(self.words):
            with pyro.plate(f"words_{d}", len(words)):
                pyro.sample(f"x_{d}", self.emissions[d].likelihood(self.decoders[d](z[words])), obs=self.x[d])

    def guide(self) -> None:
        pyro.module("encoders", self.encoders)
        with pyro.plate("words", len(self.alpha)):
            pyro.sample("z", dist.Dirichlet(self.beta()))

    def elbo(self, samples: int = 20) -> float:
        with torch.no_grad():
            return -Trace_ELBO(num_particles=samples).loss(self.model, self.guide)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    vocabulary = vocabulary_of(read_lexica(arguments.sources))
    pyro.set_rng_seed(0)
    vae = PlainSentiVAE(vocabulary, arguments.device)
    svi = SVI(vae.model, vae.guide, PyroOptim(torch.optim.Adam, {"lr": LEARNING_RATE}), Trace_ELBO())
    losses, durations = [], []
    for _ in range(arguments.steps):
        started = time.perf_counter()
        losses.append(svi.step())
        durations.append(time.perf_counter() - started)
    untaken = (STEPS - arguments.steps) * float(np.median(durations))
    beta = vae.beta().detach().cpu().numpy()
    polarity = (beta[:, 0] - beta[:, 1]) / beta.sum(axis=1)
    pq.write_table(pa.table({"word": vocabulary.words, "polarity": polarity}), arguments.output)
    seconds = {"training_seconds": sum(durations) + untaken, "untaken_seconds": untaken}
    print(json.dumps({**seconds, "elbo": -float(np.mean(losses[-20:]))}))


if __name__ == "__main__":
    main()
