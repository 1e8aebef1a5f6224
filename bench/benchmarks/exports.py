"""Reading Darshan's logs, and exporting a fleet of jobs."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .figure import Figure, against_peer
from .files import ManyFiles
from .lab import Lab, Run, Words, median


def in_both_formats(lab: Lab, files: int) -> tuple[Path, Path]:
    """Our log and Darshan's, of a job that wrote so many files."""
    [ours] = ManyFiles(lab).exact(files, IOTRACE_MEMORY="1G").log_folder.iterdir()
    theirs = ours.with_suffix(".darshan")
    lab.cli("export", "--to", "darshan", ours, "-o", theirs)
    return ours, theirs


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
    logs, folder = in_both_formats(lab, 20), lab.scratch / "logs"

    def export(first: int, end: int) -> Run:
        for job in range(first, end):
            log, day = logs[job % 2], folder / str(job // 500)
            day.mkdir(parents=True, exist_ok=True)
            os.link(log, day / f"{job}{log.suffix}")
        return lab.cli("export", "--to", "parquet", folder, "-o", lab.scratch / "fleet")

    few, many = export(0, 10_000), export(10_000, 40_000)
    yield Figure("Parquet of 10,000 logs, s", few.seconds, target=30)
    yield Figure("  peak MB with 40,000", many.peak_bytes / 1e6, None, ("10,000", few.peak_bytes / 1e6), 1.5)
