"""Names a part of a traced program, through the functions of the preloaded library."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache


@contextmanager
def region(name: str) -> Iterator[None]:
    """Count this thread's I/O under `name`, in a `with` block or a decorated function.

    It does nothing unless the program is traced.
    """
    encoded, functions = name.encode(errors="backslashreplace"), _begin_and_end()
    if functions is None:
        yield
        return
    begin, end = functions
    begin(encoded)
    try:
        yield
    finally:
        end()


@lru_cache(maxsize=1)
def _begin_and_end() -> tuple[Callable[[bytes], None], Callable[[], None]] | None:
    try:
        # Some builds of Python lack ctypes, and a job must not fail for that.
        import ctypes

        process = ctypes.CDLL(None)
        begin, end = process.iotrace_region_begin, process.iotrace_region_end
    except (ImportError, OSError, AttributeError):
        return None
    begin.argtypes, begin.restype = [ctypes.c_char_p], None
    end.argtypes, end.restype = [], None
    return begin, end
