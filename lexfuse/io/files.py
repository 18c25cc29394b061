"""Output files that appear whole or not at all, and never in an input's place."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from lexfuse.errors import LexfuseError
from lexfuse.io.printable import printable

StrPath = str | os.PathLike[str]


def check_output(output: StrPath | None, inputs: Iterable[object]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    if output is None:
        return
    target = Path(output)
    if target.is_dir():
        raise LexfuseError(f"{target}: is a folder; name a file to write")
    if not target.parent.is_dir():
        raise LexfuseError(f"{target}: the folder {target.parent} does not exist; create it first")
    if target.is_file() and any(_holds(source, target) for source in inputs):
        raise LexfuseError(f"{target}: is also an input, and would be replaced; choose another output")


def names_folder(output: StrPath | None) -> bool:
    if output is None or output == "-":
        return False
    return os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir()


def _holds(source: object, target: Path) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path("/dev/stdin" if source == "-" else source)
    if path.is_dir():
        return target.resolve().is_relative_to(path.resolve())
    return path.exists() and path.samefile(target)


@contextmanager
def whole_file(output: StrPath) -> Iterator[Path]:
    """Yield a draft to write to; it takes the output's place only if the block finishes."""
    if Path(output).exists() and not Path(output).is_file():
        yield Path(output)  # A device or a named pipe must be written to, not replaced.
        return
    target = Path(output).resolve()
    draft = target.with_name(f".{target.stem}.{os.getpid()}.part{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            draft.chmod(target.stat().st_mode)  # A private file stays private.
        yield draft
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise LexfuseError(f"{output}: cannot be written ({error.strerror or error}); choose another place") from error
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(output: Path) -> None:
    """Those that `whole_file` left behind in a process that was killed."""
    before, after = f".{output.stem}.", f".part{output.suffix}"
    for draft in output.parent.glob(f"{glob.escape(before)}*{after}"):
        if draft.name.removeprefix(before).removesuffix(after).isdigit():
            draft.unlink(missing_ok=True)


def write_all(pieces: Iterable[bytes], stream: IO[bytes]) -> None:
    """Write each piece as it comes. A terminal gets lines and tabs, and every other control character spelled out."""
    for piece in pieces:
        if stream.isatty():
            piece = re.sub(r"[^\t\n]+", lambda cell: printable(cell[0]), piece.decode(errors="replace")).encode()
        # Unbuffered standard output may take only part of a piece.
        rest = memoryview(piece)
        while rest:
            rest = rest[stream.write(rest) :]
        stream.flush()
