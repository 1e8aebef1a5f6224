"""Saves all results so far after each step, where it could append the new one."""

import sys

results = b""
for _ in range(150):
    results += (new := bytes(40000))
    with open("results.bin", "wb" if sys.argv[1] == "slow" else "ab") as file:
        file.write(results if sys.argv[1] == "slow" else new)
