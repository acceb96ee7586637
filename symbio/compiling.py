"""Compiles loops with Numba on their first use, and keeps the machine code, which later runs load without Numba.

To import Numba and read its own cache takes longer than most commands compute. Code that makes no array and uses
nothing of `np.random` needs no part of Numba to run, and llvmlite alone loads it ten times as fast. That
rests on how Numba passes arguments, so it is done only on Linux, where it is tested. Elsewhere Numba runs the loops.
"""

import ctypes
import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import cache_from_source
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numpy as np
from platformdirs import user_cache_path

from symbio import __version__
from symbio.files.writing import written_whole

Loops = TypeVar("Loops", bound=Callable[..., None])
_Form = tuple[Any, Any]
"""An argument's type: (dtype, dimensions) for an array, (class, forms) for a named tuple, or (int, None)."""
_LOADS_ALONE = sys.platform == "linux"
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}, "forceinline": True}
_ALONE: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Loops) -> Loops:
    """Compile a function of whole numbers, C-contiguous arrays and named tuples of these, which answers in its arrays.

    The functions that it calls are compiled with it, and have no decorator. No index is checked.
    """

    @wraps(function)
    def call(*arguments: Any) -> None:
        if not _LOADS_ALONE:
            _jitted(function, cache=True)(*arguments)
            return
        words: list[int] = []
        forms = tuple([_flatten(one, words) for one in arguments])
        entry, _ = _loaded(function, forms, len(words))
        if entry(ctypes.c_void_p(), ctypes.c_void_p(), *words) > 0:
            raise RuntimeError(f"{function.__name__} raised an exception.")

    return cast(Loops, call)


def _flatten(argument: Any, words: list[int]) -> _Form:
    """Add the argument to the words that Numba's calling convention passes, after places for a result and an error."""
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise ValueError("A kernel takes only C-contiguous arrays.")
        words += 0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides
        return argument.dtype, argument.ndim
    if isinstance(argument, tuple):
        return type(argument), tuple([_flatten(one, words) for one in argument])
    words.append(argument)
    return int, None


def _called(function: Any) -> dict[str, FunctionType]:
    named = inspect.getclosurevars(function).globals
    return {name: one for name, one in named.items() if isinstance(one, FunctionType)}


def _sources(function: Any) -> set[str]:
    return {inspect.getfile(function)}.union(*map(_sources, _called(function).values()))


@cache
def _loaded(function: Any, forms: tuple[_Form, ...], words: int) -> tuple[Any, Any]:
    """Return the compiled function, and the engine that holds its code."""
    key = repr((__version__, forms, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())).encode()
    sources = b"".join(Path(file).read_bytes() for file in sorted({__file__, *_sources(function)}))
    name = f"{function.__name__}.{hashlib.sha256(key + sources).hexdigest()[:16]}.o"
    files = [Path(cache_from_source(inspect.getfile(function))).with_name(name)]
    # Never under SYMBIO_CACHE, which people may share: whoever writes these files runs code as the one who reads them.
    with suppress(RuntimeError):  # there is no home folder
        files.append(user_cache_path("symbio") / "kernels" / name)
    code = _stored(files) or _store(files, _machine_code(function, forms, words))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.POINTER(ctypes.c_void_p)] * 2, *[ctypes.c_int64] * words)
    return signature(engine.get_function_address("entry")), engine


def _stored(files: list[Path]) -> bytes | None:
    for file in files:
        with suppress(OSError):
            return file.read_bytes()
    return None


def _store(files: list[Path], code: bytes) -> bytes:
    """Write the first file that can be written. With none, each run compiles."""
    for file in files:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(file) as stream:
                stream.write(code)
            break
    return code


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), jit=True)


def _machine_code(function: Any, forms: tuple[_Form, ...], words: int) -> bytes:
    from numba import from_dtype, types

    def typed(form: _Form) -> Any:
        kind, parts = form
        if isinstance(parts, tuple):
            return types.BaseTuple.from_types(list(map(typed, parts)), kind)
        return types.int64 if kind is int else types.Array(from_dtype(kind), parts, "C")

    jitted, signature = _jitted(function, **_ALONE), tuple(map(typed, forms))
    jitted.compile(signature)
    module = llvm.parse_assembly(jitted.inspect_llvm(signature))
    entry = module.get_function(jitted.overloads[signature].fndesc.mangled_name)
    if needs := [one.name for one in module.functions if one.is_declaration and re.search("NRT|numba|Py", one.name)]:
        raise TypeError(f"{function.__name__} cannot run without Numba: it needs {', '.join(needs)}.")
    if len(list(entry.arguments)) != 2 + words:
        raise TypeError("This version of Numba passes arguments in another way than symbio knows.")
    entry.name = "entry"
    return bytes(_machine().emit_object(module))


@cache
def _jitted(function: Any, **options: Any) -> Any:
    from numba import njit

    names = function.__globals__ | {name: _jitted(one, **options) for name, one in _called(function).items()}
    return njit(FunctionType(function.__code__, names), **_OPTIONS, **options)
