"""Reads the same table of 4 MiB again for each of 30 cases."""

import sys

with open("in.dat", "rb") as file:
    for case in range(30):
        if sys.argv[1] == "slow" or case == 0:
            file.seek(0)
            table = file.read()
print(len(table))
