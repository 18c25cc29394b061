"""The error that users are meant to read."""


class LexfuseError(Exception):
    """Bad input or a failed run, as one line: `FILE, line N: what is wrong; what to do`."""
