"""The rating models by name, and how to train them. Standard library only, so that `--help` stays quick."""

from dataclasses import dataclass

from lexfuse.io.files import StrPath

DESIGNS = ("stacked", "linear", "cnn", "cnn+dl", "cnn+isn")
DEFAULT_DESIGN = "stacked"
NEED_AUTHORS = ("cnn+dl", "cnn+isn")
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class TrainingSettings:
    vectors: StrPath | None = None  # word2vec or GloVe text, for the CNNs.
    author_field: str | None = None  # None takes `author`, where the corpus has it.
    seed: int = 0
    gpu: bool = False

    @property
    def author(self) -> str:
        return self.author_field or "author"
