"""The benchmarks, by name. Each takes a Lab and yields figures."""

from collections.abc import Callable, Iterator

from . import calls, exports, files, mpi, programs
from .figure import Figure
from .lab import Lab

BENCHMARKS: dict[str, Callable[[Lab], Iterator[Figure]]] = {
    "calls": calls.tracked,
    "untracked": calls.untracked,
    "trace": calls.trace,
    "layers": mpi.layers,
    "finalize": mpi.finalize,
    "ranks": mpi.ranks,
    "memory": files.memory,
    "opens": files.opens,
    "reading": files.reading,
    "parse": exports.parse,
    "fleet": exports.fleet,
    "jobs": exports.jobs,
    "process": programs.process,
    "fio": programs.fio,
    "tar": programs.tar,
}
