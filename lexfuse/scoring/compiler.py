"""Everything that speaks to Numba. Importing it takes a sixth of a second."""

import copy
import hashlib
import logging
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, overload, register_jitable

from lexfuse.scoring.jit import STEPS, is_pointer

# Without Numba's runtime, arrays are passed on without counting references.
_SETTINGS: Any = {"_nrt": False, "error_model": "numpy"}
_SIGNATURE = (types.intp,)

# Numba's cache can tell neither closures nor nested types apart from run to run, so these two are globals.
_loop: Callable[..., int]
_arguments: Any


def compiled(loop: Callable[..., int], arguments: tuple[Any, ...]) -> Callable[[int], int]:
    """Machine code for arguments of these types. It takes the address at which they lie."""
    global _loop, _arguments
    _loop, _arguments = loop, _type_of(arguments)
    for function, inline in STEPS.items():
        register_jitable(forceinline=inline, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_SETTINGS)(function)
    # The cache looks only at this file. The name makes it depend on those of the steps too.
    _call.__qualname__ = f"{loop.__name__}_{_source_digest()}"
    try:
        dispatcher = numba.njit(_call, nogil=True, cache=True, **_SETTINGS)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        dispatcher = numba.njit(_call, nogil=True, **_SETTINGS)
    else:
        if cached := FunctionCache(_call).load_overload(_SIGNATURE, _for_loading(dispatcher.targetctx)):
            return cached.entry_point
    with event.install_listener("numba:compile", _Notice(dispatcher)):
        return dispatcher.compile(_SIGNATURE)


def _for_loading(context: Any) -> Any:
    """Numba refreshes its context by importing all that it can compile, SciPy too. Finished code needs none of it."""
    context = copy.copy(context)
    context.refresh = lambda: None
    return context


def _call(address: int) -> int:
    return _loop(*_arguments_at(address))  # type: ignore[call-arg]  # Numba adds the first argument.


@intrinsic
def _arguments_at(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(builder.inttoptr(given[0], context.get_value_type(_arguments).as_pointer()))

    return _arguments(address), generate


@intrinsic
def _moved(typing: Any, pointer: Any, items: Any) -> Any:
    return pointer(pointer, items), lambda context, builder, signature, given: builder.gep(given[0], [given[1]])


@overload(operator.getitem, jit_options=_SETTINGS)
def _pointer_slice(pointer: Any, where: Any) -> Any:
    def rest(pointer: Any, where: Any) -> Any:
        return _moved(pointer, where.start)  # type: ignore[call-arg]

    return rest if isinstance(pointer, types.CPointer) and isinstance(where, types.SliceType) else None


def _type_of(argument: Any) -> Any:
    """Pointers spare each index a check for a negative one, and each step six arguments for an array."""
    if isinstance(argument, tuple):
        return types.BaseTuple.from_types([_type_of(each) for each in argument], type(argument))
    if isinstance(argument, int):
        return types.intp
    item = numba.from_dtype(argument.dtype)
    return types.CPointer(item) if is_pointer(argument) else types.Array(item, argument.ndim, "C")


def _source_digest() -> str:
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), here.with_name("text") / "characters.py"]
    sources = (source for file in files if b"step\n" in (source := file.read_bytes()) or file.parent != here)
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]


class _Notice(event.Listener):
    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] is self._dispatcher:
            logging.getLogger("lexfuse").info("Compiling the scorer for this machine; that is done once")

    def on_end(self, ended: event.Event) -> None:
        pass
