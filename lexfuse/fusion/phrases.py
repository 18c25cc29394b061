"""What a phrase would be worth as its words. It hides them from the scorer, so that is where its value starts."""

import numpy as np

from lexfuse.lexicon.scales import Floats
from lexfuse.text.rules import Rules

# Words added up could pass the end of the scale.
MAX_LITERAL_POLARITY = 0.9


class Phrases:
    def __init__(self, words: list[str], rules: Rules) -> None:
        index, negators = {word: number for number, word in enumerate(words)}, set(rules.negators)
        phrases, members, factors = [], [], []
        for phrase, row in index.items():
            if " " not in phrase and "-" not in phrase.strip("-"):
                continue
            parts, factor = phrase.replace("-", " ").split(), 1.0
            if len(parts) < 2 or not parts[0].isalpha():
                continue
            for part in parts:
                if part in negators:
                    factor = rules.negation_factor
                elif part in index:
                    phrases.append(row)
                    members.append(index[part])
                    factors.append(factor)
        self._phrases, self._members = np.array(phrases, dtype=int), np.array(members, dtype=int)
        self._factors = np.array(factors)

    def literal(self, polarity: Floats) -> Floats:
        """For each entry, the sum of its words' polarities, and 0 if it is one word."""
        sums = np.bincount(self._phrases, polarity[self._members] * self._factors, len(polarity))
        return sums.clip(-MAX_LITERAL_POLARITY, MAX_LITERAL_POLARITY)
