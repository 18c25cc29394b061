"""Several options as one decorator."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*options: Decorator) -> Decorator:
    def add(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def field_option(flag: str, **settings: Any) -> Callable[[str], Decorator]:
    """An option that `gathered` will name."""
    return partial(click.option, flag, **settings)


def gathered(kind: type, keyword: str, prefix: str, /, **fields: Callable[[str], Decorator]) -> Decorator:
    """The command gets these options as one `kind`, under the `keyword`. The `prefix` keeps them clear of its own."""

    def gather(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            own = {name.removeprefix(prefix): given.pop(name) for name in list(given) if name.startswith(prefix)}
            command(**given, **{keyword: kind(**own)})

        return run

    return together(*(option(prefix + name) for name, option in fields.items()), gather)
