"""What sampling stacks costs. It is far below the noise of a run, so only time between calls is compared."""

import json
import statistics
import sys
from collections.abc import Iterator

from .figure import Figure
from .lab import PROGRAMS, Lab, Words


def sampling(lab: Lab) -> Iterator[Figure]:
    """The time that sampling adds between large writes, 20 frames deep"""
    commands: dict[str, Words] = {
        "C": [lab.compile("deep")],
        "Python": [sys.executable, PROGRAMS / "deep.py"],
    }
    for language, command in commands.items():
        rounds = range(lab.rounds)
        added = [between_calls(lab, command, "1") - between_calls(lab, command, "0") for _ in rounds]
        yield Figure(f"stacks, {language}: % of the I/O time", 100 * statistics.median(added), target=0.5)


def between_calls(lab: Lab, command: Words, stacks: str) -> float:
    """As a share of the time in the writes. The program prints how long its loop took."""
    run = lab.run(command, lab.library, IOTRACE_STACKS=stacks)
    summary = lab.cli("summary", "--json", "--path", "deep.dat", run.log_folder).output
    return run.number() / float(json.loads(summary)["io_seconds"]) - 1
