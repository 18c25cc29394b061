"""The Dirichlet prior, raised for uncontroversial words. It is what gives the three axes their meaning."""

import numpy as np

from lexfuse.fusion.views import Vocabulary
from lexfuse.lexicon.scales import Floats

POSITIVE, NEGATIVE, NEUTRAL = range(3)
# A rescaled label this close to zero is a verdict of neutral.
NEUTRAL_BAND = 0.05
# With a smaller share of its words confirmed by others, a lexicon's axes could turn freely.
MIN_CONFIRMED = 0.02


def prior(vocabulary: Vocabulary) -> Floats:
    """α for each word: 1, plus the number of lexica on the side that two or more give it and none disputes."""
    listed, polarities = vocabulary.listed, vocabulary.polarities
    verdicts = [polarities > NEUTRAL_BAND, polarities < -NEUTRAL_BAND, listed & (np.abs(polarities) <= NEUTRAL_BAND)]
    votes = np.stack([verdict.sum(axis=1) for verdict in verdicts], axis=1)
    count = listed.sum(axis=1)
    unanimous = votes.max(axis=1) == count
    agreed = unanimous & (count >= 2)
    # A lexicon that overlaps no other, or is fused alone, has only its own word to go by.
    isolated = listed[agreed].sum(axis=0) < MIN_CONFIRMED * listed.sum(axis=0)
    agreed |= unanimous & listed[:, isolated].any(axis=1)
    return 1.0 + votes * agreed[:, None]
