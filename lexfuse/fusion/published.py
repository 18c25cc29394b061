"""SentiVAE as published, from a vocabulary to its posterior."""

import numpy as np
import torch

from lexfuse.fusion.device import seeded
from lexfuse.fusion.emissions import emission_of
from lexfuse.fusion.minibatches import Minibatch, minibatches_of
from lexfuse.fusion.posterior import Posterior
from lexfuse.fusion.prior import NEGATIVE, POSITIVE
from lexfuse.fusion.sentivae import SentiVAE
from lexfuse.fusion.training import Run, train_published
from lexfuse.fusion.views import Vocabulary


def published_vae(vocabulary: Vocabulary, device: torch.device) -> tuple[SentiVAE, list[Minibatch]]:
    emissions = [emission_of(view) for view in vocabulary.views]
    return SentiVAE(emissions).to(device), minibatches_of(vocabulary, emissions, device)


def published_posterior(vocabulary: Vocabulary, run: Run) -> Posterior:
    with seeded(run.seed, run.device):
        vae, batches = published_vae(vocabulary, run.device)
        curve, steps = train_published(vae, batches, run.progress)
    cast = []
    for encoder, view in zip(vae.encoders, vocabulary.views, strict=True):
        omega = encoder(torch.arange(len(view.labels), device=run.device)).detach().double().cpu().numpy()
        cast.append(omega[view.label_of] * view.lists[:, None])
    polarities = np.stack([omega[:, POSITIVE] - omega[:, NEGATIVE] for omega in cast], axis=1)
    beta, weights = 1 + np.sum(cast, axis=0), vocabulary.listed.astype(float)
    return Posterior(beta, weights, polarities, settings=run.settings(curve, steps))
