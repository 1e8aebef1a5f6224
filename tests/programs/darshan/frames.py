"""Checks the package on the folder `logs`, which has the sample job, a log of Darshan's and a bad one.

The command whose exports the frames must equal is the first argument.
"""

import csv
import io
import os
import subprocess
import sys
import warnings
from pathlib import Path

import iotrace

assert "pandas" not in sys.modules

TABLES = ["jobs", "records", "events", "activity", "findings", "verdicts", "steps", "sites", "regions"]


def error_of(*logs, **options):
    try:
        iotrace.load(*logs, **options)
    except (iotrace.Error, ValueError) as error:
        return str(error)
    raise AssertionError(f"{logs} was loaded")


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    logs = iotrace.load("logs")
[warning] = [warning for warning in caught if warning.category is iotrace.LogWarning]
assert str(warning.message) == "skipped logs/bad.iotrace: not an iotrace or Darshan log", warning
assert list(logs.jobs.format) == ["darshan", "iotrace"]
assert "2 jobs" in repr(logs) and "<table" in logs._repr_html_()

for table in TABLES:
    text = subprocess.check_output(
        [sys.argv[1], "export", "--to", "csv", "--table", table, "logs"], text=True
    )
    header, *rows = csv.reader(io.StringIO(text))
    frame = getattr(logs, table)
    assert list(frame.columns) == header == logs.arrow(table).column_names, table
    assert sorted(map(str, frame.job_key)) == sorted(row[0] for row in rows), table
    if table == "records":
        # A column of ids that has nulls keeps every digit.
        ids = {row[header.index("renamed_from")] for row in rows} - {""}
        assert ids and set(map(str, frame.renamed_from.dropna())) == ids

ours = Path("logs/job.iotrace")
for same in [iotrace.load(ours), iotrace.load([ours]), iotrace.load("logs", job=logs.jobs.job_id[1])]:
    assert list(same.jobs.bytes_written) == [logs.jobs.bytes_written[1]]
assert list(iotrace.load("logs/theirs.darshan", ours).jobs.log) == ["logs/theirs.darshan", str(ours)]
narrowed = iotrace.load(ours, layer=["posix", "stdio"], rank=[0, -1], path="*")
assert set(narrowed.records.layer) <= {"POSIX", "STDIO"} and set(narrowed.records["rank"]) <= {0, -1}

# A name is never an option or markup, and the frames outlive the log.
os.link(ours, "--<b>.iotrace")
os.environ["CLICOLOR_FORCE"] = "1"
one = iotrace.load("--<b>.iotrace")
os.remove("--<b>.iotrace")
assert one.records.shape == iotrace.load(ours).records.shape
assert "POSIX" in repr(one) and "\x1b" not in repr(one)
assert "&lt;b&gt;" in one._repr_html_() and "<b>" not in one._repr_html_() + logs._repr_html_()

assert error_of("missing.iotrace").startswith("missing.iotrace: No such file")
assert error_of("logs/bad.iotrace") == "logs/bad.iotrace: not an iotrace or Darshan log"
assert "invalid value 'tape'" in error_of(ours, layer="tape")
assert "no log of the job 0" in error_of("logs", job=0)
assert error_of([]) == "the list of logs is empty"
print("checked")
