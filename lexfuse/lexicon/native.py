"""Published lexica and users' own lists: each file's entries, and which files make one lexicon."""

import logging
import re
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import pyarrow as pa

from lexfuse.errors import LexfuseError
from lexfuse.lexicon.adapter import Adapter
from lexfuse.lexicon.entries import Entries, entries_of
from lexfuse.lexicon.inputs import File
from lexfuse.lexicon.layout import body_of
from lexfuse.lexicon.merge import Lexicon, merged
from lexfuse.lexicon.options import ReadOptions
from lexfuse.lexicon.own import own_body
from lexfuse.lexicon.provenance import Scale, Source
from lexfuse.lexicon.recognise import Match
from lexfuse.lexicon.scales import polarity
from lexfuse.lexicon.wordlists import shared_name, side_of_file


@dataclass(frozen=True)
class Part:
    """What one file gives. Files of one name and format are one lexicon if each is another part of it."""

    adapter: Adapter
    lone_name: str  # The name if no other part joins it.
    part: str
    entries: Entries
    origin: str
    folder: str
    sha256: str


def part_of(file: File, match: Match | None, options: ReadOptions) -> Part:
    try:
        body = body_of(file, match, options) if match else own_body(file, options)
        entries = entries_of(body)
    except (pa.ArrowInvalid, re.error) as error:
        raise LexfuseError(f"{file.origin}: {error}; correct the adapter's patterns") from error
    adapter, part = body.adapter, match.part if match else ""
    lone_name = adapter.name
    if not lone_name:
        lone_name = "_".join(filter(None, [file.path.stem.strip(), file.sheet.strip()]))
        side = side_of_file(file, options)
        # A table that happens to be named bad.csv is no half of anything.
        signs = np.sign(polarity(adapter.scale, entries.labels))
        if not part and side and (signs == {"positive": 1, "negative": -1, "neutral": 0}[side]).all():
            part = side
        name = shared_name(file) if part else lone_name
        adapter = replace(adapter, name=name, language=options.language or adapter.language)
    return Part(adapter, lone_name, part, entries, file.origin, str(file.path.parent), file.sha256)


def lexica_of(parts: list[Part]) -> dict[int, Lexicon]:
    """Each lexicon, under the index of its first part."""
    groups: dict[int, list[Part]] = {}
    for index, part in enumerate(parts):
        kin = [group for group in groups.values() if _are_kin(group[0], part)]
        if any(each.part == part.part and each.sha256 == part.sha256 != "" for group in kin for each in group):
            logging.getLogger("lexfuse").info(f"{part.origin}: is given twice, and counts once")
            continue
        kin = [group for group in kin if part.part not in {each.part for each in group}]
        nearest = max(kin, key=lambda group: group[0].folder == part.folder, default=None)
        rivals = [each for each in parts[index + 1 :] if _are_kin(each, part) and each.part == part.part]
        if nearest is None or (
            nearest[0].folder != part.folder and any(each.folder == nearest[0].folder for each in rivals)
        ):
            nearest = groups[index] = []
        nearest.append(part)
    return {index: _lexicon(group) for index, group in groups.items()}


def _are_kin(one: Part, other: Part) -> bool:
    scales = {one.adapter.scale, other.adapter.scale}
    same_scale = len(scales) == 1 or scales == {Scale("binary"), Scale("classes")}
    return same_scale and (one.adapter.name, one.adapter.format) == (other.adapter.name, other.adapter.format)


def _lexicon(group: list[Part]) -> Lexicon:
    adapter, entries = group[0].adapter, [part.entries for part in group]
    if len({part.adapter.scale for part in group}) > 1:  # A list of neutral words joins the other two.
        adapter = replace(adapter, scale=Scale("classes"))
        entries = [replace(each, labels=_as_classes(each.labels)) for each in entries]
    hashes = sorted({part.sha256 for part in group})
    digest = hashes[0] if len(hashes) == 1 else sha256("".join(hashes).encode()).hexdigest()
    name = adapter.name if len(group) > 1 else group[0].lone_name
    origin = " and ".join(part.origin for part in group)
    lexicon = merged(entries, source_of(adapter, name, digest), origin, adapter.drop_neutral)
    if len(group) == 1 and group[0].part in ("positive", "negative"):
        return replace(lexicon, account=f"{lexicon.account}; only its {group[0].part} list was given")
    return lexicon


def _as_classes(labels: np.ndarray) -> np.ndarray:
    return labels if labels.shape[1] == 3 else np.hstack([1 - labels, 0 * labels, labels])


def source_of(adapter: Adapter, name: str, sha256: str) -> Source:
    terms = adapter.licence, adapter.restricted, adapter.citation, adapter.url
    return Source(
        name, adapter.scale, adapter.format, adapter.language, *terms, sha256, adapter.trust, adapter.share_alike
    )
