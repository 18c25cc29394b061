"""What a run tells its user, and the wording that messages share."""

import logging
from collections.abc import Iterable, Sequence

LOGGER = logging.getLogger("lexfuse")

# The command prints these on standard error.
note = LOGGER.info


def listed(names: Iterable[str], most: int = 30) -> str:
    """`a, b and 7 more`."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(distinct[:most])
    return f"{shown} and {len(distinct) - most:,} more" if len(distinct) > most else shown


def with_and(names: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
