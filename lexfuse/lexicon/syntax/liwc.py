"""LIWC's .dic: numbered categories between two `%` lines, then entries with their categories' numbers."""

import re

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.cells import is_among
from lexfuse.lexicon.grid import Grid, shown
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.syntax.delimited import lines_of

_USUAL_NAMES = {
    "positive": ("posemo", "tone_pos", "emo_pos", "positive", "positiveemotion"),
    "negative": ("negemo", "tone_neg", "emo_neg", "negative", "negativeemotion"),
}
# `<of>131/125` is category 131 before "of" and otherwise 125. Only the second holds for the word alone.
_CONDITION = re.compile(r"(?:<[^<>]*>|\([\d ]*\))\d+/?")


def to_grid(text: str, origin: str, options: ReadOptions) -> Grid:
    lines = [line.strip() for line in lines_of(text, origin).to_pylist()]
    fences = [number for number, line in enumerate(lines) if line == "%"]
    if len(fences) < 2:
        raise LexfuseError(f"{origin}: lacks the two `%` lines around its categories; it may be cut off")
    declared = (re.match(r"0*(\d+)\s+([^\t(]+)", line) for line in lines[fences[0] + 1 : fences[1]])
    categories = {found[1]: found[2].strip() for found in declared if found}
    sides = [_chosen(categories, side, options, origin) for side in _USUAL_NAMES]
    rows, numbers = [["word", "positive", "negative"]], [0]
    for number, line in enumerate(lines[fences[1] + 1 :], fences[1] + 2):
        if line:
            word, codes = _entry(line)
            if not codes <= categories.keys() or word == line:
                problem = "has no category, or one that is not declared; correct it, or download the file again"
                raise LexfuseError(f"{origin}, line {number}: {shown(word)} {problem}")
            rows.append([word, *("x" if codes & side else "" for side in sides)])
            numbers.append(number)
    return Grid.of_rows(origin, rows, numbers, "line")


def _entry(line: str) -> tuple[str, set[str]]:
    word, _, rest = line.partition("\t")
    if not rest:
        tokens = line.split()
        end = len(tokens)
        while end > 1 and tokens[end - 1].isdecimal():
            end -= 1
        word, rest = " ".join(tokens[:end]), " ".join(tokens[end:])
    return word, {code.lstrip("0") or "0" for code in _CONDITION.sub(" ", rest).replace(",", " ").split()}


def _chosen(categories: dict[str, str], side: str, options: ReadOptions, origin: str) -> set[str]:
    def named(patterns: tuple[str, ...]) -> set[str]:
        numbers = {pattern.lstrip("0") for pattern in patterns}
        return {code for code, name in categories.items() if code in numbers or is_among(name, patterns)}

    known = ", ".join(categories.values())
    for pattern in getattr(options, side):
        if not named((pattern,)):
            raise LexfuseError(f"{origin}: has no category {shown(pattern)}; give --{side} some of: {known}")
    chosen = named(getattr(options, side) or _USUAL_NAMES[side])
    if not chosen and not (options.positive or options.negative):
        raise LexfuseError(
            f"{origin}: has no posemo and negemo; name categories with --positive and --negative, from: {known}"
        )
    return chosen
