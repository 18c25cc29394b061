"""Any SOURCEs to one converted table."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import count
from typing import Any, TypeAlias

import pyarrow as pa

from lexfuse.errors import LexfuseError
from lexfuse.io.files import StrPath
from lexfuse.lexicon.adapter import OWN_TABLE, Adapter, adapter_named
from lexfuse.lexicon.inputs import File, NotALexicon, files_of
from lexfuse.lexicon.merge import Lexicon
from lexfuse.lexicon.native import Part, lexica_of, part_of
from lexfuse.lexicon.options import DEFAULTS, ReadOptions
from lexfuse.lexicon.provenance import Provenance
from lexfuse.lexicon.recognise import Match, match, recognise
from lexfuse.lexicon.schema import CONVERTED, with_provenance
from lexfuse.lexicon.stored import lexica_in, provenance_if_any, stored_table
from lexfuse.lexicon.wordlists import side_of_file

LexiconSource: TypeAlias = StrPath | pa.Table
Stored = tuple[pa.Table, File]

note = logging.getLogger("lexfuse").info


def read_lexica(sources: LexiconSource | Iterable[LexiconSource], options: ReadOptions = DEFAULTS) -> pa.Table:
    """Lexica come in the order given, each sorted by word. A fused table counts as one lexicon of polarities."""
    return _converted([each for source in as_sources(sources) for each in _read(source, options)], options)


def read_table(source: LexiconSource, options: ReadOptions = DEFAULTS) -> pa.Table:
    """A fused table as it is, and anything else converted."""
    found = _read(source, options)
    return fusion[0] if (fusion := _fusion(found)) else _converted(found, options)


def read_in_order(sources: Iterable[LexiconSource], options: ReadOptions) -> list[Stored | pa.Table]:
    """The fused tables as they are, and all the other sources as one converted table, where the first of them stood."""
    fusions, others, place = [], [], 0
    for source in sources:
        found = _read(source, options)
        if fusion := _fusion(found):
            fusions.append(fusion)
        else:
            others, place = others + found, place if others else len(fusions)
    return [*fusions[:place], *([_converted(others, options)] if others else []), *fusions[place:]]


def _fusion(found: list[Part | Stored]) -> Stored | None:
    if len(found) == 1 and isinstance(stored := found[0], tuple):
        provenance = provenance_if_any(stored[0], stored[1].origin)
        if provenance and provenance.kind == "fused":
            return stored
    return None


def as_sources(sources: LexiconSource | Iterable[LexiconSource]) -> list[LexiconSource]:
    return [sources] if isinstance(sources, str | os.PathLike) or hasattr(sources, "__arrow_c_stream__") else [*sources]


def _read(source: LexiconSource, options: ReadOptions) -> list[Part | Stored]:
    forced = adapter_named(os.fspath(options.format)) if options.format not in (None, OWN_TABLE) else None
    found: list[Part | Stored] = []
    passed_over: list[NotALexicon] = []
    for files in files_of(source):
        pending: list[tuple[File, Match | None]] = []
        for file in files:
            try:
                if (table := stored_table(file)) is not None:
                    found.append((table, file))
                else:
                    pending.append((file, _match(file, forced, options)))
            except NotALexicon as error:
                passed_over.append(error)
        # Beside a published lexicon lie its notes, boosters and negators, which may look like lists of scores.
        published = any(each and each.weight and each.adapter.name for _, each in pending)
        for file, matched in pending:
            try:
                if published and not (matched and matched.weight):
                    raise NotALexicon(f"{file.origin}: is no part of the lexicon beside it; to read it, name it")
                found.append(part_of(file, matched, options))
            except NotALexicon as error:
                passed_over.append(error)
    if not found:
        raise passed_over[0]
    for reason in passed_over:
        note(f"passed over {reason}")
    return found


def _match(file: File, forced: Adapter | None, options: ReadOptions) -> Match | None:
    if forced:
        matched = match(file, forced)
        return matched if matched.weight else Match(forced, 0, {"part": side_of_file(file, options) or ""})
    return None if options.format == OWN_TABLE else recognise(file)


def _converted(found: list[Part | Stored], options: ReadOptions) -> pa.Table:
    if not found:
        raise LexfuseError("no lexicon was given; name a file, a folder or `bundled`")
    parts = [each for each in found if isinstance(each, Part)]
    native, numbers = lexica_of(parts), count()
    lexica: list[Lexicon] = []
    settings: dict[str, Any] = {}
    for each in found:
        if isinstance(each, Part):
            _add(lexica, [native[number]] if (number := next(numbers)) in native else [])
        else:
            _add(lexica, lexica_in(*each, options))
            provenance = provenance_if_any(each[0], each[1].origin)
            settings |= provenance.settings if provenance and provenance.kind == "converted" else {}
    if options.name:
        lexica = [_named(_only(lexica), options.name)]
    for lexicon in lexica:
        if lexicon.account:
            note(f"{lexicon.source.name}: {lexicon.account}")
    _refuse_unused(options, parts)
    tables = [each.table.add_column(1, "lexicon", pa.repeat(each.source.name, len(each.table))) for each in lexica]
    provenance = Provenance("converted", tuple(each.source for each in lexica), settings | _stated(options))
    return with_provenance(pa.concat_tables(tables).cast(CONVERTED).combine_chunks(), provenance)


def _add(lexica: list[Lexicon], arrivals: list[Lexicon]) -> None:
    """A lexicon that is already there is left out, and another of the same name gets a number."""
    earlier = list(lexica)
    for new in arrivals:
        name = new.source.name
        if twin := next(
            (old for old in earlier if old.source.scale == new.source.scale and old.table == new.table), None
        ):
            note(f"{new.origin}: holds the same entries as {twin.source.name} from {twin.origin}, and counts once")
            continue
        taken = {old.source.name.lower() for old in lexica}
        if name.lower() in taken:
            new = _named(
                new, next(f"{name}_{number}" for number in count(2) if f"{name}_{number}".lower() not in taken)
            )
            note(f"{new.origin}: differs from the other {name}, and is kept apart as {new.source.name}")
        lexica.append(new)


def _named(lexicon: Lexicon, name: str) -> Lexicon:
    return replace(lexicon, source=replace(lexicon.source, name=name))


def _only(lexica: list[Lexicon]) -> Lexicon:
    if len(lexica) > 1:
        names = ", ".join(lexicon.source.name for lexicon in lexica)
        raise LexfuseError(f"--lexicon-name: there are several lexica ({names}); convert the one to be named by itself")
    return lexica[0]


def _stated(options: ReadOptions) -> dict[str, Any]:
    stated = {name: value for name, value in asdict(options).items() if value not in (None, ())}
    return stated | ({"format": os.path.split(options.format)[1]} if options.format else {})


def _refuse_unused(options: ReadOptions, parts: list[Part]) -> None:
    unused = [name for name in ("word_column", "score_column", "range", "neutral") if name in _stated(options)]
    if unused and parts and all(part.adapter.format != OWN_TABLE for part in parts):
        raise LexfuseError(
            f"{parts[0].origin}: is read as {parts[0].adapter.format}, which --{unused[0].replace('_', '-')} does not"
            f" change; add --from {OWN_TABLE} to read it as a list of your own"
        )
