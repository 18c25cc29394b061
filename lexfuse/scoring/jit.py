"""The loop's steps are plain Python. Numba compiles them once there is enough text to repay loading it."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np

# Steps see a NumPy array as a memoryview, or when compiled as a bare pointer: it has no length and no index under 0.
# Only arrays of bytes, and those of several dimensions, keep their lengths.
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# Python scores this many bytes in about the time that Numba takes to load.
PYTHON_BYTES = 150_000

STEPS: dict[Callable[..., Any], bool] = {}  # And whether each is compiled into its callers.
_lock = threading.Lock()
_machine_code: Callable[[int], int] | None = None
_interpreted_bytes = 0


def step(function: Function) -> Function:
    """Mark a function that the loop calls now and then.

    It may use numbers and arrays, and allocates nothing. Numba cannot type `:=` in a condition.
    """
    STEPS[function] = False
    return function


def hot_step(function: Function) -> Function:
    """The same, for one that is called for most tokens, or is given many arrays."""
    STEPS[function] = True
    return function


def run(loop: Callable[..., int], size: int, *arguments: Any) -> int:
    """Call the loop on `size` bytes of text, in whichever form will be done sooner."""
    global _interpreted_bytes
    if _machine_code or _interpreted_bytes + size > PYTHON_BYTES:
        return Call(loop, *arguments)()
    _interpreted_bytes += size
    return loop(*map(_viewed, arguments))


class Call:
    """The compiled loop with its arguments, laid out in memory once, so that calling it again costs next to nothing."""

    def __init__(self, loop: Callable[..., int], *arguments: Any) -> None:
        global _machine_code
        with _lock:
            if _machine_code is None:
                from lexfuse.scoring.compiler import compiled

                _machine_code = compiled(loop, arguments)
        self._arguments, self._fields = arguments, np.array([*_fields(arguments)], np.intp)
        self.function, self.address = _machine_code, self._fields.ctypes.data

    def __call__(self) -> int:
        return self.function(self.address)


def is_pointer(array: np.ndarray) -> bool:
    return array.ndim == 1 and array.itemsize > 1


def _fields(argument: Any) -> Iterator[int]:
    """As Numba has them in memory. An array starts with two owners, which it lacks here."""
    if isinstance(argument, tuple):
        for each in argument:
            yield from _fields(each)
    elif isinstance(argument, int):
        yield argument
    elif is_pointer(argument):
        yield argument.ctypes.data
    else:
        yield from (0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides)


def _viewed(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_viewed, argument))
    return argument if isinstance(argument, int) else memoryview(argument)
