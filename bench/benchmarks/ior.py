"""IOR and mdtest on two ranks, against their bare runs."""

from collections.abc import Iterator

from .figure import Figure
from .lab import Lab, Words
from .programs import wall_time

RANKS = 2
FILES_A_RANK = 15_000
# By default Darshan keeps 1,024 files.
KEEP_ALL_FILES = "MAX_RECORDS 100000 POSIX\nMODMEM 256\nNAMEMEM 64\n"


def transfers(lab: Lab) -> Iterator[Figure]:
    """IOR writing and reading 4 KiB at a time, through POSIX, MPI-IO and HDF5"""
    assert lab.ior
    for name, options, mebibytes, counter, target in [
        ("POSIX", ["-a", "POSIX", "-F"], 256, "POSIX_BYTES_WRITTEN", 1.02),
        ("MPI-IO", ["-a", "MPIIO"], 128, "MPIIO_BYTES_WRITTEN", 1.02),
        ("HDF5", ["-a", "HDF5"], 64, "H5D_BYTES_WRITTEN", 1.04),
    ]:
        job = ["-w", "-r", "-t", "4k", "-b", f"{mebibytes}m", "-o", "data"]
        sides = lab.compare_ranks([lab.ior / "ior", *options, *job], repeat=3)
        lab.require_total(sides.ours[0], counter, RANKS * mebibytes << 20, RANKS * mebibytes << 20)
        lab.require_of_peer(sides, "POSIX_BYTES_WRITTEN", RANKS * mebibytes << 20)
        yield wall_time(f"IOR, {name}, 4 KiB transfers", sides, target)


def mdtest(lab: Lab) -> Iterator[Figure]:
    """mdtest making, looking at, reading and removing 15,000 files a rank"""
    assert lab.ior
    command: Words = [lab.ior / "mdtest", "-F", "-u", "-n", str(FILES_A_RANK), "-d", "tree"]
    sides = lab.compare_ranks(command, repeat=2)
    lab.require_total(sides.ours[0], "POSIX_UNLINKS", RANKS * FILES_A_RANK)
    lab.require_of_peer(sides, "POSIX_OPENS", 1000)
    yield wall_time("mdtest, 15,000 files a rank", sides, 1.04)
    if lab.peer:
        lab.configure_darshan(KEEP_ALL_FILES)
        sides = lab.compare_ranks(command, repeat=1)
        lab.require_of_peer(sides, "POSIX_OPENS", RANKS * FILES_A_RANK)
        yield wall_time("  with the peer keeping all", sides, None)
