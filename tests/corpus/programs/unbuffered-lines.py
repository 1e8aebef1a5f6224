"""Adds up 150,000 lines from a file that is opened with buffering=0."""

import sys

with open("counts.txt", "rb", buffering=0 if sys.argv[1] == "slow" else -1) as counts:
    print(sum(int(line) for line in counts))
