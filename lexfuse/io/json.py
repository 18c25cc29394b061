"""JSON."""

import json
from typing import Any

from lexfuse.errors import LexfuseError


def parse_json(text: str, origin: str, **hooks: Any) -> Any:
    """One value, or a list of them if the text is JSON Lines. The hooks are those of `json.JSONDecoder`."""
    decoder = json.JSONDecoder(**hooks)
    values, end = [], 0
    try:
        while (start := json.decoder.WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[attr-defined]
            value, end = decoder.raw_decode(text, start)
            values.append(value)
    except json.JSONDecodeError as error:
        place = f"{origin}, line {error.lineno}, column {error.colno}"
        raise LexfuseError(f"{place}: the JSON is cut off or broken ({error.msg}); correct it") from error
    except (RecursionError, ValueError) as error:
        raise LexfuseError(f"{origin}: the JSON nests too deeply or has an endless number; flatten it") from error
    return values[0] if len(values) == 1 else values
