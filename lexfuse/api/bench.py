import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexfuse.api.contenders import contenders
from lexfuse.api.scorer import as_list
from lexfuse.authorship.settings import TrainingSettings
from lexfuse.corpus.labelled import dataset_splits, read_labelled
from lexfuse.corpus.options import CorpusOptions
from lexfuse.errors import LexfuseError
from lexfuse.evaluation.protocol import lexicon_rows
from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.progress import Progress, no_progress
from lexfuse.report.canvas import check_plot
from lexfuse.scoring.options import TextOptions

# More distinct labels than this are measurements, not classes.
MAX_CLASSES = 50


def bench(
    datasets: StrPath | Sequence[StrPath],
    lexicon: Any = None,
    *,
    model: StrPath | Sequence[StrPath] = (),
    label_field: str = "label",
    restrict_to: str | None = None,
    plot: StrPath | None = None,
    options: ReadOptions = DEFAULTS,
    corpus_options: CorpusOptions | None = None,
    training_settings: TrainingSettings | None = None,
    progress: Progress = no_progress,
    **text_options: Any,
) -> pa.Table:
    """A row for each dataset and lexicon or rating model. Given neither, it measures the bundled lexica."""
    folders = [datasets] if isinstance(datasets, str | os.PathLike) else list(datasets)
    models = [os.fspath(each) for each in ([model] if isinstance(model, str | os.PathLike) else model)]
    settings, reading = training_settings or TrainingSettings(), corpus_options or CorpusOptions()
    splits = [_splits(folder) for folder in folders]
    check_plot(plot, as_list(lexicon))
    lexica = []
    if not models or lexicon not in (None, ()):
        lexica = contenders(as_list(lexicon), restrict_to, options, TextOptions(**text_options))
    fields: list[str] = []
    if models:
        from lexfuse.evaluation.models import model_fields, model_rows

        fields = model_fields(models, settings)

    rows = []
    for name, files in zip(_names(folders), splits, strict=True):
        wanted = files if models else ("train", "test")
        frames = {split: read_labelled([files[split]], reading, label_field, optional=fields) for split in wanted}
        if lexica:
            _check_classes(frames["train"]["label"].n_unique(), files["train"])
            rows += lexicon_rows(name, frames["train"], frames["test"], lexica, progress)
        if models:
            rows += model_rows(name, frames, models, settings, progress)
    columns = dict.fromkeys(["dataset", *["lexicon"] * bool(lexica), *["model"] * bool(models)])
    columns |= dict.fromkeys(column for row in rows for column in row)
    table = pa.table({column: [row.get(column) for row in rows] for column in columns})
    if plot is not None:
        from lexfuse.report.benchmark import plot_benchmark

        plot_benchmark(table, plot)
    return table


def _splits(folder: StrPath) -> dict[str, Path]:
    splits = dataset_splits(folder)
    if "test" not in splits:
        raise LexfuseError(f"{folder}: has no test.* file to measure on; add one")
    return splits


def _names(folders: Sequence[StrPath]) -> list[str]:
    names = [Path(folder).resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [os.fspath(folder) for folder in folders]


def _check_classes(classes: int, train: Path) -> None:
    if not 2 <= classes <= MAX_CLASSES:
        raise LexfuseError(
            f"{train}: has {classes:,} distinct labels; a classifier needs 2 to {MAX_CLASSES}, "
            "so group them or name another field with --label-field"
        )
