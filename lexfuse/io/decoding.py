"""Bytes to text."""

from typing import TYPE_CHECKING

from lexfuse.errors import LexfuseError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch


def decode(data: bytes, origin: str) -> str:
    """The text, without its byte order mark."""
    return str(_best_match(data, origin))


def encoding_of(data: bytes, origin: str) -> str:
    """`utf_8`, `utf_16` or `cp1252`. A sample must not end inside a character."""
    return _best_match(data, origin).encoding


def _best_match(data: bytes, origin: str) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    # Left to choose among all code pages, the library takes Latin-1 word lists for Windows-1250.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # It ranks by how much a text looks like prose, which emoticons do not; valid UTF-8 is never an accident.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise LexfuseError(f"{origin}: is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return match
