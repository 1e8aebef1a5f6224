"""The wall time of whole programs, log included, against their bare runs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .figure import Figure
from .lab import Lab, Run, Sides, Tracer, median


def wall_time(name: str, sides: Sides, target: float | None) -> Figure:
    """Our time and the peer's are the bare run's times the median ratio of the pairs."""
    bare = median(sides.base, lambda run: run.seconds * 1e3)
    ours, peer = sides.quartiles(sides.ours), sides.quartiles(sides.peer)
    times = bare * ours[1], bare * peer[1] if peer else None
    return Figure(f"{name}, ms", *times, ("bare", bare), target, (ours, peer))


def process(lab: Lab) -> Iterator[Figure]:
    """a whole tiny process: cp of one byte, through env"""
    (lab.scratch / "tiny").write_text("x")
    sides = lab.compare(
        lambda tracer: lab.run(["env", f"LD_PRELOAD={tracer or ''}", "cp", "tiny", "copy"]), 30
    )
    lab.require_total(sides.ours[0], "POSIX_BYTES_WRITTEN", 1, 1)
    yield wall_time("tiny process", sides, 1.5)


def fio(lab: Lab) -> Iterator[Figure]:
    """fio writing 2 GiB to the page cache, 4 KiB at a time"""
    job = ["--name=cached", "--ioengine=psync", "--rw=write", "--bs=4k", "--size=64m", "--loops=32"]
    command = ["fio", *job, "--invalidate=0", "--overwrite=1", "--thread"]
    lab.run(command)  # Lays the file out, so that every timed run does the same work.
    sides = lab.compare(partial(lab.run, command), repeat=2)
    lab.require_total(sides.ours[0], "POSIX_BYTES_WRITTEN", 2 << 30)
    yield wall_time("fio, 4 KiB cached writes", sides, 1.03)


def tar(lab: Lab) -> Iterator[Figure]:
    """tar of 50,000 files of 1,000 bytes"""
    for index in range(50_000):
        folder = lab.scratch / "tree" / str(index // 500)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file-{index}.dat").write_bytes(bytes(1000))

    def to_new_archive(tracer: Tracer) -> Run:
        (lab.scratch / "tree.tar").unlink(missing_ok=True)
        return lab.run(["tar", "-cf", "tree.tar", "tree"], tracer)

    sides = lab.compare(to_new_archive, repeat=4)
    lab.require_total(sides.ours[0], "POSIX_BYTES_READ", 50_000 * 1000, 50_000 * 1000)
    lab.require_of_peer(sides, "POSIX_BYTES_WRITTEN", 50_000 * 1000)
    yield wall_time("tar of 50,000 files", sides, 1.15)


def shell(lab: Lab) -> Iterator[Figure]:
    """a loop of 500 cats of a small file, in bash"""
    (lab.scratch / "small").write_bytes(bytes(100))
    command = ["bash", "-c", "for ((n = 0; n < 500; n++)); do cat small >/dev/null; done"]
    sides = lab.compare(partial(lab.run, command, LC_ALL="C"))
    lab.require_total(sides.ours[0], "POSIX_BYTES_READ", 500 * 100, 500 * 100)
    yield wall_time("shell loop of 500 cats", sides, 1.5)


def h5py(lab: Lab) -> Iterator[Figure]:
    """python3 -c 'import h5py', without the peer, which brings an HDF5 of its own"""
    command = ["/usr/bin/python3", "-c", "import h5py"]
    lab.run(command)  # Fills the caches.
    yield wall_time("import h5py", replace(lab, peer=None).compare(partial(lab.run, command), repeat=6), 1.03)
