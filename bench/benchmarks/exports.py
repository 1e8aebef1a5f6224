"""Reading Darshan's logs, and exporting a fleet of jobs."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .figure import Figure, against_peer
from .files import ManyFiles
from .lab import BenchmarkError, Lab, Run, Words, median


def in_both_formats(lab: Lab, files: int) -> tuple[Path, Path]:
    """Our log and Darshan's, of a job that wrote so many files."""
    [ours] = ManyFiles(lab).exact(files, IOTRACE_MEMORY="1G").log_folder.iterdir()
    theirs = ours.with_suffix(".darshan")
    lab.cli("export", "--to", "darshan", ours, "-o", theirs)
    return ours, theirs


def write_jobs(lab: Lab, folder: Path, ids: range) -> None:
    """Trace a job of 20 files for each id, 250 to a folder. Every other folder has Darshan's format."""
    program = ManyFiles(lab).program
    loop = 'for id in $(seq "$2" "$3"); do IOTRACE_JOB_ID=$id LD_PRELOAD=$0 "$1" 20 || exit; done'
    for first in ids[::250]:
        with tempfile.TemporaryDirectory(prefix="iotrace-bench-", dir="/dev/shm") as work:
            jobs: Words = [
                "sh",
                "-c",
                loop,
                lab.library,
                program,
                str(first),
                str(min(first + 250, ids.stop) - 1),
            ]
            logs = lab.run(jobs, folder=Path(work)).log_folder
        if first // 250 % 2:
            quietly = 'exec "$0" export --to darshan "$1" -o "$2" 2>/dev/null'
            lab.run(["sh", "-c", quietly, lab.build / "iotrace", logs, f"{folder}/{first}/"])
        else:
            folder.mkdir(exist_ok=True)
            logs.rename(folder / str(first))


def parse(lab: Lab) -> Iterator[Figure]:
    """`iotrace parse` of a large Darshan log, beside the darshan-parser on PATH"""
    _, log = in_both_formats(lab, 100_000)
    parser = shutil.which("darshan-parser")

    def silently(command: Words) -> Run:
        return lab.run(["sh", "-c", 'exec "$@" >/dev/null', "sh", *command, log])

    ours, peer = [], []
    for _ in range(lab.rounds):
        ours.append(silently([lab.build / "iotrace", "parse"]))
        if parser:
            peer.append(silently([parser]))
    seconds = [median(runs, lambda run: run.seconds) for runs in (ours, peer) if runs]
    yield against_peer("parse of 100,000 Darshan records, s", seconds[0], seconds[1] if peer else None, 0.5)


def fleet(lab: Lab) -> Iterator[Figure]:
    """`iotrace export --to parquet` of 10,000 and 40,000 logs of 20 records, half of them Darshan's"""
    folder = lab.scratch / "logs"

    def export(first: int, end: int) -> Run:
        write_jobs(lab, folder, range(first, end))
        return lab.cli("export", "--to", "parquet", folder, "-o", lab.scratch / "fleet")

    few, many = export(0, 10_000), export(10_000, 40_000)
    yield Figure("Parquet of 10,000 logs, s", few.seconds, target=30)
    yield Figure("  peak MB with 40,000", many.peak_bytes / 1e6, None, ("10,000", few.peak_bytes / 1e6), 1.5)


def jobs(lab: Lab) -> Iterator[Figure]:
    """`iotrace jobs --sort at-stake` on 12,500 and 50,000 logs of 20 records, half of them Darshan's"""
    folder = lab.scratch / "logs"

    def rank(first: int, end: int) -> Run:
        write_jobs(lab, folder, range(first, end))
        run = lab.cli("jobs", folder, "--sort", "at-stake", "--by", "program", "--json")
        if sum(row["jobs"] for row in json.loads(run.output)) != end:
            raise BenchmarkError(f"the ranking lacks some of the {end} jobs")
        return lab.cli("jobs", folder, "--sort", "at-stake")

    few, many = rank(0, 12_500), rank(12_500, 50_000)
    yield Figure("jobs on 50,000 logs, s", many.seconds, target=10)
    yield Figure("  CPU s", many.cpu_seconds, None, ("12,500", few.cpu_seconds), 5)
    yield Figure("  peak MB", many.peak_bytes / 1e6, None, ("12,500", few.peak_bytes / 1e6))


def long_trace(lab: Lab) -> Iterator[Figure]:
    """`iotrace export --to darshan` of traces of 1 and 8 million calls"""

    def export(blocks: int) -> Run:
        with (lab.scratch / "input").open("wb") as file:
            file.truncate(blocks)
        command = ["dd", "if=input", "of=output", "bs=1", "status=none"]
        traced = lab.run(command, lab.library, IOTRACE_TRACE="1", IOTRACE_MEMORY="2G")
        lab.require_total(traced, "POSIX_WRITES", blocks, blocks)
        return lab.cli(
            "export", "--to", "darshan", traced.log_folder, "-o", lab.scratch / f"{blocks}.darshan"
        )

    short, long = export(500_000), export(4_000_000)
    yield Figure("8 million calls to Darshan's format, s", long.seconds)
    yield Figure("  peak MB", long.peak_bytes / 1e6, base=("1 million", short.peak_bytes / 1e6))
