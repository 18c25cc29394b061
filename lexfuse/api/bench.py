import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from lexfuse.api.contenders import contenders
from lexfuse.api.scorer import as_list
from lexfuse.authorship.settings import TrainingSettings
from lexfuse.corpus.labelled import dataset_names, dataset_splits, read_splits
from lexfuse.corpus.options import CorpusOptions
from lexfuse.evaluation.protocol import as_table, lexicon_rows
from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.progress import Progress, no_progress
from lexfuse.report.canvas import check_plot
from lexfuse.scoring.options import TextOptions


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
    splits = [dataset_splits(folder, tested=True) for folder in folders]
    check_plot(plot, as_list(lexicon))
    lexica = []
    if not models or lexicon not in (None, ()):
        lexica = contenders(as_list(lexicon), restrict_to, options, TextOptions(**text_options))
    fields: list[str] = []
    if models:
        from lexfuse.evaluation.models import model_fields, model_rows

        fields = model_fields(models, settings)

    rows = []
    for name, files in zip(dataset_names(folders), splits, strict=True):
        wanted = {split: file for split, file in files.items() if models or split != "dev"}
        frames = read_splits(wanted, reading, label_field, optional=fields, missing=options.missing)
        if lexica:
            rows += lexicon_rows(name, frames["train"], frames["test"], lexica, progress)
        if models:
            rows += model_rows(name, frames, models, settings, progress)
    table = as_table(rows)
    if plot is not None:
        from lexfuse.report.benchmark import plot_benchmark

        plot_benchmark(table, plot)
    return table
