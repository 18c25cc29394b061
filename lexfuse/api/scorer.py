import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from lexfuse import __version__
from lexfuse.data import BUNDLED_FUSION
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.scoring.options import TextOptions
from lexfuse.scoring.panel import Panel
from lexfuse.scoring.scorer import Scorer, Settings, with_overrides
from lexfuse.text.rules import DEFAULT_LANGUAGE

if TYPE_CHECKING:
    import pyarrow as pa

    from lexfuse.lexicon.inputs import File

_ENTRIES = pl.Schema({"word": pl.String, "wildcard": pl.Boolean, "value": pl.Float64})


def scorer(
    lexicon: Any = None, *, explain: bool = False, options: ReadOptions = DEFAULTS, **text_options: Any
) -> Panel:
    """Compile a lexicon, or a list of them, once. The result can be called on texts, passed to `score`, and pickled.

    The fields of `TextOptions` are given by name: `scorer("mine.csv", plain=True)`.
    """
    chosen, scorers, signatures = TextOptions(**text_options), {}, []
    overrides = overrides_of(chosen)
    for name, language, entries in _lexica(as_list(lexicon), options):
        rules = chosen.rules_for(language)
        settings = Settings(rules, chosen.average, chosen.numbers, explain)
        scorers[name] = Scorer(with_overrides(entries, overrides), settings)
        signatures.append(f"lexicon:{name}@{digest(entries)}|rules:{rules.name}")
    return Panel(scorers, signature(signatures, chosen, overrides))


def as_list(lexicon: Any) -> list[Any]:
    listed = list(lexicon) if isinstance(lexicon, list | tuple) else [] if lexicon is None else [lexicon]
    return listed or ["bundled"]


def is_bundled(lexicon: Any) -> bool:
    return isinstance(lexicon, str) and lexicon == "bundled"


def fusion_name(file: "File") -> str:
    return "bundled" if file.origin == str(BUNDLED_FUSION) else file.path.stem


def overrides_of(options: TextOptions) -> pl.DataFrame:
    if options.override is None:
        return _ENTRIES.to_frame()
    from lexfuse.lexicon.overrides import read_overrides

    return pl.DataFrame(read_overrides(options.override), _ENTRIES, orient="row")


def signature(lexica: list[str], options: TextOptions, overrides: pl.DataFrame) -> str:
    parts = [f"lexfuse:{__version__}", *lexica, f"average:{options.average}"]
    parts += ["numbers:on"] * options.numbers + [f"override:{digest(overrides)}"] * (not overrides.is_empty())
    return "|".join(parts)


def digest(entries: pl.DataFrame) -> str:
    """Of the words and their values alone, so that it is the same whichever format they came in."""
    millionths = (pl.col("value").cast(pl.Float64) * 1e6).round().cast(pl.Int64, strict=False)
    lines = entries.sort("word", "wildcard").select("word", "wildcard", millionths)
    return hashlib.sha256(lines.write_csv(quote_style="never").encode()).hexdigest()[:8]


def _lexica(lexica: list[Any], options: ReadOptions) -> list[tuple[str, str | None, pl.DataFrame]]:
    if len(lexica) == 1 and is_bundled(lexica[0]):
        # Loading pyarrow would take longer than scoring a short text does.
        entries = pl.read_parquet(BUNDLED_FUSION, columns=["word", "wildcard", "polarity"], glob=False)
        return [("bundled", DEFAULT_LANGUAGE, entries.rename({"polarity": "value"}).cast(_ENTRIES))]
    from lexfuse.lexicon.read import read_lexica
    from lexfuse.lexicon.schema import provenance_of

    table = read_lexica([_bundled_fusion() if is_bundled(each) else each for each in lexica], options)
    return [(source.name, source.language, source_entries(table, source)) for source in provenance_of(table).sources]


def source_entries(converted: "pa.Table", source: Any) -> pl.DataFrame:
    """One lexicon of a converted table, with its labels."""
    from lexfuse.lexicon import scales

    rows = pl.DataFrame(converted).filter(lexicon=source.name)
    labels = scales.label_matrix(rows.select("label").to_arrow()["label"])
    return rows.select("word", "wildcard", "label", value=scales.polarity(source.scale, labels))


def _bundled_fusion() -> "pa.Table":
    from lexfuse.lexicon.read import read_lexica

    return read_lexica(BUNDLED_FUSION, replace(DEFAULTS, name="bundled"))
