"""Logs as tables, which the command hands over as Parquet and pyarrow turns into Arrow and pandas."""

from __future__ import annotations

import html
import os
import tempfile
import warnings
from collections.abc import Iterable
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._command import LogWarning, run

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa  # type: ignore[import-untyped]

    LogPath = str | os.PathLike[str]

_OVERVIEW = [
    "job_id",
    "user",
    "program",
    "ranks",
    "bytes_read",
    "bytes_written",
    "io_seconds",
    "first_finding",
]
_OVERVIEW_ROWS = 10


def load(
    *logs: LogPath | Iterable[LogPath],
    job: str | int | Iterable[str | int] | None = None,
    path: str | Iterable[str] | None = None,
    layer: str | Iterable[str] | None = None,
    rank: int | str | Iterable[int | str] | None = None,
) -> Logs:
    """Read `.iotrace` and `.darshan` logs, and folders of them. With none, take the newest job.

    The keywords are the command's `--job`, `--path`, `--layer` and `--rank`, each with one value or several.
    Raises `Error` if nothing can be loaded. A bad log in a folder is skipped with a `LogWarning`.
    """
    missing = [name for name in ("pandas", "pyarrow") if not find_spec(name)]
    if missing:
        raise ModuleNotFoundError(
            f"iotrace.load needs {' and '.join(missing)}: pip install {' '.join(missing)}"
        )
    paths = [os.fsdecode(log) for given in logs for log in _each(given)]
    if logs and not paths:
        raise ValueError("the list of logs is empty")
    keywords = {"job": job, "path": path, "layer": layer, "rank": rank}
    options = {name: values for name, values in keywords.items() if values is not None}
    flags = [f"--{name}={value}" for name, values in options.items() for value in _each(values)]
    selection = [*flags, "--", *(str(Path(log).expanduser()) for log in paths)]

    # All tables are taken now, so they agree with each other even if a log is replaced later.
    with tempfile.TemporaryDirectory(prefix="iotrace-") as folder:
        exported = run(["export", "--to=parquet", f"--output={folder}", *selection])
        parts = {
            table.name: [part.read_bytes() for part in sorted(table.iterdir())]
            for table in Path(folder).iterdir()
        }
    for warning in exported.warnings:
        warnings.warn(warning, LogWarning, stacklevel=2)
    loaded = Logs(parts)
    if len(loaded.jobs) == 1:
        loaded._summary = run(["summary", *selection]).text
    return loaded


def _each(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, (str, bytes)) else [given]


class Logs:
    """The tables of some jobs, with the columns of `iotrace export`. `job_key` joins them.

    A table stays compressed until it is first used.
    """

    def __init__(self, parts: dict[str, list[bytes]]) -> None:
        self._parts = parts
        self._summary = ""

    @cached_property
    def jobs(self) -> pd.DataFrame:
        """A row for each job, the oldest first."""
        return self._frame("jobs").sort_values(["start_time", "job_key"], ignore_index=True)

    @cached_property
    def records(self) -> pd.DataFrame:
        """A row for each file or dataset, layer and rank, with a column for each counter."""
        return self._frame("records")

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each call in the per-call trace."""
        return self._frame("events")

    @cached_property
    def activity(self) -> pd.DataFrame:
        """Bytes over time, by layer and rank."""
        return self._frame("activity")

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What made the I/O slow, the time at stake, and the fix."""
        return self._frame("findings")

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The parts that each job's run time went on."""
        return self._frame("verdicts")

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row for each command of a script or workflow."""
        return self._frame("steps")

    @cached_property
    def sites(self) -> pd.DataFrame:
        """The lines of source at which the I/O time was spent."""
        return self._frame("sites")

    @cached_property
    def regions(self) -> pd.DataFrame:
        """A row for each region that the program named."""
        return self._frame("regions")

    def arrow(self, table: str) -> pa.Table:
        """One of the tables by its name, for Polars, DuckDB and the like."""
        import pyarrow as pa
        import pyarrow.parquet as pq  # type: ignore[import-untyped]

        if table not in self._parts:
            raise KeyError(f"there is no table {table!r}: take one of {', '.join(sorted(self._parts))}")
        return pa.concat_tables([pq.ParquetFile(pa.BufferReader(part)).read() for part in self._parts[table]])

    def _frame(self, table: str) -> pd.DataFrame:
        import pandas as pd
        import pyarrow as pa

        # NumPy's integers have no null, and the floats that would stand in lose the last digits of an id.
        exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
        frame: pd.DataFrame = self.arrow(table).to_pandas(types_mapper=exact.get)
        return frame

    def _overview(self) -> tuple[str, pd.DataFrame]:
        foremost = self.jobs.nlargest(_OVERVIEW_ROWS, "io_seconds")[_OVERVIEW]
        return f"{len(self.jobs):,} jobs. With the most time in I/O:", foremost.fillna({"first_finding": "-"})

    def __repr__(self) -> str:
        if self._summary:
            return self._summary
        title, jobs = self._overview()
        return f"{title}\n{jobs.to_string(index=False)}"

    def _repr_html_(self) -> str:
        if self._summary:
            return f"<pre>{html.escape(self._summary)}</pre>"
        title, jobs = self._overview()
        # Jupyter would take what stands between two dollar signs for a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{title}</p>{jobs.to_html(index=False)}</div>'
