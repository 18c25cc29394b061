"""What one whole Python process costs."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: int  # At its peak. It is never less than this process's own, so keep that small.


def cost_of(arguments: Sequence[str | Path], piped: Iterable[bytes] = (), output: Path = Path(os.devnull)) -> Cost:
    start = time.perf_counter()
    with output.open("wb") as stdout:
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL)
    assert process.stdin
    with process.stdin as pipe:
        pipe.writelines(piped)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"python {' '.join(map(str, arguments))}: failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss // 1024)


def median_cost(arguments: Sequence[str | Path], repeats: int = 3, piped: Sequence[bytes] = ()) -> Cost:
    return sorted((cost_of(arguments, piped) for _ in range(repeats)), key=lambda cost: cost.seconds)[repeats // 2]
