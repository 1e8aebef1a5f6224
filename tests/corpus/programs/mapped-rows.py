"""Takes rows of 1 KiB from an uncached, mapped file: 200 at random, or with `all` each in turn."""

import mmap
import os
import random
import sys

fd = os.open("in.dat", os.O_RDONLY)
os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
rows, in_turn = mmap.mmap(fd, 0, prot=mmap.PROT_READ), "all" in sys.argv
if (sys.argv[1] == "slow") == in_turn:
    rows.madvise(mmap.MADV_RANDOM)
chosen = range(len(rows) >> 10) if in_turn else random.Random(1).sample(range(len(rows) >> 10), 200)
print(sum(rows[row << 10] for row in chosen))
