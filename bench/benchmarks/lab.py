"""Compiles benchmark programs, runs them under a tracer and reads the logs."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, permutations
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
Words = Sequence[str | Path]
# The library to preload; None for a bare run.
Tracer = Path | None


class BenchmarkError(Exception):
    """A figure can't be had, or would mean nothing."""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str
    log_folder: Path

    def number(self, index: int = 0) -> float:
        """One of the numbers that the program printed."""
        return float(self.output.split()[index])

    @property
    def log_bytes(self) -> int:
        return sum(log.stat().st_size for log in self.log_folder.iterdir())


@dataclass(frozen=True)
class Sides:
    """The runs of one command under iotrace, the peer (none, without one) and a baseline."""

    ours: list[Run]
    peer: list[Run]
    base: list[Run]

    def medians(self, measure: Callable[[Run], float]) -> tuple[float, float | None, float]:
        """Ours, the peer's and the baseline's."""
        peer = median(self.peer, measure) if self.peer else None
        return median(self.ours, measure), peer, median(self.base, measure)

    def added(self, measure: Callable[[Run], float]) -> tuple[float, float | None]:
        """What we and the peer add to the baseline of the same round, so that drift cancels out."""

        def added_by(runs: list[Run]) -> float:
            return statistics.median(
                measure(run) - measure(base) for run, base in zip(runs, self.base, strict=True)
            )

        return added_by(self.ours), added_by(self.peer) if self.peer else None

    def quartiles(self, runs: list[Run]) -> list[float]:
        """Of the wall time of `runs` over that of the baseline in the same round."""
        ratios = [run.seconds / base.seconds for run, base in zip(runs, self.base, strict=False)]
        return statistics.quantiles(ratios, method="inclusive") if len(ratios) > 1 else ratios * 3


def median(runs: list[Run], measure: Callable[[Run], float] = Run.number) -> float:
    return statistics.median(map(measure, runs))


@dataclass(frozen=True)
class Lab:
    build: Path
    peer: Tracer
    rounds: int
    scratch: Path
    # The folder of the programs ior and mdtest.
    ior: Path | None = None

    @property
    def library(self) -> Path:
        return self.build / "libiotrace.so"

    def configure_darshan(self, settings: str = "") -> None:
        """By default it leaves out all of /dev, and so would record nothing in /dev/shm."""
        (self.scratch / "darshan.conf").write_text(f"NAME_INCLUDE ^/dev/shm/ *\n{settings}")

    def compile(self, name: str, *flags: str, compiler: str = "cc") -> Path:
        program = self.scratch / name
        self.run([compiler, "-O2", PROGRAMS / f"{name}.c", "-o", program, *flags, "-ldl"])
        return program

    def run(self, command: Words, tracer: Tracer = None, folder: Path | None = None, **settings: str) -> Run:
        """Run `command` in `folder`, or else in the scratch folder, with a new folder for its logs."""
        logs = tempfile.mkdtemp(dir=self.scratch)
        env = {name: value for name, value in os.environ.items() if not name.startswith("IOTRACE_")}
        env |= {"IOTRACE_LOGDIR": logs, "DARSHAN_LOGPATH": logs, "LD_PRELOAD": str(tracer or ""), **settings}
        env["DARSHAN_CONFIG_PATH"] = str(self.scratch / "darshan.conf")
        if not Path(command[0]).name.startswith("mpirun"):
            env["DARSHAN_ENABLE_NONMPI"] = "1"
        start = time.perf_counter()
        try:
            child = subprocess.Popen(command, cwd=folder or self.scratch, env=env, stdout=subprocess.PIPE)
        except FileNotFoundError:
            raise BenchmarkError(f"{command[0]} is missing: run `scripts/packages demo test`") from None
        with child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        if status != 0:
            raise BenchmarkError(f"{command[0]} ended with status {os.waitstatus_to_exitcode(status)}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(seconds, cpu_seconds, usage.ru_maxrss * 1024, output.decode(errors="replace"), Path(logs))

    def compare(self, run: Callable[[Tracer], Run], repeat: int = 1) -> Sides:
        """Take turns between iotrace, the peer and a bare run, so that drift hits them alike."""
        sides = Sides([], [], [])
        turns: list[tuple[Tracer, list[Run]]] = [(self.library, sides.ours), (None, sides.base)]
        if self.peer:
            turns.append((self.peer, sides.peer))
        # In every order, since a run may have to wait for what the one before it left to the disk.
        for order in islice(cycle(permutations(turns)), self.rounds * repeat):
            for tracer, runs in order:
                runs.append(run(tracer))
        return sides

    def compare_ranks(self, command: Words, repeat: int) -> Sides:
        """The same for two ranks of MPICH. Only they get the tracer, so that none pays for the launcher."""
        launcher = ["mpirun.mpich", "-np", "2", "-bind-to", "core", "-genv", "LD_PRELOAD"]
        return self.compare(lambda tracer: self.run([*launcher, tracer or "", *command]), repeat)

    def cli(self, *args: str | Path) -> Run:
        # With a state folder of its own, so that it has no other job's remains to mention.
        return self.run([self.build / "iotrace", *args], IOTRACE_STATEDIR=str(self.scratch / "state"))

    def require_total(self, run: Run, counter: str, least: float, most: float = float("inf")) -> None:
        """Speed counts only if the log holds every call."""
        text = self.cli("parse", "--total", run.log_folder).output
        total = sum(map(int, re.findall(rf"^total_{counter}: (\d+)$", text, re.MULTILINE)))
        if not least <= total <= most:
            raise BenchmarkError(f"the log has {counter} {total}, but the program made {least:.0f}")

    def require_of_peer(self, sides: Sides, counter: str, least: float) -> None:
        """A comparison counts only if Darshan, where that is the peer, recorded the work too."""
        if sides.peer and "darshan" in str(self.peer):
            self.require_total(sides.peer[0], counter, least)
