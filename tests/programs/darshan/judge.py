"""Compares what `iotrace parse` prints with what PyDarshan reads, and lists every difference.

usage: judge.py IOTRACE read LOG.darshan...              both read the same logs
       judge.py IOTRACE export LOG.iotrace LOG.darshan   PyDarshan reads the export of the first

Prints how many values agreed, by module, as JSON.
"""

import json
import subprocess
import sys
from collections import Counter

from darshan.backend import cffi_backend as backend

COUNTERS = ["POSIX", "MPI-IO", "H5F", "H5D", "PNETCDF_FILE", "PNETCDF_VAR", "STDIO"]
TRACES = {"DXT_POSIX": "POSIX", "DXT_MPIIO": "MPI-IO"}
HEATMAPS = ["heatmap:POSIX", "heatmap:MPIIO", "heatmap:STDIO"]
LUSTRE_WORDS = ("_STRIPE_PATTERN", "_FLAGS", "_POOL_NAME")
IDS = ("_FILE_REC_ID", "_RENAMED_FROM")


def records(read):
    return iter(read, None)


def theirs(path):
    """Rows of (module, rank, id, name, counter, value), and the counters that Darshan's reader gets wrong."""
    log = backend.log_open(path)
    assert log["handle"], f"PyDarshan can't open {path}"
    names = {key: name.replace("\\", "\\\\") for key, name in backend.log_get_name_records(log).items()}
    modules = backend.log_get_modules(log)
    rows = []

    def add(module, record, values):
        head = (module, record["rank"], record["id"], names[record["id"]])
        rows.extend((*head, name, f"{value:.6f}" if "_F_" in name else str(value)) for name, value in values)

    for module in filter(modules.__contains__, COUNTERS):
        for record in records(lambda module=module: backend.log_get_generic_record(log, module, "dict")):
            values = record["counters"] | record["fcounters"]
            if "file_rec_id" in record:
                values[f"{module}_FILE_REC_ID"] = record["file_rec_id"]
            add(module, record, ((k, int(v) % 2**64 if k.endswith(IDS) else v) for k, v in values.items()))
    for record in records(lambda: backend._log_get_heatmap_record(log)):
        if names[record["id"]] in HEATMAPS:
            add("HEATMAP", record, [("HEATMAP_F_BIN_WIDTH_SECONDS", record["bin_width_seconds"])])
            for way in ("read", "write"):
                bins = enumerate(record[f"{way}_bins"])
                add("HEATMAP", record, ((f"HEATMAP_{way.upper()}_BIN_{at}", value) for at, value in bins))
    for record in records(lambda: backend._log_get_lustre_record(log, "dict")):
        for number, part in enumerate(record["components"], 1):
            values = part["counters"] | {
                f"LUSTRE_COMP_OST_ID_{at}": ost for at, ost in enumerate(part["ost_ids"])
            }
            add("LUSTRE", record, ((k.replace("COMP", f"COMP{number}"), v) for k, v in values.items()))
    for module, layer in TRACES.items():
        for record in records(lambda module=module: backend.log_get_dxt_record(log, module)):
            for way in ("read", "write"):
                for call in record[f"{way}_segments"]:
                    what = f"{way} {call['offset']} {call['length']}"
                    times = f"{call['start_time']:.6f} {call['end_time']:.6f}"
                    rows.append((f"trace of {layer}", record["rank"], 0, names[record["id"]], what, times))
    backend.log_close(log)
    return rows, faults(path, modules.get("POSIX", {"ver": 4})["ver"])


def faults(path, posix_version):
    wrong = ("POSIX_F_VARIANCE_RANK_TIME", "POSIX_F_VARIANCE_RANK_BYTES") if posix_version == 3 else ()
    with open(path, "rb") as log:
        swapped = int.from_bytes(log.read(16)[8:], sys.byteorder) != 6567223
    if swapped and posix_version < 4:
        wrong += ("POSIX_F_META_TIME", "POSIX_F_MAX_READ_TIME", "POSIX_F_MAX_WRITE_TIME")
    return wrong


def ours(iotrace, path):
    parsed = subprocess.run([iotrace, "parse", "--base", "--trace", path], capture_output=True, check=True)
    assert b"warning" not in parsed.stderr, parsed.stderr
    rows = []
    for line in parsed.stdout.decode().splitlines():
        match line.split("\t"):
            case _ if line.startswith("#"):
                pass
            case [module, rank, record, counter, value, name, _, _] if "_NUM_" not in counter:
                rows.append((module, int(rank), int(record), name, counter, value))
            case [layer, rank, _, way, offset, length, start, end, name] if layer in TRACES.values():
                rows.append(
                    (f"trace of {layer}", int(rank), 0, name, f"{way} {offset} {length}", f"{start} {end}")
                )
    return rows


def same_log(iotrace, path):
    expected, wrong = theirs(path)
    keep = lambda rows: Counter(row for row in rows if not row[4].endswith(LUSTRE_WORDS + wrong))  # noqa: E731
    expected, found = keep(expected), keep(ours(iotrace, path))
    differences = [("PyDarshan", row) for row in expected - found] + [
        ("iotrace", row) for row in found - expected
    ]
    return Counter(row[0] for row in expected.elements()), differences


def by_name(rows, counters):
    """Ids differ between the formats, so records are known by name, also where counters refer to them."""
    names = {str(row[2]): row[3] for row in rows if row[2]}
    table = {}
    for module, rank, _, name, counter, value in rows:
        if counter in counters or not counter.isupper() or module == "HEATMAP":
            value = [names.get(value, value)] if counter.endswith(IDS) else list(map(float, value.split()))
            table.setdefault((module, rank, name, counter), []).append(value)
    return {key: [number for value in sorted(values) for number in value] for key, values in table.items()}


def exported(iotrace, original, export):
    rows = theirs(export)[0]
    counters = {row[4] for row in rows}
    found, expected = by_name(rows, counters), by_name(ours(iotrace, original), counters)
    expected = {key: value for key, value in expected.items() if key[0] != "HEATMAP" or key[2] in HEATMAPS}

    def agree(these, those):
        # A time halfway between two microseconds may be rounded either way.
        near = lambda a, b: a == b or (isinstance(a, float) and abs(a - b) < 1.5e-6)  # noqa: E731
        return len(these) == len(those) and all(map(near, these, those))

    pairs = ((key, expected.get(key, []), found.get(key, [])) for key in expected | found)
    return Counter(row[0] for row in rows), [pair for pair in pairs if not agree(*pair[1:])]


def main(iotrace, mode, *paths):
    verdicts = (
        [exported(iotrace, *paths)] if mode == "export" else (same_log(iotrace, path) for path in paths)
    )
    agreed, failed = Counter(), False
    for path, (values, differences) in zip(paths, verdicts, strict=False):
        agreed += values
        failed |= bool(differences)
        for difference in differences[:10]:
            print(path, *difference, file=sys.stderr)
    print(json.dumps(agreed))
    return failed


sys.exit(main(*sys.argv[1:]))
