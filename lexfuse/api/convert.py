from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from lexfuse.io.files import StrPath
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.read import LexiconSource, as_sources, read_lexica, read_table
from lexfuse.lexicon.write import check_target, write_lexicon


def convert(
    sources: LexiconSource | Iterable[LexiconSource],
    *,
    output: StrPath | None = None,
    to: str | None = None,
    options: ReadOptions = DEFAULTS,
    **stated: Any,
) -> pa.Table:
    """Read lexica into one table of `word`, `lexicon`, `label` and `wildcard`. A single fused table stays fused.

    The fields of `ReadOptions` may be given by name: `convert("ratings.csv", range=(1, 9))`.
    """
    sources, options = as_sources(sources), replace(options, **stated)
    if output is not None:
        check_target(output, to, [*sources, options.format])
    table = read_table(sources[0], options) if len(sources) == 1 else read_lexica(sources, options)
    if output is not None:
        write_lexicon(table, output, to)
    return table
