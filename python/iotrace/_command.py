"""Runs the `iotrace` command, and turns what it says into exceptions and warnings."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_WARNING = "iotrace: warning: "


class Error(Exception):
    """The logs can't be loaded. The message names the cause."""


class LogWarning(UserWarning):
    """A log is damaged, or was skipped."""


class Output(NamedTuple):
    text: str
    warnings: list[str]


def run(arguments: Sequence[str]) -> Output:
    program = _program()
    # Jupyter asks every command for colours.
    environment = {**os.environ, "NO_COLOR": "1"}
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
        )
    except OSError as error:
        raise Error(f"can't run {program}: {error.strerror}") from error
    lines = done.stderr.splitlines()
    warnings = [line[len(_WARNING) :] for line in lines if line.startswith(_WARNING)]
    if done.returncode < 0:
        raise Error(f"{program} was killed by signal {-done.returncode}")
    if done.returncode > 0:
        causes = [
            line.split("error: ", 1)[1] for line in lines if line.startswith(("iotrace: error: ", "error: "))
        ]
        # Where no log of a folder could be read, the warnings say why.
        raise Error("; ".join([*causes, *warnings[:3]]) or done.stderr)
    return Output(done.stdout, warnings)


@lru_cache(maxsize=1)
def _program() -> str:
    """The wheel's own, since a notebook's PATH may lack the environment, or have another version first."""
    from importlib import metadata

    site = Path(__file__).parent.parent
    installed = [
        Path(str(file.locate()))
        for wheel in metadata.distributions(name="iotrace-cli", path=[str(site)])
        for file in wheel.files or []
        if file.parts[-2:] == ("bin", "iotrace")
    ]
    # `pip install --target` puts the command beside the package, and records another place.
    own = next((path for path in [site / "bin/iotrace", *installed] if path.is_file()), None)
    found = own or shutil.which("iotrace")
    if not found:
        raise Error("the iotrace command is neither installed with this package nor on the PATH")
    return str(found)
