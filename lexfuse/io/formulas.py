"""The one rule that keeps a spreadsheet from running text in a CSV as a formula.

Every writer of CSV puts an apostrophe before such text, and every reader of CSV takes one off. Apostrophes that the
text itself has before the sign count as part of the sign, so that each step undoes the other exactly.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lexfuse.messages import note

# Python, Arrow and polars all read these patterns.
FORMULA = r"^'*[=+\-@\t\r]"
GUARDED = r"^'('*[=+\-@\t\r])"
# A spreadsheet reads these as numbers, so they need no guard, and a guard would spoil them for other readers.
NUMBER = r"^[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"

_gathered: ContextVar[Counter[str] | None] = ContextVar("guarded cells", default=None)


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and re.match(GUARDED, text) else text


def note_guards(cells: int, output: str) -> None:
    if (gathered := _gathered.get()) is not None:
        gathered["guarded"] += cells
    elif cells:
        note(
            f"{output}: {cells:,} cell(s) got a leading apostrophe, so that a spreadsheet does not run them;"
            " lexfuse takes it off again, and other formats have none"
        )


@contextmanager
def gathering_guards() -> Iterator[Counter[str]]:
    """Count under `guarded` instead of noting, for a run that writes many files and has one note for them all."""
    token = _gathered.set(gathered := Counter[str]())
    try:
        yield gathered
    finally:
        _gathered.reset(token)
