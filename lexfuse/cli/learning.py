"""The options shared by the commands that learn something."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from lexfuse.authorship.settings import MAX_SEED, TrainingSettings

label_option = click.option(
    "--label-field",
    default="label",
    show_default=True,
    metavar="FIELD",
    help="The field that holds the label.",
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
