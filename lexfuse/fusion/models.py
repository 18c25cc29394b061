"""The two trained models, from a vocabulary to its posterior."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch

from lexfuse.fusion.batches import Batch, batches_of
from lexfuse.fusion.device import seeded
from lexfuse.fusion.emissions import emission_of
from lexfuse.fusion.pooling import Pooling
from lexfuse.fusion.posterior import Posterior
from lexfuse.fusion.prior import NEGATIVE, POSITIVE
from lexfuse.fusion.sentivae import AnchoredEncoder, Encoder, SentiVAE
from lexfuse.fusion.training import train
from lexfuse.fusion.views import Vocabulary
from lexfuse.lexicon.scales import Floats
from lexfuse.progress import Progress, no_progress

CPU = torch.device("cpu")


@dataclass(frozen=True)
class Run:
    seed: int = 0
    device: torch.device = CPU
    progress: Progress = no_progress


def paper(vocabulary: Vocabulary, run: Run) -> Posterior:
    omegas, settings = _learn(vocabulary, partial(published_vae, vocabulary), run)
    cast = [omega[view.label_of] * view.lists[:, None] for omega, view in zip(omegas, vocabulary.views, strict=True)]
    polarities = np.stack([omega[:, POSITIVE] - omega[:, NEGATIVE] for omega in cast], axis=1)
    return Posterior(1 + np.sum(cast, axis=0), vocabulary.listed.astype(float), polarities, settings=settings)


def anchored(pooling: Pooling, trust: Mapping[str, float], run: Run) -> Posterior:
    omegas, settings = _learn(pooling.vocabulary, partial(_anchored_vae, pooling, trust), run)
    return replace(pooling.posterior(trust, omegas), settings=settings)


def published_vae(vocabulary: Vocabulary, device: torch.device) -> tuple[SentiVAE, list[Batch]]:
    emissions = [emission_of(view) for view in vocabulary.views]
    vae = SentiVAE(emissions, list(map(Encoder, emissions)), [1.0] * len(emissions))
    return vae.to(device), batches_of(vocabulary, emissions, np.ones(len(vocabulary.words)), device)


def _anchored_vae(pooling: Pooling, trust: Mapping[str, float], device: torch.device) -> tuple[SentiVAE, list[Batch]]:
    emissions, pseudocounts = [emission_of(view) for view in pooling.vocabulary.views], pooling.pseudocounts(trust)
    vae = SentiVAE(emissions, list(map(AnchoredEncoder, emissions, pooling.anchors)), pseudocounts.tolist())
    return vae.to(device), batches_of(pooling.vocabulary, emissions, pooling.evidence.kept(pseudocounts), device)


def _learn(
    vocabulary: Vocabulary, build: Callable[[torch.device], tuple[SentiVAE, list[Batch]]], run: Run
) -> tuple[list[Floats], dict[str, Any]]:
    """Train, and return the pseudocount of each lexicon's distinct labels."""
    with _reproducibly(run):
        vae, batches = build(run.device)
        curve, steps = train(vae, batches, run.progress)
        labels = (torch.arange(len(view.labels), device=run.device) for view in vocabulary.views)
        omegas = [g(each).detach().double().cpu().numpy() for g, each in zip(vae.encoders, labels, strict=True)]
    return omegas, {"seed": run.seed, "device": run.device.type, "steps": steps, "elbo": [round(x, 1) for x in curve]}


@contextmanager
def _reproducibly(run: Run) -> Iterator[None]:
    """Seeded, and on one thread: sums split over threads differ with their number. The caller's state is restored."""
    threads = torch.get_num_threads()
    with seeded(run.seed, run.device):
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
