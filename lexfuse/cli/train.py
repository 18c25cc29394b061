import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from lexfuse.authorship.settings import DEFAULT_DESIGN, DESIGNS, MAX_SEED, TrainingSettings
from lexfuse.cli.corpus import corpus_options
from lexfuse.cli.terminal import print_table, progress_bar

label_option = click.option(
    "--label-field", default="label", show_default=True, metavar="FIELD", help="The field that holds the rating."
)
author_option = click.option(
    "--author-field", metavar="FIELD", help="The field that says who wrote a text.  [default: author]"
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, MAX_SEED), default=0, metavar="N", help="The seed of training."
)
gpu_option = click.option("--gpu", is_flag=True, help="Train on a CUDA GPU.")
vectors_option = click.option("--vectors", metavar="FILE", help="Word vectors for a CNN, as word2vec or GloVe text.")


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `training_settings`."""

    @functools.wraps(command)
    def gathered(*args: Any, **given: Any) -> None:
        settings = TrainingSettings(**{field.name: given.pop(field.name) for field in fields(TrainingSettings)})
        command(*args, training_settings=settings, **given)

    return author_option(vectors_option(seed_option(gpu_option(gathered))))


@click.command()
@click.argument("dataset")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@click.option(
    "--model",
    type=click.Choice(DESIGNS, case_sensitive=False),
    default=DEFAULT_DESIGN,
    show_default=True,
    help="The design. cnn ignores authors; cnn+dl and cnn+isn need them; the others use them if they are there.",
)
@label_option
@training_options
@corpus_options
def train(dataset: str, training_settings: TrainingSettings, **given: Any) -> None:
    """Learn to predict ratings, allowing for who is writing.

    DATASET is a folder with train.* and perhaps dev.*, or one file of rated texts.

    \b
    Example:
      lexfuse train corpora/reviews -o reviews.model
      lexfuse score new-reviews.csv --model reviews.model
    """
    from lexfuse.api.train import train

    with progress_bar() as progress:
        [row] = train(dataset, progress=progress, **vars(training_settings), **given).to_pylist()
    signature = row.pop("signature")
    print_table([row], caption=signature)
