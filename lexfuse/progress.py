"""How a long job tells its caller how far it has come."""

from collections.abc import Callable

# Called with a description, the work done, and the total if it is known.
Progress = Callable[[str, float, float | None], None]


def no_progress(description: str, done: float, total: float | None) -> None:
    pass
