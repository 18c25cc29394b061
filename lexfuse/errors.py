"""The errors that users are meant to read."""

from collections.abc import Collection

LISTED_FIELDS = 30


class LexfuseError(Exception):
    """Bad input or a failed run, as one line: `FILE, line N: what is wrong; what to do`."""


class WrongUsage(LexfuseError):
    """Options that no input could make right. The command exits with status 2, and with 1 for any other error."""


class NotText(LexfuseError):
    """Bytes that are no text in the encoding that was named or found."""


class UnreadFormat(LexfuseError):
    """A file that is not what can be read here. In a folder of lexica, that is a reason to pass it over."""


class MissingField(LexfuseError):
    """An input lacks a field. `problem` is the message without its remedy."""

    def __init__(self, origin: str, field: str, names: Collection[str], remedy: str) -> None:
        super().__init__(origin, field, list(names), remedy)  # All of them, so that it crosses between processes.
        self.origin, self.field, self.names, self.remedy = origin, field, list(names), remedy

    @property
    def problem(self) -> str:
        # Names that end like the wanted one are the likeliest remedy, so they are never cut from the list.
        likeliest = sorted(self.names, key=lambda name: not name.casefold().endswith(self.field.casefold()))
        listed = ", ".join(repr(name[:60]) for name in likeliest[:LISTED_FIELDS]) or "none"
        more = " and more" if len(likeliest) > LISTED_FIELDS else ""
        return f"{self.origin}: has no field {self.field!r} (fields found: {listed}{more})"

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}"
