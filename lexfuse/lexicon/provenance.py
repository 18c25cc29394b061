"""What travels with a table: its sources, their scales and licences, and the settings that made it.

Standard library only, so that `score` can read the bundled lexicon without loading pyarrow.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from lexfuse import __version__
from lexfuse.errors import LexfuseError

FORMAT_VERSION = 1
METADATA_KEY = "lexfuse"

ScaleKind = Literal["binary", "classes", "real", "pair", "ratings"]


@dataclass(frozen=True)
class Scale:
    kind: ScaleKind
    # The stated range of a real label or of one rating; None where the lexicon states none.
    low: float | None = None
    high: float | None = None
    neutral: float = 0.0


@dataclass(frozen=True)
class Source:
    name: str
    scale: Scale
    format: str = ""
    language: str | None = None  # None fits any language: emoji, or a list that does not say.
    licence: str = "none stated"
    restricted: bool = True  # The licence does not let anyone pass the lexicon on for any purpose.
    citation: str = ""
    url: str = ""
    sha256: str = ""
    trust: float | None = None  # The weight of its pseudocount in `fuse`; None takes the default.


@dataclass(frozen=True)
class Provenance:
    kind: Literal["converted", "fused"]
    sources: tuple[Source, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    lexfuse_version: str = __version__

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, stored: str | bytes, origin: str) -> "Provenance":
        try:
            fields = json.loads(stored)
            if fields.pop("format_version") > FORMAT_VERSION:
                raise LexfuseError(f"{origin}: was written by a newer lexfuse; upgrade to read it")
            sources = tuple(Source(**{**each, "scale": Scale(**each["scale"])}) for each in fields.pop("sources"))
            return cls(sources=sources, **fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise LexfuseError(f"{origin}: its lexfuse metadata is damaged; make the table again") from error
