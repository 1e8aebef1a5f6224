"""Writes 1 MiB again and again for two seconds, 20 frames deep, and prints how long that took."""

import os
import time


def descend(depth: int, fd: int) -> None:
    if depth > 0:
        return descend(depth - 1, fd)
    block, start = bytes(1 << 20), time.perf_counter()
    while time.perf_counter() - start < 2:
        os.pwrite(fd, block, 0)
    print(time.perf_counter() - start)


descend(20, os.open("deep.dat", os.O_CREAT | os.O_WRONLY))
