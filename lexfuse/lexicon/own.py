"""A user's own table: which rows are entries, which columns matter, and what scale the scores are on.

Whatever the file does not settle is refused with the option that would.
"""

import logging
import re
from collections import Counter
from dataclasses import replace
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.adapter import OWN_TABLE, Adapter, Column, check_scale, scale_of
from lexfuse.lexicon.cells import CLASS_COUNTS, POLARITY_WORDS, header_key, is_among, numbers
from lexfuse.lexicon.columns import WORD_HEADERS, Columns, find_columns
from lexfuse.lexicon.grid import Grid, matches, shown
from lexfuse.lexicon.inputs import File, NotALexicon
from lexfuse.lexicon.layout import Body, check_last_row
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.provenance import Scale
from lexfuse.lexicon.wordlists import side_of_file, word_lists

_OWN = Adapter(OWN_TABLE, Scale("binary"), wildcards=True)
# Headers of numbers that are not scores.
_BOOKKEEPING = re.compile(
    r"|#|n|no|nr|row|unnamed \d+|index level \d+|(.* )?(id|index|number|rank|count|freq|frequency|occurrences|year|date"
    r"|sd|std|stdev|stddev|deviation|variance|se|length|raters|confidence|version)|(n|num|number of) .*"
)
_NOTES = re.compile("(note|comment|source|definition|example|remark)s?")


def own_body(file: File, options: ReadOptions) -> Body:
    columns = find_columns(_tidied(file.grid), options)
    if columns is None or (side_of_file(file, options) and _only_lists_words(columns, options)):
        words = columns.grid.only(_word_column(columns, options)) if columns else file.grid
        grid = word_lists(file, words, options)
        return Body(_labelled(grid, 1, DEFAULTS), grid)
    grid = columns.grid
    check_last_row(file, grid)
    word = _word_column(columns, options)
    adapter = replace(_label_columns(columns, word, options), word=word + 1)
    words = grid.column(word)
    if median(len(each.split()) for each in words[:100].to_pylist()) > 6:
        raise NotALexicon(f"{file.origin}: holds sentences, not words; give a lexicon, or name its --word-column")
    if adapter.scale.kind == "binary" and not adapter.values and len(grid) > max(8, 3 * len(words.unique())):
        raise LexfuseError(f"{file.origin}: has a row for each word and category; describe it in an adapter for --from")
    return Body(adapter, grid, skipped=Counter({"outside the table": columns.outside}))


def _tidied(grid: Grid) -> Grid:
    """Without `# comments`, and without the empty cells of columns that are lined up with runs of tabs."""
    is_comment = matches(grid.column(0), r"^(?:#+|//)\s") | ((grid.widths == 1) & matches(grid.column(0), "^#+$"))
    grid = grid[~is_comment | matches(grid.column(0), rf"(?i)^#\s+(?:{WORD_HEADERS})$")]
    rows = [row for row in grid.sample if len(row) > 1]
    ragged = len({len(row) for row in rows}) > 1 and len({len(row) - row.count("") for row in rows}) == 1
    return grid.squeezed() if ragged and grid.unit == "line" else grid


def _only_lists_words(columns: Columns, options: ReadOptions) -> bool:
    """Whether all that stands beside the words is their number, their frequency or a note."""
    others = [
        index
        for index, kind in enumerate(columns.kinds)
        if kind != "empty" and not _is_bookkeeping(columns, index, True) and not _NOTES.fullmatch(columns.keys[index])
    ]
    return options.score_column is None and len(others) == 1 and columns.kinds[others[0]] == "text"


def _word_column(columns: Columns, options: ReadOptions) -> int:
    if options.word_column is not None:
        return columns.index(options.word_column, "--word-column")
    if columns.named_word is not None:
        return columns.named_word
    texts = columns.of_kind("text") or columns.of_kind("label")[:-1] or columns.of_kind("label")
    if not texts:
        raise NotALexicon(f"{columns.grid.origin}: has no column of words; name one with --word-column")
    # A part of speech or a category repeats itself, and a column of notes has gaps.
    cells = {index: [row[index] for row in columns.rows] for index in texts}
    distinct = {index: len(set(each) - {""}) for index, each in cells.items()}
    texts = [index for index in texts if distinct[index] > 0.8 * max(distinct.values())]
    if len(texts) > 1 and (columns.header or texts[0] + 1 in texts):
        raise LexfuseError(
            f"{columns.grid.origin}: the words could be in {columns.names(texts)}; choose with --word-column"
        )
    return texts[0]


def _label_columns(columns: Columns, word: int, options: ReadOptions) -> Adapter:
    grid = columns.grid
    if options.score_column is not None:
        index = columns.index(options.score_column, "--score-column")
        return _scored(columns, index, options) if columns.kinds[index] == "number" else _labelled(grid, index, options)
    labels = [index for index in columns.of_kind("label") if index != word]
    numeric = [index for index in columns.of_kind("number") if index != word]
    scores = [index for index in numeric if not _is_bookkeeping(columns, index, len(numeric) + len(labels) > 1)]
    if "beta positive" in columns.keys and "polarity" in columns.keys:  # A fused table that lost its metadata.
        return _scored(columns, columns.keys.index("polarity"), replace(options, range=(-1, 1)))
    if by_polarity := _polarity_columns(columns, scores + labels, options):
        return by_polarity
    if len(scores) == len(labels) == 1 and _agree(grid, scores[0], labels[0]):
        labels = []
    if len(scores + labels) == 1:
        return _scored(columns, scores[0], options) if scores else _labelled(grid, labels[0], options)
    if scores or labels:
        choices = columns.names(sorted(scores + labels))
        raise LexfuseError(f"{grid.origin}: the scores could be in {choices}; choose with --score-column")
    others = [index for index in columns.of_kind("text") if index != word]
    if len(others) == 1 and not numeric:
        return _labelled(grid, others[0], options)
    raise NotALexicon(f"{grid.origin}: has no column of scores or labels; name one with --score-column")


def _is_bookkeeping(columns: Columns, index: int, has_rivals: bool) -> bool:
    if columns.header and columns.keys[index]:
        return bool(_BOOKKEEPING.fullmatch(columns.keys[index]))
    return has_rivals and columns.counts_rows(index)


def _agree(grid: Grid, score: int, label: int) -> bool:
    """Whether the labels only repeat the signs of the scores."""
    values, names = numbers(grid.column(score), grid), grid.column(label)
    positive, negative = matches(names, r"(?i)^(?:pos|\+)"), matches(names, "(?i)^(?:n[eé]g|-)")
    return bool((values[positive] > 0).all() and (values[negative] < 0).all() and negative.any())


def _polarity_columns(columns: Columns, candidates: list[int], options: ReadOptions) -> Adapter | None:
    """One column for positive and one for negative: marks, a pair of strengths, or counts with a neutral one."""
    sides = {}
    for index, name in enumerate(columns.header):
        key = re.sub(r" ?(score|count|votes)s?$", "", header_key(name))
        if meaning := _meaning(name, options) or (not options.positive and POLARITY_WORDS.get(key)):
            sides[meaning] = index
    if not {"positive", "negative"} <= sides.keys():
        return None
    if set(candidates) - set(sides.values()) and len(columns.header) < 8 and not options.positive:
        return None
    grid = columns.grid
    label: list[Column] = [sides["positive"] + 1, sides["negative"] + 1]
    cells = pa.concat_arrays([grid.column(sides["positive"]), grid.column(sides["negative"])])
    if matches(cells, r"(?i)^(?:|[01](?:[.,]0*)?|x|y|n|yes|no|true|false|pos\w*|neg\w*)$").all():
        return replace(_OWN, label=label)
    if "neutral" in sides:
        return replace(_OWN, scale=Scale("classes"), label=[label[1], sides["neutral"] + 1, label[0]])
    return replace(_OWN, scale=Scale("pair", 0.0, 1.0), label=label, remedy="name one column with --score-column")


def _meaning(name: str, options: ReadOptions) -> str | None:
    return next((side for side in ("positive", "negative") if is_among(name, getattr(options, side))), None)


def _labelled(grid: Grid, index: int, options: ReadOptions) -> Adapter:
    """Two labels are binary, and three are classes. Once the user names some, the unknown ones are skipped."""
    names = pc.utf8_lower(grid.column(index)).unique().to_pylist()
    meanings = {name: _meaning(name, options) or POLARITY_WORDS.get(name) for name in names}
    if "+" not in names and not _meaning("-", options):
        meanings.pop("-", None)  # Without a plus it may as well mean "not rated".
    binary = not {"neutral", "both"} & set(meanings.values())
    labels: dict[str, list[float]] = {"positive": [1], "negative": [0]} if binary else CLASS_COUNTS
    values = {name: labels[meaning] for name, meaning in meanings.items() if meaning}
    if options.positive or options.negative:
        values = {name: values.get(name, []) for name in names}
    remedy = "correct it, or name the labels with --positive and --negative"
    scale = Scale("binary" if binary else "classes")
    return replace(_OWN, scale=scale, label=[index + 1], values=values or labels, remedy=remedy)


def _scored(columns: Columns, index: int, options: ReadOptions) -> Adapter:
    grid = columns.grid
    if options.positive and options.negative and any(_meaning(row[index], options) for row in columns.rows):
        return _labelled(grid, index, options)
    values = numbers(grid.column(index), grid)
    if columns.header and POLARITY_WORDS.get(columns.keys[index]) == "negative" and values.min() >= 0:
        problem = f"{shown(columns.header[index])} rises as words get worse; make those scores negative numbers"
        raise LexfuseError(f"{grid.origin}: {problem}")
    scale = own_scale(values, grid.origin, options)
    return replace(_OWN, scale=scale, label=[index + 1], remedy="correct it" + ", or the --range" * bool(options.range))


def own_scale(values: np.ndarray, origin: str, options: ReadOptions) -> Scale:
    low, high = values.min(), values.max()
    if options.range or options.neutral is not None:
        ends = options.range or (None, None)
        scale = scale_of("real", ends[0], ends[1], options.neutral)
        try:
            check_scale(scale)
        except ValueError as error:
            raise LexfuseError(f"{origin}: {error}; correct --range or --neutral") from error
        if not options.range and low < 0 and high < scale.neutral > 0:
            raise LexfuseError(
                f"{origin}: every score is below --neutral {scale.neutral:g}; convert this list by itself"
            )
        return scale
    if low < 0:
        return Scale("real")
    if high == 1 and np.isin(values, (0, 1)).all():
        if low == 0:
            logging.getLogger("lexfuse").info(f"{origin}: 0 is read as negative; if it is neutral, add --neutral 0")
        return Scale("binary")
    raise LexfuseError(
        f"{origin}: the scores run from {low:g} to {high:g}, so the neutral point is unknown;"
        " state the scale with --range LOW HIGH (its middle is neutral), or give --neutral"
    )
