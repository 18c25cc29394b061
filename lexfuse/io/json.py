"""JSON, whole or as a stream."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from lexfuse.errors import LexfuseError
from lexfuse.io.chunks import MAX_ROW_BYTES, Chunk

# The keys that lead to a value, with None for an item of an array.
JsonPath = tuple[str | None, ...]

SHAPES_ONLY = json.JSONDecoder(parse_int=len, parse_float=len)  # No number is too long for it.
TOO_DEEP = "is nested more than about 1,000 levels deep"
_COMMA = re.compile(r"[ \t\r\n]*,[ \t\r\n]*")
_SIGN = re.compile(r"[^ \t\r\n\ufeff;]")


class BrokenJson(LexfuseError):
    """Text that cannot be parsed any further."""


def parse_json(text: str, origin: str, **hooks: Any) -> Any:
    """One value, or a list of them if the text is JSON Lines. The hooks are those of `json.JSONDecoder`."""
    stream, values = JsonStream.of(text, origin, json.JSONDecoder(**hooks)), []
    while stream.sign():
        values.append(stream.value()[0])
    return values[0] if len(values) == 1 else values


def invalid(error: json.JSONDecodeError) -> str:
    return f"is not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()})"


class JsonStream:
    """JSON of any size. The standard library parses each value, and this steps from one to the next."""

    def __init__(self, chunks: Iterator[Chunk], origin: str, parser: json.JSONDecoder = SHAPES_ONLY) -> None:
        self.chunks, self.origin, self.parser = chunks, origin, parser
        self.decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self.text, self.at, self.line, self.paused = "", 0, 1, False

    @classmethod
    def of(cls, text: str, origin: str, parser: json.JSONDecoder = SHAPES_ONLY) -> "JsonStream":
        stream = cls(iter(()), origin, parser)
        stream.text = text
        return stream

    def values(self, enters: Callable[[JsonPath], bool], path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any, str]]:
        """The path, value and text of the next value, or of all inside it if it `enters` there."""
        if not (closing := {"[": "]", "{": "}"}.get(self.sign())) or not enters(path):
            yield path, *self.value()
            return
        self.at += 1
        if self.sign() == closing:
            self.at += 1
            return
        while True:
            key = None
            if closing == "}":
                key = str(self.value()[0])
                self._take(":")
            elif self.sign() and not enters(item := (*path, None)):
                yield from self._items_at_hand(item)
            yield from self.values(enters, (*path, key))
            if self._take("," + closing) == closing:
                return

    def _items_at_hand(self, path: JsonPath) -> Iterator[tuple[JsonPath, Any, str]]:
        """The quick way through an array: for as long as a whole item and its comma have been read."""
        text, parse = self.text, self.parser.raw_decode
        with suppress(ValueError, RecursionError):
            while comma := _COMMA.match(text, end := (found := parse(text, self.at))[1]):
                item = text[self.at : end]
                self.line += item.count("\n")
                yield path, found[0], item
                self.line, self.at = self.line + comma[0].count("\n"), comma.end()

    def sign(self) -> str:
        """The next character that is no space; empty at the end."""
        while not (found := _SIGN.search(self.text, self.at)):
            if not self._read_on():
                return ""
        self._move(found.start())
        return found[0]

    def value(self) -> tuple[Any, str]:
        self.sign()
        while True:
            try:
                value, end = self.parser.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                place = error.pos - self.at
                # No token goes on past a line's end, so what fails before one is not just cut short.
                if self.text.find("\n", error.pos) >= 0 or not self._read_on():
                    self._move(self.at + place)
                    raise self._error(invalid(error)) from error
            except (RecursionError, ValueError) as error:
                raise self._error(f"{TOO_DEEP}, or has an endless number") from error
            else:
                may_go_on = self.text[end - 1].isdigit() and self.text[end : end + 1] in ("", ".", "e", "E")
                if not (may_go_on and len(self.text) < end + 3 and self._read_on()):
                    text = self.text[self.at : end]
                    self._move(end)
                    return value, text

    @property
    def is_idle(self) -> bool:
        """Nothing more can be read without waiting."""
        return self.paused and not _SIGN.search(self.text, self.at)

    def _take(self, signs: str) -> str:
        if not (sign := self.sign()) or sign not in signs:
            raise self._error(f"is not valid JSON (unexpected {sign!r})" if sign else "the JSON is cut off")
        self.at += 1
        return sign

    def _move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_on(self) -> bool:
        """At least doubling what is held keeps the time linear in a value's length."""
        if (held := len(self.text) - self.at) > MAX_ROW_BYTES:
            raise self._error(f"is not valid JSON, or has a row of over {MAX_ROW_BYTES >> 20} MiB")
        pieces, size = [], 0
        for data, self.paused in self.chunks:  # noqa: B020
            pieces.append(self.decoder.decode(data))
            if (size := size + len(data)) > held or (size and self.paused):
                break
        if size:
            self.text, self.at = "".join([self.text[self.at :], *pieces]), 0
        return bool(size)

    def _error(self, problem: str) -> BrokenJson:
        return BrokenJson(f"{self.origin}, line {self.line}: {problem}; mend it, or get the whole file again")
