import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl
import pyarrow as pa

from lexfuse.api.scorer import as_list, fusion_name, is_bundled, source_entries
from lexfuse.data import BUNDLED_FUSION
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.provenance import Source
from lexfuse.lexicon.read import read_fused_apart
from lexfuse.lexicon.scales import described, spelled
from lexfuse.lexicon.schema import LABEL, fused_schema, provenance_of
from lexfuse.scoring.scorer import Scorer, Settings
from lexfuse.text.normal import normal_word

MAX_SUGGESTIONS = 5
MIN_LIKENESS = 0.75

_SAY = pa.struct(
    {
        "lexicon": pa.string(),
        "scale": pa.string(),
        "label": LABEL,
        "said": pa.string(),
        "polarity": pa.float32(),
        "weight": pa.float32(),
        "share": pa.float32(),
    }
)
_ADDED = {"query": pa.string(), "lexicon": pa.string(), "says": pa.list_(_SAY), "suggestions": pa.list_(pa.string())}
_SCHEMA = pa.schema([*fused_schema([]), *_ADDED.items()])


@dataclass(frozen=True)
class _Lexicon:
    name: str
    rows: pl.DataFrame  # In the columns of a fused table, as far as it has them.
    sources: Sequence[Source]


def lookup(words: str | Sequence[str], lexicon: Any = None, *, options: ReadOptions = DEFAULTS) -> pa.Table:
    """A row for each word and lexicon: the fused columns, and in `says` what each source said and how much it counted.

    A word is found as `score` would find it. One that is not has a null `polarity`, and `suggestions`.
    """
    queries = [words] if isinstance(words, str) else list(words)
    answers = [_answers(each, queries) for each in _lexica(as_list(lexicon), options)]
    return pa.Table.from_pylist([row for rows in zip(*answers, strict=True) for row in rows], _SCHEMA)


def _lexica(lexica: list[Any], options: ReadOptions) -> list[_Lexicon]:
    fusions, converted = read_fused_apart([BUNDLED_FUSION if is_bundled(each) else each for each in lexica], options)
    found = [_Lexicon(fusion_name(file), pl.DataFrame(table), provenance_of(table).sources) for table, file in fusions]
    for source in provenance_of(converted).sources if converted else ():
        parts = {"label": pl.col("label"), "polarity": pl.col("value"), "weight": pl.lit(1.0)}
        say = (column.alias(f"{source.name}_{part}") for part, column in parts.items())
        rows = source_entries(converted, source).select("word", "wildcard", *say, polarity="value", sources=1)
        found.append(_Lexicon(source.name, rows, [source]))
    return found


def _answers(lexicon: _Lexicon, queries: list[str]) -> Iterator[dict[str, Any]]:
    words = lexicon.rows["word"].to_list()
    exact = {word: entry for entry, word in enumerate(words)}
    # Compiled only for a word that is not listed as it was typed.
    scorer = cache(lambda: Scorer(lexicon.rows.select("word", "wildcard", value="polarity"), Settings()))
    for query in queries:
        word, answer = normal_word(query), {"query": query, "lexicon": lexicon.name}
        parts, is_whole = ([exact[word]], True) if word in exact else _matched(scorer(), query)
        if is_whole:
            row = lexicon.rows.row(parts[0], named=True)
            yield row | answer | {"says": _says(row, lexicon.sources), "suggestions": []}
        else:
            near = [words[entry] for entry in parts]
            near += difflib.get_close_matches(word, words, MAX_SUGGESTIONS, MIN_LIKENESS)
            suggestions = list(dict.fromkeys(near))[:MAX_SUGGESTIONS]
            yield answer | {"word": word, "sources": 0, "says": [], "suggestions": suggestions}


def _matched(scorer: Scorer, query: str) -> tuple[list[int], bool]:
    """The entries that match, and whether one of them is all of the query."""
    text = pl.Series([query])
    matches, _ = scorer.match(text)
    lengths = (matches["stop"] - matches["start"]).to_list()
    return matches["entry"].to_list(), lengths == [len(scorer.tokenise(text).form)]


def _says(row: dict[str, Any], sources: Sequence[Source]) -> list[dict[str, Any]]:
    """Weightiest first. A source that leaves the word out may still count: for neutral, or by the word's base form."""
    says = []
    total = sum(row[f"{source.name}_weight"] for source in sources)
    for source in sources:
        label, weight, polarity = (row[f"{source.name}_{part}"] for part in ("label", "weight", "polarity"))
        said = spelled(source.scale.kind, label) if label else "lists its base form" if polarity else "silent"
        say = {"lexicon": source.name, "scale": described(source.scale), "label": label, "said": said}
        says.append(say | {"polarity": polarity, "weight": weight, "share": weight / total if total else 0.0})
    return sorted(says, key=lambda say: (say["label"] is None, -say["weight"]))
