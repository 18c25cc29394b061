"""The loop's steps are plain Python. Numba compiles them once there is enough text to repay loading it."""

import hashlib
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

# A NumPy array in compiled code. Python gets a memoryview of it, whose items are Python's own numbers.
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# Python scores this many bytes in about the time that Numba takes to load.
PYTHON_BYTES = 150_000

_steps: list[tuple[Callable[..., Any], bool]] = []
_lock = threading.Lock()
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_interpreted_bytes = 0


def step(function: Function) -> Function:
    """Mark a function that the loop calls now and then.

    It may use numbers and arrays, and allocates nothing. Numba cannot type `:=` in a condition.
    """
    _steps.append((function, False))
    return function


def hot_step(function: Function) -> Function:
    """The same, for one that is called for most tokens, or is given many arrays."""
    _steps.append((function, True))
    return function


def run(loop: Callable[..., int], size: int, *arguments: Any) -> int:
    """Call the loop on `size` bytes of text, in whichever form will be done sooner."""
    global _interpreted_bytes
    if loop in _compiled or _interpreted_bytes + size > PYTHON_BYTES:
        return compiled(loop, *arguments)(*arguments)
    _interpreted_bytes += size
    return loop(*map(_viewed, arguments))


def _viewed(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_viewed, argument))
    return argument if isinstance(argument, int) else memoryview(argument)


def compiled(loop: Callable[..., int], *arguments: Any) -> Callable[..., int]:
    """Machine code for arguments of these types. It checks no types, which saves a microsecond a call."""
    with _lock:
        if loop not in _compiled:
            _compiled[loop] = _compile(loop, arguments)
        return _compiled[loop]


def _compile(loop: Callable[..., int], arguments: tuple[Any, ...]) -> Callable[..., int]:
    import numba
    from numba.core import event
    from numba.extending import register_jitable

    class Notice(event.Listener):
        def on_start(self, started: event.Event) -> None:
            if started.data["dispatcher"] is dispatcher:
                logging.getLogger("lexfuse").info("Compiling the scorer for this machine; that is done once")

        def on_end(self, ended: event.Event) -> None:
            pass

    # Without Numba's runtime, arrays are passed on without counting references.
    settings = {"_nrt": False, "error_model": "numpy"}
    while _steps:
        function, inline = _steps.pop()
        register_jitable(forceinline=inline, no_cpython_wrapper=True, no_cfunc_wrapper=True, **settings)(function)
    # Numba's cache looks only at the loop's own file. Its name makes it depend on those of the steps too.
    loop.__qualname__ = f"{loop.__name__}_{_source_digest()}"
    try:
        dispatcher = numba.njit(loop, nogil=True, cache=True, **settings)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        dispatcher = numba.njit(loop, nogil=True, **settings)
    with event.install_listener("numba:compile", Notice()):
        return dispatcher.compile(tuple(map(numba.typeof, arguments)))


def _source_digest() -> str:
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.with_name("text") / "characters.py"]
    sources = (source for file in files if b"step\n" in (source := file.read_bytes()) or file.parent != here)
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]
