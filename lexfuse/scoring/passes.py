"""Running the loop: the room that it works in, and the few things that it leaves to Python."""

import threading
from collections.abc import Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from lexfuse.scoring import jit
from lexfuse.scoring.context import Weights
from lexfuse.scoring.counting import Sums
from lexfuse.scoring.detection import LANGUAGE_COUNT
from lexfuse.scoring.keys import Ints
from lexfuse.scoring.loop import (
    COUNTS,
    IS_GARBLED,
    MATCH_COLUMNS,
    POINTS_A_TOKEN,
    SHARES,
    TOKEN_COLUMNS,
    Results,
    Scratch,
    score_rows,
)
from lexfuse.scoring.mentions import Focus
from lexfuse.scoring.parts import PART_COLUMNS, ROW, START
from lexfuse.scoring.pieces import Pieces
from lexfuse.scoring.spelling import PADDING, Spelled
from lexfuse.scoring.tables import UNDIVIDED, Dividing, Tables
from lexfuse.scoring.terms import Found
from lexfuse.scoring.tokens import Tokens
from lexfuse.text.characters import PAGE_BITS, WIDTH, Alphabet

# Each thread keeps room for a text of this many bytes. A longer one gets room of its own.
_KEPT_BYTES = 1 << 15
# Few tokens and sentences are shorter. The room for parts starts from these, and grows if it must.
_TOKEN_BYTES, _SENTENCE_BYTES = 4, 40


class Utf8(NamedTuple):
    """Texts end to end."""

    data: bytes
    bounds: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Utf8":
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        return cls(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    def text(self, row: int) -> str:
        return self.data[self.bounds[row] : self.bounds[row + 1]].decode("utf-8", "surrogatepass")

    def replaced(self, texts: dict[int, str]) -> "Utf8":
        pieces, sizes, done = [], np.diff(self.bounds, prepend=0), 0
        for row in sorted(texts):
            pieces += [self.data[done : self.bounds[row]], texts[row].encode("utf-8", "surrogatepass")]
            sizes[row + 1], done = len(pieces[-1]), self.bounds[row + 1]
        return Utf8(b"".join([*pieces, self.data[done:]]), sizes.cumsum())


class Looper:
    """The loop with its tables. It keeps nothing from one text to the next, so threads may share it."""

    def __init__(self, tables: Tables, alphabet: Alphabet) -> None:
        self.tables, self._alphabet, self._local = tables, alphabet, threading.local()

    def detecting(self, clues: np.ndarray) -> "Looper":
        """One that names each row's language, and takes any but English for empty."""
        return Looper(self.tables._replace(clues=clues), self._alphabet)

    def dividing(self, dividing: Dividing, factors: np.ndarray) -> "Looper":
        """One whose results have a row for each part and topic, and whose rules have these factors."""
        return Looper(self.tables._replace(dividing=dividing, factors=factors), self._alphabet)

    def run(self, texts: Utf8, matches: bool = False, tokens: bool = False) -> Results:
        """The totals, and perhaps each match and token. Text that was decoded wrongly is read as what it was."""
        results = self._run(texts, matches, tokens)
        is_divided = self.tables.dividing.unit != UNDIVIDED
        garbled = set(_texts_of(results, np.flatnonzero(results.counts[0, IS_GARBLED])).tolist())
        repaired = {row: text for row in garbled if (text := _repaired(texts.text(row))) != texts.text(row)}
        if repaired and (matches or tokens or is_divided):
            results = self._run(texts.replaced(repaired), matches, tokens)
            for listed, owners, start in (
                (results.matches, _texts_of(results, results.matches[:, 0]), MATCH_COLUMNS.index("start")),
                (results.tokens, results.tokens[:, 0], TOKEN_COLUMNS.index("start")),
                (results.parts, results.parts[:, ROW], START),
            ):
                _restore_offsets(listed[:, start : start + 2], owners, texts, repaired)
        elif repaired:
            again, rows = self._run(Utf8.of([*repaired.values()]), False, False), [*repaired]
            results.shares[..., rows], results.counts[..., rows] = again.shares, again.counts
            results.categories[:, rows] = again.categories
        return results

    def one(self, text: str) -> tuple[list[float], list[int]]:
        """One text's shares and counts, layer after layer, in arrays that this thread has used before.

        Its categories follow the shares.
        """
        try:
            loop, address, room, bounds, shares, counts, unmatched, pages, _ = self._local.call
        except AttributeError:
            loop, address, room, bounds, shares, counts, unmatched, pages, _ = self._local.call = self._one_call()
        data = text.encode("utf-8", "surrogatepass")
        if (size := len(data)) <= _KEPT_BYTES:
            room[:size], bounds[1] = data, size
            if unmatched:
                shares[-len(unmatched) :] = unmatched
            if (loop(address) or (self._learn(pages) and loop(address))) and not counts[IS_GARBLED]:
                return shares.tolist(), counts.tolist()
        results = self.run(Utf8.of([text]))
        return np.append(results.shares, results.categories).tolist(), results.counts.ravel().tolist()

    def token_keys(self, texts: list[str]) -> tuple[Ints, Ints]:
        """Each token's key, and the text that it stands in."""
        tokens = self._run(Utf8.of(texts), False, True).tokens
        return tokens[:, TOKEN_COLUMNS.index("key")], tokens[:, TOKEN_COLUMNS.index("row")]

    def _one_call(self) -> tuple[Any, ...]:
        text, bounds, results = np.empty(_KEPT_BYTES, np.uint8), np.zeros(2, np.int64), self._results(1, 0, 0, 0)
        numbers, size = np.append(results.shares, results.categories), results.shares.size
        results = results._replace(shares=numbers[:size].reshape(results.shares.shape), categories=numbers[size:, None])
        scratch = _scratch(_KEPT_BYTES, self.tables)
        call = jit.Call(score_rows, text, bounds, 0, 1, self.tables, scratch, results)
        views = (each.data for each in (text, bounds, numbers, results.counts.ravel(), self.tables.cells.unmatched))
        return call.function, call.address, *views, scratch.spelled.pages, call

    def _learn(self, wanted: np.ndarray) -> bool:
        """The pages of the alphabet that the loop has asked for. Returns whether there were any."""
        pages = np.flatnonzero(wanted.view(bool)).tolist()
        self._alphabet.learn(pages)
        wanted[pages] = 0
        return bool(pages)

    def _run(self, texts: Utf8, matches: bool, tokens: bool) -> Results:
        rows, room = len(texts.bounds) - 1, len(texts.data) // 3 + 1000
        text, unit = np.frombuffer(texts.data, np.uint8), self.tables.dividing.unit
        scratch = _scratch(int(np.diff(texts.bounds).max(initial=0)), self.tables)
        parts = rows + 1 + len(text) // (_TOKEN_BYTES * unit if unit > 0 else _SENTENCE_BYTES) if unit else 0
        results, row, size = self._results(parts or rows, room * matches, room * tokens, parts), 0, len(text)
        while (row := jit.run(score_rows, size, text, texts.bounds, row, rows, self.tables, scratch, results)) < rows:
            if not self._learn(scratch.spelled.pages):
                results = self._with_more_room(results)
            size = 0
        return _cut_to_size(results)

    def _with_more_room(self, results: Results) -> Results:
        matches, tokens, parts = (3 * len(each) for each in (results.matches, results.tokens, results.parts))
        larger = self._results(parts or results.shares.shape[-1], matches, tokens, parts)
        for room, used in zip(larger, _cut_to_size(results), strict=True):
            room[tuple(map(slice, used.shape))] = used
        return larger

    def _results(self, rows: int, matches: int, tokens: int, parts: int) -> Results:
        layers = len(self.tables.scales)
        return Results(
            shares=np.empty((layers, len(SHARES), rows)),
            counts=np.empty((layers, len(COUNTS), rows), np.int64),
            categories=_unmatched(self.tables.cells.unmatched, rows),
            matches=np.empty((matches, len(MATCH_COLUMNS)), np.int64),
            factors=np.empty(matches),
            tokens=np.empty((tokens, len(TOKEN_COLUMNS)), np.int64),
            points=np.empty(POINTS_A_TOKEN * tokens, np.int32),
            parts=np.empty((parts, len(PART_COLUMNS)), np.int64),
            filled=np.zeros(4, np.int64),
        )


def _unmatched(values: np.ndarray, rows: int) -> np.ndarray:
    categories = np.zeros((len(values), rows))
    categories[np.isnan(values)] = np.nan
    return categories


def _scratch(longest_bytes: int, tables: Tables) -> Scratch:
    """Memory that is never written to costs nothing, so the room is for the worst case."""
    size = WIDTH * longest_bytes + 2 * PADDING
    # One large block would be given huge pages. Each row is shifted, or all would crowd into one corner of the cache.
    rows = (np.empty(size + shift, np.int64)[shift:] for shift in count(0, 24))
    categories = len(tables.cells.unmatched) + 1
    return Scratch(
        Spelled(next(rows), next(rows), pages=np.zeros(0x110000 >> PAGE_BITS, np.uint8)),
        Pieces(*islice(rows, 5)),
        Tokens(*islice(rows, 6)),
        Found(*islice(rows, 4)),
        Weights(*(row.view(np.float64) for row in islice(rows, 2)), *islice(rows, 5)),
        Sums(np.zeros(categories), np.zeros(categories), np.zeros(categories, np.int64)),
        Focus(next(rows), Tokens(*islice(rows, 6)), next(rows).view(np.float64)),
        np.empty(LANGUAGE_COUNT, np.int64),
    )


def _cut_to_size(results: Results) -> Results:
    matches, tokens, points, rows = results.filled
    return results._replace(
        shares=results.shares[..., :rows],
        counts=results.counts[..., :rows],
        categories=results.categories[:, :rows],
        matches=results.matches[:matches],
        factors=results.factors[:matches],
        tokens=results.tokens[:tokens],
        points=results.points[:points],
        parts=results.parts[:rows],
    )


def _texts_of(results: Results, rows: Ints) -> Ints:
    """The texts that these rows of the results are of."""
    return results.parts[rows, ROW] if len(results.parts) else rows


def _repaired(text: str) -> str:
    import ftfy

    return ftfy.fix_encoding(text)


def _restore_offsets(listed: Ints, owners: Ints, texts: Utf8, repaired: dict[int, str]) -> None:
    """Make the listed offsets point into the texts as given. Repair leaves ASCII alone, so that anchors the rest."""
    starts, stops = (np.searchsorted(owners, [*repaired], side) for side in ("left", "right"))
    for (row, text), start, stop in zip(repaired.items(), starts, stops, strict=True):
        given, mended = (
            np.frombuffer(each.encode("utf-32-le", "surrogatepass"), np.int32) for each in (texts.text(row), text)
        )
        # Each byte of a character became a character of its own.
        places = np.cumsum([0, *(1 + (mended >= 0x80) + (mended >= 0x800) + (mended >= 0x10000))])
        old, new = np.flatnonzero(given < 0x80), np.flatnonzero(mended < 0x80)
        if len(old) != len(new):  # A space stood for a byte.
            old, new = (np.flatnonzero((each < 0x80) & (each != 0x20)) for each in (given, mended))
        old, new = (
            np.ravel([each[: min(len(old), len(new))]] * 2, "F") + np.resize([0, 1], 2 * min(len(old), len(new)))
            for each in (old, new)
        )
        offsets = listed[start:stop]
        offsets[:] = np.interp(places[offsets], [0, *places[new], places[-1]], [0, *old, len(given)]).round()
