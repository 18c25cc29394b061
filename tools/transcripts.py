"""Run the commands in the manual's `console` blocks, and check that they print what it shows.

    python tools/transcripts.py [--write] [PAGE...]

Each page's commands run in turn at a terminal, in an empty folder with a copy of `examples`, using the `lexfuse` on
PATH. A last line of `...` stands for the rest of an output. `python` blocks in the README and the tutorial are run too,
and a page's `pycon` blocks are one Python session.

Training rounds differently on each processor, so a check lets a decimal be off by 1 in its last place or by 1%, and
passes over the hash of a lexicon that the page itself made.
"""

import difflib
import doctest
import io
import math
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

ROOT = Path(__file__).resolve().parent.parent
TERMINAL = {"COLUMNS": "116", "LINES": "50", "TERM": "dumb"}
PAGES_WITH_WHOLE_PROGRAMS = ("README.md", "tutorial.md")

_BLOCK = re.compile(r"(?ms)^```(console|pycon|python)\n(.*?)^```$")
_COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")
_UNSTEADY = re.compile(r"\x1b\[[\d;?]*\w|\r|Compiling the scorer.*\n")
_SECONDS = re.compile(r"\d+\.\d s\b")
_DECIMAL = re.compile(r"([-+]?\d+\.\d+)")
_OWN_HASH = re.compile(r"(?<!bundled)(?<!auto)(?<!emotions)@[0-9a-f]{8}")


def agree(shown: str, today: str) -> bool:
    ours, theirs = (_DECIMAL.split(" ".join(_OWN_HASH.sub("@", page).split())) for page in (shown, today))
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(one), float(other), rel_tol=0.01, abs_tol=1.01 / 10 ** len(one.partition(".")[2]))
        for one, other in zip(ours[1::2], theirs[1::2], strict=True)
    )


def printed(command: str, folder: Path) -> list[str]:
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, shell=True, cwd=folder, env=os.environ | TERMINAL, **streams) as process:  # type: ignore[call-overload]
        os.close(theirs)
        output = b""
        with suppress(OSError):  # That is how Linux says that the terminal was closed.
            while chunk := os.read(ours, 1 << 16):
                output += chunk
        os.close(ours)
    if process.returncode not in (0, 1) or b"Traceback" in output:
        raise click.ClickException(f"{command}\n{output.decode()}")
    return [line.rstrip() + "\n" for line in _UNSTEADY.sub("", output.decode()).strip("\n").splitlines()]


def replayed(session: str, names: dict[str, object]) -> str:
    with redirect_stdout(io.StringIO()) as shown:
        for example in doctest.DocTestParser().get_examples(session):
            print(">>>", example.source.rstrip().replace("\n", "\n... "))
            exec(compile(example.source, "the manual", "single"), names)
    return "".join(line.rstrip() + "\n" for line in shown.getvalue().splitlines())


def rerun(page: Path, folder: Path) -> str:
    """The page, with what its commands print today."""
    names: dict[str, object] = {}

    def of_command(found: re.Match[str]) -> str:
        shown, lines = found[2].splitlines(keepends=True), printed(found[1], folder)
        output = "".join([*lines[: len(shown) - 1], "...\n"] if shown[-1:] == ["...\n"] else lines)
        is_same = _SECONDS.sub("", output) == _SECONDS.sub("", found[2])
        return found[0] if is_same else f"$ {found[1]}\n{output}"

    def of_block(found: re.Match[str]) -> str:
        if found[1] == "console":
            return f"```console\n{_COMMAND.sub(of_command, found[2])}```"
        if found[1] == "pycon":
            with chdir(folder):
                return f"```pycon\n{replayed(found[2], names)}```"
        if page.name in PAGES_WITH_WHOLE_PROGRAMS:
            subprocess.run([sys.executable, "-c", found[2]], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return found[0]

    shutil.copytree(ROOT / "examples", folder / "examples")
    return _BLOCK.sub(of_block, page.read_text("utf-8"))


@click.command(help=__doc__)
@click.argument("pages", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--write", is_flag=True, help="Put the new output in the pages.")
def main(pages: tuple[Path, ...], write: bool) -> None:
    changes: list[str] = []
    for page in pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with TemporaryDirectory() as folder:
            old, new = page.read_text("utf-8"), rerun(page, Path(folder))
        if not write and agree(old, new):
            continue
        changes += difflib.unified_diff(old.splitlines(), new.splitlines(), page.name, "today", lineterm="", n=1)
        if write:
            page.write_text(new, "utf-8")
    click.echo("\n".join(changes) or "The manual shows what its commands print.")
    sys.exit(bool(changes) and not write)


if __name__ == "__main__":
    main()
