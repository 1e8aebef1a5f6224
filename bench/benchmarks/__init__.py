"""The benchmarks, by name. Each takes a Lab and yields figures."""

from collections.abc import Callable, Iterator

from . import calls, exports, files, ior, mpi, programs, stacks
from .figure import Figure
from .lab import Lab

BENCHMARKS: dict[str, Callable[[Lab], Iterator[Figure]]] = {
    "calls": calls.tracked,
    "untracked": calls.untracked,
    "trace": calls.trace,
    "stacks": stacks.sampling,
    "layers": mpi.layers,
    "finalize": mpi.finalize,
    "ranks": mpi.ranks,
    "memory": files.memory,
    "opens": files.opens,
    "reading": files.reading,
    "parse": exports.parse,
    "fleet": exports.fleet,
    "jobs": exports.jobs,
    "export": exports.long_trace,
    "process": programs.process,
    "fio": programs.fio,
    "ior": ior.transfers,
    "mdtest": ior.mdtest,
    "tar": programs.tar,
    "shell": programs.shell,
    "h5py": programs.h5py,
}

# `programs` stands for these. They run on a memory file system, where a tracer's cost shows most.
WHOLE_PROGRAMS = ["ior", "mdtest", "tar", "shell", "h5py"]
NEED_IOR = ["ior", "mdtest"]
