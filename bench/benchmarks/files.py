"""How memory, the cost of an open and the time to read a log grow with the number of files."""

import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .figure import Figure
from .lab import BenchmarkError, Lab, Run, Tracer, median

# What files.c writes to each file.
BYTES_A_FILE = 10
MIB = 1 << 20


class ManyFiles:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.program = lab.compile("files")

    def run(self, count: int, tracer: Tracer, **settings: str) -> Run:
        # On a memory file system a million files take seconds. Darshan would skip it as a system folder.
        with tempfile.TemporaryDirectory(prefix="iotrace-bench-", dir="/dev/shm") as folder:
            settings["DARSHAN_EXCLUDE_DIRS"] = "none"
            return self.lab.run([self.program, str(count)], tracer, Path(folder), **settings)

    def exact(self, count: int, **settings: str) -> Run:
        """A traced run whose log has every byte."""
        run = self.run(count, self.lab.library, **settings)
        self.lab.require_total(run, "POSIX_BYTES_WRITTEN", count * BYTES_A_FILE, count * BYTES_A_FILE)
        return run

    def each_recorded(self, count: int, **settings: str) -> Run:
        """A traced run whose log also has a record for every file."""
        run = self.exact(count, **settings)
        text = self.lab.cli("parse", "--file", "--layer", "posix", run.log_folder).output
        records = sum(map(int, re.findall(r"^# write_only: (\d+) ", text, re.MULTILINE)))
        if records != count:
            raise BenchmarkError(f"{count} files have {records} records")
        return run


def memory(lab: Lab) -> Iterator[Figure]:
    """resident memory with 5, 100,000 and 1,000,000 files"""
    files = ManyFiles(lab)
    # Where libc happens to be mapped changes a run's resident memory by up to 0.25 MB.
    few = lab.compare(partial(files.run, 5), repeat=12)
    ours, peer = few.added(lambda run: run.number() / 1e6)
    yield Figure("5 files, added resident MB", ours, peer, target=1)

    start = median(few.ours)
    many = files.each_recorded(100_000)
    yield Figure("100,000 files, bytes a file", (many.number() - start) / 100_000, target=600)
    capped = files.exact(1_000_000, IOTRACE_MEMORY="64M")
    yield Figure("1,000,000 files capped at 64M, MiB", (capped.number() - start) / MIB, target=64)
    yield Figure("  peak of the whole process, MiB", capped.peak_bytes / MIB)


def opens(lab: Lab) -> Iterator[Figure]:
    """the first open, write and close of a file, after few and after many others"""
    files = ManyFiles(lab)

    def added_ns(count: int) -> float:
        runs = [files.run(count, lab.library, IOTRACE_MEMORY="1G") for _ in range(min(lab.rounds, 3))]
        return median(runs, lambda run: run.number(1))

    first = added_ns(10_000)
    yield Figure("new file among 10,000, added ns", first)
    for count in (100_000, 1_000_000):
        # A cost that followed the number of files would show as 10 and 100.
        yield Figure(
            f"new file among {count:,}, added ns", added_ns(count), base=("first", first), target=1.5
        )


def reading(lab: Lab) -> Iterator[Figure]:
    """`iotrace summary` of 100,000 and 1,000,000 records"""
    files = ManyFiles(lab)
    logs = [files.each_recorded(count, IOTRACE_MEMORY="1G").log_folder for count in (100_000, 1_000_000)]
    small, large = ([lab.cli("summary", log) for _ in range(min(lab.rounds, 3))] for log in logs)
    tenth, seconds = (median(runs, lambda run: run.seconds) for runs in (small, large))
    yield Figure("summary of 1,000,000 records, s", seconds, target=3)
    yield Figure("  against 100,000 records", seconds, base=("tenth", tenth), target=12)
    yield Figure("  peak MB", median(large, lambda run: run.peak_bytes / 1e6), target=300)
