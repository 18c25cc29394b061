"""JSON arrays of any size, and objects one after another as `jq` prints them.

Each object's text is cut out and not rebuilt from values, as a streaming parser would: numbers keep their spelling.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import polars as pl

from lexfuse.corpus.batch import Batch, Fault, fault
from lexfuse.corpus.blocks import MAX_ROW_BYTES, NOT_TEXT, UNDECODED, has_undecoded, too_long
from lexfuse.corpus.jsonrows import DECODER, TOO_DEEP, invalid, load_objects
from lexfuse.errors import LexfuseError
from lexfuse.io.chunks import Chunk

# The state after each token that may follow a state. "" is outside any array.
NEXT = {
    "": {"[": "[", "value": ""},
    "[": {"value": "value", "]": ""},
    "value": {",": ",", "]": ""},
    ",": {"value": "value"},
}
TOKEN = re.compile(r"[^ \t\r\n\ufeff]")
# A number, literal or escape that is cut in two fails, or ends, this close to the cut.
NEAR_THE_END = 16


def array_batches(chunks: Iterable[Chunk], file: str) -> Iterator[Batch]:
    decoder, cutter = codecs.getincrementaldecoder("utf-8")("surrogateescape"), Cutter(file)
    text, awaited = "", 0
    for chunk in chain(chunks, [None]):
        data, paused = chunk or Chunk(b"")
        text += decoder.decode(data, final=chunk is None)
        if chunk and len(text) < awaited and not paused:
            continue
        objects, faults, used = cutter.cut(text, last=chunk is None)
        text = text[used:]
        awaited = 2 * len(text)  # Doubling keeps the time linear in a row's length.
        frame = pl.DataFrame(objects, {"line": pl.Int64, "text": pl.String}, orient="row")
        yield Batch(partial(load_objects, frame, faults, file), used, paused)
        if len(text) > MAX_ROW_BYTES:
            raise too_long(file, cutter.line)


class Cutter:
    def __init__(self, file: str) -> None:
        self.file, self.line, self.state = file, 1, ""

    def cut(self, text: str, last: bool) -> tuple[list[tuple[int, str]], list[Fault], int]:
        """The whole objects in `text`, each after its line number; the bad ones; and how much text they use."""
        objects: list[tuple[int, str]] = []
        faults: list[Fault] = []
        start, end, undecoded = 0, 0, has_undecoded(text)
        while token := TOKEN.search(text, end):
            self.line += text.count("\n", start, token.start())
            start = token.start()
            kind = token[0] if token[0] in NEXT[self.state] or token[0] in ",]" else "value"
            if kind not in NEXT[self.state]:
                raise self._error(f"is not valid JSON (unexpected {token[0]!r})")
            end = self._value_end(text, start, last) if kind == "value" else token.end()
            if not end:
                return objects, faults, start
            is_text = token[0] == '"' and bool(self.state)  # A list of strings is a list of texts.
            if kind == "value" and token[0] != "{" and not is_text:
                faults.append(fault(self.file, self.line, "is not a JSON object"))
            elif kind == "value" and undecoded and UNDECODED.search(text, start, end):
                faults.append(fault(self.file, self.line, *NOT_TEXT))
            elif is_text:
                objects.append((self.line, f'{{"text":{text[start:end]}}}'))
            elif kind == "value":
                objects.append((self.line, "".join(map(str.strip, text[start:end].replace("\r", "").split("\n")))))
            self.state = NEXT[self.state][kind]
        self.line += text.count("\n", start)
        if last and self.state:
            raise self._error("the JSON array is cut off", "get the whole file again")
        return objects, faults, len(text)

    def _value_end(self, text: str, start: int, last: bool) -> int:
        """0 if the value may go on in text yet to be read."""
        try:
            end = DECODER.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            if not last and (error.msg.startswith("Unterminated") or len(text) - error.pos < NEAR_THE_END):
                return 0
            self.line += text.count("\n", start, error.pos)
            raise self._error(f"is not valid JSON ({invalid(error)})") from error
        except RecursionError as error:
            raise self._error(TOO_DEEP) from error
        return end if last or text[start] == "{" or len(text) - end >= NEAR_THE_END else 0

    def _error(self, problem: str, remedy: str = "mend it") -> LexfuseError:
        return LexfuseError(fault(self.file, self.line, problem, remedy)[1])
