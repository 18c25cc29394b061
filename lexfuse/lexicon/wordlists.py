"""Plain lists of words, whose polarity is in the name of their file, sheet or column."""

import re

from lexfuse.lexicon.cells import POLARITY_WORDS, header_key, is_among
from lexfuse.lexicon.columns import WORD_HEADERS
from lexfuse.lexicon.grid import Grid
from lexfuse.lexicon.inputs import File, NotALexicon
from lexfuse.lexicon.options import ReadOptions

_SIDE = re.compile(
    r"(?<![a-z])(?:(?P<positive>pos(?:iti[vf](?:e|es|o|os|as)?)?|good)|(?P<negative>neg(?:ati[vf](?:e|es|o|os|as)?)?|bad)"
    r"|(?P<neutral>neutral))(?:words?|list|terms)?(?![a-z])"
)
# `#fail` and `;)` are entries.
_COMMENT = re.compile(r"(?:#+|;+|//)(?:\s|$)")


def side_of(name: str) -> str | None:
    sides = {found.lastgroup for found in _SIDE.finditer(_spaced(name))}
    return sides.pop() if len(sides) == 1 else None


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def side_of_file(file: File, options: ReadOptions) -> str | None:
    names = [file.sheet] if file.sheet else [file.path.stem, file.path.name, file.origin]
    told = (side for side in ("positive", "negative") if any(is_among(name, getattr(options, side)) for name in names))
    return next(told, None) or side_of(names[0])


def shared_name(file: File) -> str:
    """What two lists have in common: `finance` for finance_pos.txt, and the folder's name for positive.txt."""
    if file.sheet:
        return file.path.stem
    rest = re.sub(r"[-_. ]+", "_", _SIDE.sub("", _spaced(file.path.stem))).strip("_")
    bare = rest in ("", "words", "list", "terms") or not side_of(file.path.stem)
    return (file.path.parent.name or "words") if bare else rest


def word_lists(file: File, grid: Grid, options: ReadOptions) -> Grid:
    """Rows of a word and its polarity."""
    rows = [[cell.strip() for cell in row] for row in grid.rows.to_pylist()]
    joint = file.delimiter or " "
    numbered = [
        (number, row) for number, row in zip(grid.numbers, rows, strict=True) if not _COMMENT.match(joint.join(row))
    ]
    top = next((index for index, (_, row) in enumerate(numbered[:20]) if _heads_two_lists(row)), None)
    if top is not None:
        sides = [side_of(cell) for cell in numbered[top][1]]
        found = [(number, pair) for number, row in numbered[top + 1 :] for pair in zip(row, sides, strict=False)]
    elif side := side_of_file(file, options) or (numbered and _title_side(numbered[0][1][0])):
        headers = [index for index, (_, row) in enumerate(numbered[:3]) if _is_heading(row[0], index)]
        numbered = numbered[headers[-1] + 1 if headers else 0 :]
        # Below a header, other columns are notes. Without one, a line may hold many words.
        width = 1 if headers and len(rows[headers[-1]]) > 1 else None
        found = [(number, (word, side)) for number, row in numbered for word in _words(row, file)[:width]]
    else:
        raise NotALexicon(
            f"{file.origin}: is not a lexicon that lexfuse recognises; name its format with --from or, if it is a plain"
            " list of words, put positive or negative in its name"
        )
    found = [(number, pair) for number, pair in found if all(pair)]
    if not found:
        raise NotALexicon(f"{file.origin}: lists no words; give a file that does")
    return Grid.of_rows(grid.origin, [pair for _, pair in found], [number for number, _ in found], grid.unit)


def _words(row: list[str], file: File) -> list[str]:
    """A mark that was taken for a delimiter may belong to an emoticon."""
    if file.delimiter not in ("", "\t") and not any(len(cell) > 1 and cell[0].isalpha() for cell in row):
        return [file.delimiter.join(row)]
    return row


def _heads_two_lists(row: list[str]) -> bool:
    return {"positive", "negative"} <= {side_of(cell) for cell in row if _title_side(cell)}


def _title_side(cell: str) -> str | None:
    """The polarity that a heading such as `Positive` or `Negative words:` announces."""
    words = header_key(cell).split()
    is_heading = 0 < len(words) < 3 and words[0] in POLARITY_WORDS and words[-1] in (words[0], *WORD_HEADERS.split("|"))
    return side_of(cell) if is_heading else None


def _is_heading(cell: str, index: int) -> bool:
    """A lone `positive` stays: it belongs in its list anyway."""
    words = header_key(cell).split()
    titled = index == 0 and len(words) > 1 and {"words", "list", "terms", "lexicon"} & set(words) and side_of(cell)
    return bool(titled) or cell.lower() in ("word", "words", "term", "terms", "token")
