"""The wall time of whole programs, log included, against their bare runs."""

from collections.abc import Iterator
from functools import partial

from .figure import Figure
from .lab import Lab, Run, Sides, Tracer, median


def wall_time(name: str, sides: Sides, target: float) -> Figure:
    def milliseconds(run: Run) -> float:
        return run.seconds * 1e3

    bare, (ours, peer) = median(sides.base, milliseconds), sides.added(milliseconds)
    return Figure(f"{name}, ms", bare + ours, None if peer is None else bare + peer, ("bare", bare), target)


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
    """tar of 50,000 files of 1,000 bytes, over an old archive and to a new one"""
    for index in range(50_000):
        folder = lab.scratch / "tree" / str(index // 500)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file-{index}.dat").write_bytes(bytes(1000))
    command = ["tar", "-cf", "tree.tar", "tree"]

    def to_new_archive(tracer: Tracer) -> Run:
        (lab.scratch / "tree.tar").unlink()
        return lab.run(command, tracer)

    lab.run(command)
    # Replacing a file is more work for the file system, so the same added time is a smaller share.
    for name, run in (("old", partial(lab.run, command)), ("new", to_new_archive)):
        sides = lab.compare(run, repeat=6)
        lab.require_total(sides.ours[0], "POSIX_BYTES_READ", 50_000 * 1000)
        yield wall_time(f"tar of 50,000 files, {name} archive", sides, 1.15)
