"""The cost in MPI jobs: small calls in the upper layers, and the reduction at MPI_Finalize."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .figure import Figure, against_peer
from .lab import BenchmarkError, Lab, Run

# What each rank of finalize.c writes.
BYTES_A_RANK = 100_000


def layers(lab: Lab) -> Iterator[Figure]:
    """a small MPI_File_write_at and H5Dwrite"""
    program = lab.compile("layers", "-shlib", compiler="h5pcc.mpich")
    for case, call, counter, share in [
        ("mpiio", "MPI_File_write_at", "MPIIO_INDEP_WRITES", 1 / 3),
        ("hdf5", "H5Dwrite", "H5D_WRITES", 1 / 2),
    ]:
        sides = lab.compare(partial(lab.run, ["mpirun.mpich", "-np", "1", program, case]), repeat=2)
        lab.require_total(sides.ours[0], counter, sides.ours[0].number(1))
        yield against_peer(f"{call}, added ns", *sides.added(Run.number), share)


def finalize(lab: Lab) -> Iterator[Figure]:
    """MPI_Finalize on 2 ranks with 1,000 files each, half of them shared"""
    program = lab.compile("finalize", compiler="mpicc.mpich")
    sides = lab.compare(partial(lab.run, ["mpirun.mpich", "-np", "2", program]), repeat=3)
    require_one_exact_log(lab, sides.ours[0], 2)
    yield against_peer("finalize, added ms", *sides.added(Run.number), 1 / 2)
    ours, peer, _ = sides.medians(lambda run: run.log_bytes / 1e3)
    yield against_peer("finalize, log KB", ours, peer, 1)


def ranks(lab: Lab) -> Iterator[Figure]:
    """the same job on 4, 16 and 64 real ranks"""
    # Open MPI, since its idle ranks can yield the few cores that they share.
    program = lab.compile("finalize", compiler="mpicc.openmpi")
    launcher = [
        "mpirun.openmpi",
        "--allow-run-as-root",
        "--oversubscribe",
        "--mca",
        "mpi_yield_when_idle",
        "1",
    ]
    for count in (4, 16, 64):
        sides = replace(lab, peer=None).compare(partial(lab.run, [*launcher, "-np", str(count), program]))
        require_one_exact_log(lab, sides.ours[0], count)
        ours, _, bare = sides.medians(Run.number)
        yield Figure(f"{count} ranks, finalize ms", ours, base=("bare", bare))
        yield Figure(f"{count} ranks, log KB", sides.ours[0].log_bytes / 1e3)


def require_one_exact_log(lab: Lab, run: Run, count: int) -> None:
    logs = list(run.log_folder.iterdir())
    if len(logs) != 1:
        raise BenchmarkError(f"{count} ranks left {len(logs)} logs")
    lab.require_total(run, "POSIX_BYTES_WRITTEN", count * BYTES_A_RANK, count * BYTES_A_RANK)
