from typing import Any

import click

from lexfuse.authorship.settings import DEFAULT_DESIGN, DESIGNS
from lexfuse.cli.corpus import corpus_options
from lexfuse.cli.learning import label_option, training_options
from lexfuse.cli.reading import missing_option
from lexfuse.cli.terminal import print_table, progress_bar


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
@missing_option
@training_options
@corpus_options
def train(dataset: str, **given: Any) -> None:
    """Learn to predict ratings, allowing for who is writing.

    DATASET is a folder with train.* and perhaps dev.*, or one file of rated texts.

    \b
    Example:
      lexfuse train corpora/reviews -o reviews.model
      lexfuse score new-reviews.csv --model reviews.model
    """
    from lexfuse.api.train import train

    with progress_bar() as progress:
        [row] = train(dataset, progress=progress, **given).to_pylist()
    signature = row.pop("signature")
    print_table([row], caption=signature)
