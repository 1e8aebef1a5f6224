"""The time added to single libc calls, against a floor that only reads the clock twice."""

from collections.abc import Iterator
from dataclasses import dataclass

from .figure import Figure
from .lab import Lab, Run, Tracer, median


@dataclass(frozen=True)
class Case:
    name: str
    floor: str  # the case that the floor is measured on
    target: float  # the most added time, as a multiple of the floor
    counter: str | None = None  # must hold every call


TRACKED = [
    Case("pread", "pread", 2.5, "POSIX_READS"),
    Case("pread-random", "pread", 3.0, "POSIX_READS"),
    Case("pread-2t-own", "pread", 2.5, "POSIX_READS"),
    Case("pread-2t-same", "pread", 2.5, "POSIX_READS"),
    Case("fwrite", "fwrite", 2.5, "STDIO_WRITES"),
    Case("fwrite-2t-own", "fwrite", 2.5, "STDIO_WRITES"),
    Case("fputc", "fwrite", 2.5, "STDIO_WRITES"),
    Case("open-close", "pread", 12.0, "POSIX_OPENS"),
]
UNTRACKED = [Case(name, "pread", 2.5) for name in ("excluded", "pipe", "socket")]


class PerCall:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.program = lab.compile("percall", "-pthread")
        self.floor = lab.compile("floor", "-shared", "-fPIC")

    def run(self, case: str, tracer: Tracer, **settings: str) -> Run:
        return self.lab.run([self.program, case], tracer, None, **settings)

    def figure(self, case: Case) -> Figure:
        sides = self.lab.compare(
            lambda tracer: self.run(case.name, tracer) if tracer else self.run(case.floor, self.floor)
        )
        if case.counter:
            self.lab.require_total(sides.ours[0], case.counter, sides.ours[0].number(1))
        ours, peer, floor = sides.medians(Run.number)
        return Figure(f"{case.name}, added ns", ours, peer, ("floor", floor), case.target)


def tracked(lab: Lab) -> Iterator[Figure]:
    """pread, fwrite, fputc and open, on one thread and two"""
    return map(PerCall(lab).figure, TRACKED)


def untracked(lab: Lab) -> Iterator[Figure]:
    """calls on excluded files, pipes and sockets"""
    return map(PerCall(lab).figure, UNTRACKED)


def trace(lab: Lab) -> Iterator[Figure]:
    """the per-call trace: time and log bytes an event"""
    calls = PerCall(lab)
    # With memory to spare, since a dropped event would be cheap in both.
    settings = {"IOTRACE_TRACE": "1", "IOTRACE_MEMORY": "1G"}
    for case in ("pread", "fwrite"):
        on, off, floor = [], [], []
        for _ in range(lab.rounds):
            on.append(calls.run(case, lab.library, **settings))
            off.append(calls.run(case, lab.library))
            floor.append(calls.run(case, calls.floor))
        # A buffered call reads the clock only when it is traced.
        timing = median(floor) if case == "fwrite" else 0
        yield Figure(f"trace of {case}, ns beyond timing", median(on) - median(off) - timing, target=25)
        size = (on[0].log_bytes - off[0].log_bytes) / on[0].number(1)
        yield Figure(f"trace of {case}, log bytes an event", size, target=8)
